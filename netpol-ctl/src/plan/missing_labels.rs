//! Reports the namespaces that lack a label which a set's policies refer to.
//!
//! Their policies are in place, and allow less than the others. So the set stays Ready.

use outrigger_common::{Finding, ObjectRef, text::counted};

use super::reason;
use crate::{action::Action, api::MissingLabels, state::counts::Rollup};

const MOST_LISTED: usize = 20;

/// For the log and for `check`.
pub fn finding(set: &ObjectRef, rollup: &Rollup) -> Option<Finding<Action>> {
    let summary = summary(rollup).filter(|_| rollup.is_complete())?;
    let message =
        format!("{summary}, so the peers that need it are left out there; add the label, or change the selector");
    Some(Finding::notice(set, reason::MISSING_LABEL, message))
}

/// For the end of the Ready condition's message.
pub fn summary(rollup: &Rollup) -> Option<String> {
    let (namespace, labels) = rollup.missing_labels.first_key_value()?;
    let count = counted(rollup.missing_labels.len(), "namespace lacks", "namespaces lack");
    Some(format!("{count} a label that a policy refers to, such as {} in namespace {namespace}", labels.first()?))
}

pub fn listed(rollup: &Rollup) -> Vec<MissingLabels> {
    let first = rollup.missing_labels.iter().take(MOST_LISTED);
    let listed = first.map(|(namespace, labels)| MissingLabels {
        namespace: namespace.to_string(),
        labels: labels.iter().cloned().collect(),
    });
    listed.collect()
}
