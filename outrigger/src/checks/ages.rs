//! Finds what is healthy only because it looks young, in a snapshot that does not record when it was taken.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{Severity, text::counted};

use crate::{
    reason::deletion::AGE_UNKNOWN,
    report::{Finding, Outcome},
};

/// Adds each object that is worse off in `later`, which the same plans found at a much later time.
pub fn compare(outcome: &mut Outcome, later: Outcome) {
    let object = |it: &Finding| (it.api_version.clone(), it.kind.clone(), it.namespace.clone(), it.name.clone());
    let mut severities = BTreeMap::new();
    for finding in &outcome.findings {
        let severity = severities.entry(object(finding)).or_insert(finding.severity);
        *severity = finding.severity.min(*severity);
    }
    let mut seen = BTreeSet::new();
    let mut worse = later.findings;
    worse.retain(|it| severities.get(&object(it)).is_none_or(|known| it.severity < *known) && seen.insert(object(it)));
    // Such a finding says that there is nothing to do yet.
    let superseded: BTreeSet<_> = worse.iter().map(|it| (object(it), it.reason)).collect();
    outcome.findings.retain(|it| it.severity != Severity::Info || !superseded.contains(&(object(it), it.reason)));
    outcome.findings.extend(worse.into_iter().map(|finding| Finding {
        severity: Severity::Info,
        reason: AGE_UNKNOWN,
        message: format!("its age is unknown; if it is old enough, it is reported as {}", finding.reason),
        action: None,
        due_at: None,
        since: None,
        detail: Vec::new(),
        fix: (&AGE_UNKNOWN.fix()).into(),
        ..finding
    }));
}

/// An object of unknown age is not known to be healthy, so the check is incomplete.
pub fn add_gap(outcome: &mut Outcome) {
    let count = outcome.findings.iter().filter(|finding| finding.reason == AGE_UNKNOWN).count();
    if count > 0 {
        let objects = counted(count, "object is", "objects are");
        outcome.add_gap(&format!("{objects} of unknown age, because the snapshot records no time (pass --as-of)"));
    }
}
