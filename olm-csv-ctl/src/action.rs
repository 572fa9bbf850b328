//! What a plan can ask for. Each step is one write, so a crash can only fall between two plans.

use jiff::Timestamp;
use outrigger_common::{Error, ObjectRef, Source, Writer, Written};
use serde_json::json;

use crate::objects::{Backup, Link, Nudges};

#[derive(Debug)]
pub struct Action {
    pub step: Step,
    /// What to read live first, in this order. The object that the step writes is guarded by its
    /// version, so it comes first and the others are as fresh as they can be.
    pub evidence: Vec<Source>,
}

#[derive(Debug)]
pub enum Step {
    Relink { subscription: ObjectRef, before: Link, csv: ObjectRef },
    BackUp { csv: ObjectRef, place: ObjectRef, backup: Backup },
    Delete { subscription: ObjectRef, csv: ObjectRef, backup: ObjectRef },
    Nudge { subscription: ObjectRef, before: Nudges, after: Nudges },
    Discard { backup: ObjectRef },
}

impl Step {
    pub async fn take(&self, writer: &Writer) -> Result<(), Error> {
        match self {
            Self::Relink { subscription, before, csv } => {
                let last_updated =
                    before.last_updated.clone().or_else(|| Some(format!("{:.0}", Timestamp::now()).into()));
                let after = Link { installed: Some(csv.name().into()), current: Some(csv.name().into()), last_updated };
                if writer.patch_status(subscription, before, &after).await? == Written::Changed {
                    let note = format!("set installedCSV and currentCSV to {}, which kept running", csv.name());
                    writer.event(subscription, "Relinked", &note).await;
                }
            }
            Self::BackUp { csv, place, backup } => {
                let body = backup.holding(&writer.fetch(csv).await?)?;
                writer.create(place, &body).await?;
            }
            Self::Delete { subscription, csv, backup } => {
                writer.delete(csv).await?;
                let note = format!("deleted CSV {} so that OLM installs it again; {backup} has a copy", csv.name());
                writer.event(subscription, "CsvDeleted", &note).await;
            }
            Self::Nudge { subscription, before, after } => {
                let [old, new] = [before, after].map(|nudges| json!({"metadata": {"annotations": nudges}}));
                if writer.patch(subscription, &old, &new).await? == Written::Changed {
                    let gone = after.gone.as_deref().unwrap_or_default();
                    writer.event(subscription, "Nudged", &format!("asked OLM to resolve again without {gone}")).await;
                }
            }
            Self::Discard { backup } => writer.delete(backup).await?,
        }
        Ok(())
    }
}
