//! What a plan can ask for. Each step is one write, so a crash can only fall between two plans.

use jiff::Timestamp;
use outrigger_common::{Error, ObjectRef, Source, Writer, Written};
use serde_json::json;

use crate::objects::{Annotations, Backup, Link};

/// Every message that leads to a reinstall says this, because nothing shows it afterwards.
pub const REINSTALL_RESETS: &str =
    "A reinstall resets the bundle's ConfigMaps, Secrets and ServiceAccounts, and so undoes any edits to them.";

#[derive(Debug)]
pub struct Action {
    pub step: Step,
    /// The objects to read live before the write, in this order. The write has a resourceVersion precondition on its
    /// own object, so that one is read first, and the others as late as possible.
    pub evidence: Vec<Source>,
}

#[derive(Debug)]
pub enum Step {
    /// `why_not_deleted` is set if a delete would have been the remedy.
    Relink {
        subscription: ObjectRef,
        before: Link,
        csv: ObjectRef,
        why_not_deleted: Option<String>,
        /// The API server's time, as of the plan that comes just before the write.
        planned_at: Timestamp,
    },
    BackUp {
        csv: ObjectRef,
        place: ObjectRef,
        backup: Backup,
    },
    Delete {
        subscription: ObjectRef,
        csv: ObjectRef,
        backup: ObjectRef,
    },
    Nudge {
        subscription: ObjectRef,
        before: Annotations,
        after: Annotations,
    },
    /// Notes that we wait for a reinstall, or that the wait is over.
    Record {
        subscription: ObjectRef,
        before: Annotations,
        after: Annotations,
    },
    Discard {
        backup: ObjectRef,
    },
}

impl Step {
    pub async fn take(&self, writer: &Writer) -> Result<(), Error> {
        match self {
            Self::Relink { subscription, before, csv, why_not_deleted, .. } => {
                // `lastUpdated` starts the wait for OLM to clear its condition, and the CRD refuses a status without
                // it.
                let last_updated = Some(format!("{:.0}", writer.now()).into());
                let after = Link { installed: Some(csv.name().into()), current: Some(csv.name().into()), last_updated };
                if writer.patch_status(subscription, before, &after).await? == Written::Changed {
                    let why = why_not_deleted
                        .as_ref()
                        .map(|why| format!(". It was not deleted, because {why}"))
                        .unwrap_or_default();
                    let note = format!("set installedCSV and currentCSV to {}{why}", csv.name());
                    writer.event(subscription, "Relinked", &note).await;
                }
            }
            Self::BackUp { csv, place, backup } => {
                let body = backup.holding(&writer.fetch(csv).await?)?;
                writer.create(place, &body).await?;
            }
            Self::Delete { subscription, csv, backup } => {
                writer.delete_orphaning(csv).await?;
                let note = format!(
                    "deleted CSV {} so that OLM installs it again, and kept the objects that it owned; {backup} has a copy. {REINSTALL_RESETS}",
                    csv.name()
                );
                writer.event(subscription, "CsvDeleted", &note).await;
            }
            Self::Nudge { subscription, before, after } => {
                if annotate(writer, subscription, before, after).await? == Written::Changed {
                    let gone = after.nudged_for.as_deref().unwrap_or_default();
                    writer.event(subscription, "Nudged", &format!("asked OLM to resolve again without {gone}")).await;
                }
            }
            Self::Record { subscription, before, after } => {
                if annotate(writer, subscription, before, after).await? == Written::Changed && after.awaited.is_none() {
                    let csv = before.awaited.as_deref().unwrap_or_default();
                    writer
                        .event(
                            subscription,
                            "Reinstalled",
                            &format!("the operator is Succeeded again after the delete of CSV {csv}"),
                        )
                        .await;
                }
            }
            Self::Discard { backup } => writer.delete(backup).await?,
        }
        Ok(())
    }
}

async fn annotate(
    writer: &Writer,
    subscription: &ObjectRef,
    before: &Annotations,
    after: &Annotations,
) -> Result<Written, Error> {
    let [before, after] = [before, after].map(|annotations| json!({"metadata": {"annotations": annotations}}));
    writer.patch(subscription, &before, &after).await
}
