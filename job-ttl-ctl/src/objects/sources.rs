//! The selectors by which we ask for no more pods and Events than we need.

use outrigger_common::{
    Source,
    kinds::{EVENTS, PODS},
};

/// A field selector has no "or", so this rules out the other phases.
pub const FINISHED: &str = "status.phase!=Pending,status.phase!=Running,status.phase!=Unknown";

/// The unfinished pods of Jobs. Every Kubernetes version sets this label, unless the Job has `manualSelector`.
pub fn job_pods(namespace: Option<&str>) -> Source {
    Source::within(PODS, namespace).labelled("job-name").with_fields("status.phase!=Succeeded,status.phase!=Failed")
}

/// The Events that the Job controller emits when the API server refuses a pod.
pub fn refusals(namespace: Option<&str>) -> Source {
    Source::within(EVENTS, namespace).with_fields("involvedObject.kind=Job,reason=FailedCreate")
}
