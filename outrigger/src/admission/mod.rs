//! What refuses a write: a webhook that does not respond, a policy that denies it, or a quota.
//!
//! Reads prove only some of these. For the others, `probe` sends the write as a dry run.

mod policies;
mod probe;
pub mod refusal;
mod webhooks;

use outrigger_common::{
    Diagnosis, Name, ObjectRef,
    kinds::{
        JOB_TRACKING, NAMESPACES,
        webhook::{Operation, Request, Required},
    },
    text::enumerated,
};
use serde::de::IgnoredAny;

pub use self::probe::accepts_removal;
use crate::{
    fix,
    lookup::Lookup,
    reader::Object,
    reason::{
        admission as reason,
        deletion::{CONTROLLER_MANAGER_PENDING, CONTROLLER_RUNNING, KUBERNETES_FINALIZER},
    },
};

const MOST_NAMED: usize = 5;

/// What is sure to refuse the write.
pub async fn obstacles(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<Diagnosis> {
    let mut obstacles = webhooks::unavailable(lookup, object, operation).await;
    obstacles.extend(policies::without_parameter(lookup, object, operation).await);
    obstacles
}

/// Adds what refuses the removal of the finalizer that `waiting` is about, or else what may.
pub async fn on_removal(lookup: &Lookup<'_>, object: &Object, finalizer: &str, mut waiting: Diagnosis) -> Diagnosis {
    let obstacles = obstacles(lookup, object, Operation::Update).await;
    let answer = if obstacles.is_empty() { probe::removal(lookup, object, finalizer, &waiting).await } else { None };
    let obstacles = match answer {
        Some(Ok(accepted)) => return waiting.evidence([accepted]),
        Some(Err(refusal)) => vec![refusal],
        None => obstacles,
    };
    if !obstacles.is_empty() {
        // Kubernetes tries again by itself.
        waiting.fix.take_if(|_| waiting.reason == CONTROLLER_MANAGER_PENDING || finalizer == JOB_TRACKING);
        return waiting.because(obstacles);
    }
    if ![CONTROLLER_RUNNING, CONTROLLER_MANAGER_PENDING, KUBERNETES_FINALIZER].contains(&waiting.reason) {
        return waiting;
    }
    let suspects = that_may_deny(lookup, object, Operation::Update).await;
    if suspects.is_empty() {
        return waiting;
    }
    if !lookup.probes.is_on() {
        let ask = "To ask the API server whether admission refuses that update, with a dry run:";
        let probe = fix::outrigger("why").object(lookup.root).args(&["--probe"]);
        waiting.fix = waiting.fix.map(|fix| fix.note(ask).inspect(probe));
    }
    waiting
        .evidence([format!("The update that removes the finalizer has to pass {}.", enumerated(suspects, MOST_NAMED))])
}

/// The webhooks and the policies that see the write, and so may deny it.
pub async fn that_may_deny(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<String> {
    [policies::that_may_deny(lookup, object, operation).await, webhooks::that_may_deny(lookup, object, operation).await]
        .concat()
}

/// Asks `includes` about the write. The Namespace is read only if the answer depends on its labels.
pub async fn applies(
    lookup: &Lookup<'_>,
    object: &Object,
    operation: Operation,
    includes: impl Fn(Request) -> Required,
) -> Required {
    let (resource, labels) = (object.id.resource(), Some(&object.metadata.labels));
    let is_namespaced = object.id.namespace().is_some();
    let request =
        Request { operation, resource, is_namespaced, labels, namespace_labels: labels.filter(|_| !is_namespaced) };
    match (includes(request), object.id.namespace()) {
        (Required::IfSelected, Some(name)) => {
            let namespace = lookup.whole::<IgnoredAny>(&ObjectRef::named(NAMESPACES, Name::cluster(name))).await;
            includes(Request { namespace_labels: namespace.as_ref().map(|it| &it.metadata.labels), ..request })
        }
        (required, _) => required,
    }
}
