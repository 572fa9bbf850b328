//! The `leftovers` check, which runs no controller's plan.

use std::sync::Arc;

use super::{Shared, ages};
use crate::{
    fix,
    leftovers::{self, Leftover},
    lookup::Lookup,
    reader::{self, Reader},
    report::{Check, Finding, Outcome, Status},
};

pub async fn check(shared: &Shared, namespaces: &[Arc<str>]) -> Outcome {
    let reader = match shared.reader().await {
        Ok(reader) => reader,
        Err(error) => return Outcome::new(Check::Leftovers, Status::NotChecked, &error.to_string()),
    };
    let _turn = shared.turn.lock().await;
    let (mut outcome, has_waited) = at_one_time(reader, namespaces).await;
    if let Some(later) = reader.much_later().filter(|_| has_waited) {
        ages::compare(&mut outcome, at_one_time(&later, namespaces).await.0);
        ages::add_gap(&mut outcome);
    }
    outcome
}

/// Also returns whether something was left out because it is young.
async fn at_one_time(reader: &Reader, namespaces: &[Arc<str>]) -> (Outcome, bool) {
    let (lookup, mut outcome) = (Lookup::of_cluster(reader), Outcome::new(Check::Leftovers, Status::Checked, ""));
    let leftovers = leftovers::find(&lookup, namespaces, true).await;
    lookup.not_checked.take().iter().for_each(|gap| outcome.add_gap(gap));
    outcome.coverage.skipped = lookup.skipped.take();
    reader::skipped(&outcome.coverage.skipped).iter().chain(&leftovers.notes).for_each(|note| outcome.add_note(note));
    for Leftover { severity, diagnosis } in leftovers.found {
        let mut fix = diagnosis.fix.unwrap_or_default();
        fix::on_cluster(&mut fix, &reader.origin.cluster_flags);
        let finding = Finding::new(Check::Leftovers, &diagnosis.object, diagnosis.reason, &diagnosis.state, &fix);
        let finding = finding.also_about(diagnosis.affects);
        outcome.findings.push(Finding { severity, since: diagnosis.since, detail: diagnosis.evidence, ..finding });
    }
    (outcome, leftovers.has_waited)
}
