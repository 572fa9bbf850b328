//! The writes that a plan can ask for.

use jiff::Timestamp;
use outrigger_common::{Error, ObjectRef, Writer};
use serde_json::json;

use crate::{flags::Repair, objects::Summary};

const CHECK_COUNT: &str = "compliance.openshift.io/check-count";

#[derive(Debug)]
pub enum Action {
    SetCount { scan: ObjectRef, before: Option<String>, after: u32 },
    SetSummary { suite: ObjectRef, before: Summary, after: Summary },
    DeletePod { scan: ObjectRef, run: Option<Timestamp>, pod: ObjectRef },
    DeleteOrphan { pod: ObjectRef },
}

impl Action {
    pub fn repair(&self) -> Repair {
        match self {
            Self::SetCount { .. } => Repair::CheckCount,
            Self::SetSummary { .. } => Repair::SuiteStatus,
            Self::DeletePod { .. } | Self::DeleteOrphan { .. } => Repair::FailedPods,
        }
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::SetCount { .. } => "annotate",
            Self::SetSummary { .. } => "patch status",
            Self::DeletePod { .. } | Self::DeleteOrphan { .. } => "delete",
        }
    }

    pub fn past_tense(&self) -> &'static str {
        match self {
            Self::SetCount { .. } => "annotated",
            Self::SetSummary { .. } => "patched the status of",
            Self::DeletePod { .. } | Self::DeleteOrphan { .. } => "deleted",
        }
    }

    pub async fn take(&self, writer: &Writer) -> Result<(), Error> {
        match self {
            Self::SetCount { scan, before, after } => {
                let view = |count: Option<&str>| json!({"metadata": {"annotations": {CHECK_COUNT: count}}});
                writer.patch(scan, &view(before.as_deref()), &view(Some(&after.to_string()))).await.map(drop)
            }
            Self::SetSummary { suite, before, after } => writer.patch_status(suite, before, after).await.map(drop),
            Self::DeletePod { pod, .. } | Self::DeleteOrphan { pod } => writer.delete(pod).await,
        }
    }
}
