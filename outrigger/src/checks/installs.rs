//! Judges each namespace by the flags of the controller that is installed for it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{Finding, Name, Namespaces, ObjectRef, Report};

use crate::installed::{Install, Installs};

/// A controller's report, and the flags that it rests on.
pub struct Judged {
    pub report: Report,
    /// The workloads whose flags were used, and the namespaces that each works in.
    pub installs: Vec<(ObjectRef, Namespaces)>,
    /// Why the controller may run with other flags.
    pub doubt: Option<String>,
    /// What a printed `run --once` needs to do the same.
    pub flags: Vec<String>,
}

impl Judged {
    /// For a controller of which a cluster has one copy.
    pub fn by_first<Flags>(report: Report, installs: Installs<Flags>, flags: Vec<String>) -> Self {
        let first = installs.found.into_iter().take(1).map(|install| (install.workload, Namespaces::default()));
        Self { report, installs: first.collect(), doubt: installs.doubt, flags }
    }

    /// Runs `check` with the flags of each install in its own namespaces, and with the defaults in the rest of `wanted`.
    pub async fn by_namespace<Flags: Clone + Default>(
        Installs { found, doubt }: &Installs<Flags>,
        scope: fn(&Flags) -> &Namespaces,
        wanted: &Namespaces,
        check: impl AsyncFn(Flags, Namespaces) -> Report,
    ) -> Self {
        let (mut reports, mut installs) = (Vec::new(), Vec::new());
        for Install { workload, flags, .. } in found {
            if let Some(namespaces) = narrowed(wanted, scope(flags)) {
                reports.push(check(flags.clone(), namespaces).await);
                installs.push((workload.clone(), scope(flags).clone()));
            }
        }
        let is_covered = |namespace: &str| installs.iter().any(|(_, scope)| scope.includes(namespace));
        let rest = Namespaces { only: wanted.only.iter().filter(|name| !is_covered(name)).cloned().collect() };
        let has_rest = if wanted.is_all() { installs.iter().all(|(_, scope)| !scope.is_all()) } else { !rest.is_all() };
        let mut report = if let Some(last) = reports.pop_if(|_| !has_rest) {
            last
        } else {
            let mut report = check(Flags::default(), rest).await;
            retain(&mut report, |object| !object.namespace().is_some_and(is_covered));
            report
        };
        // If two installs work on one object, the one that waits longer decides, and otherwise the earlier one.
        for earlier in reports.into_iter().rev() {
            let (ours, theirs) = (action_times(&report), action_times(&earlier));
            overlay(&mut report, earlier, |object| theirs.get(&id(object)) >= ours.get(&id(object)));
        }
        Self { report, installs, doubt: doubt.clone(), flags: Vec::new() }
    }

    /// The workload whose flags apply to `object`.
    pub fn install_for(&self, object: &ObjectRef) -> Option<&ObjectRef> {
        let covers = |scope: &Namespaces| object.namespace().is_none_or(|namespace| scope.includes(namespace));
        self.installs.iter().find(|(_, scope)| covers(scope)).map(|(workload, _)| workload)
    }
}

pub type Id = (String, Name);

pub fn id(object: &ObjectRef) -> Id {
    (object.resource().kind.to_string(), object.key().clone())
}

/// When each object of a report is first changed. That is the end of time if it is left alone.
pub fn action_times(report: &Report) -> BTreeMap<Id, Timestamp> {
    let mut times = BTreeMap::new();
    for finding in report.findings.iter().chain(&report.left_alone) {
        let time = times.entry(id(&finding.object)).or_insert(Timestamp::MAX);
        *time = report.due_at(finding).map_or(*time, |due| due.min(*time));
    }
    times
}

/// Replaces what `report` says of each object for which `is_taken` holds with what `other` says.
pub fn overlay(report: &mut Report, mut other: Report, is_taken: impl Fn(&ObjectRef) -> bool) {
    retain(report, |object| !is_taken(object));
    retain(&mut other, is_taken);
    report.findings.extend(other.findings);
    report.findings.sort_by(|one, other| one.object.key().cmp(other.object.key()));
    report.left_alone.extend(other.left_alone);
    report.failed_watches.extend(other.failed_watches);
    report.missing_namespaces.extend(other.missing_namespaces);
}

fn retain(report: &mut Report, is_kept: impl Fn(&ObjectRef) -> bool) {
    for findings in [&mut report.findings, &mut report.left_alone] {
        findings.retain(|finding: &Finding<()>| is_kept(&finding.object));
    }
}

/// `None` if the two have no namespace in common.
fn narrowed(wanted: &Namespaces, scope: &Namespaces) -> Option<Namespaces> {
    if wanted.is_all() {
        return Some(scope.clone());
    }
    let only: Vec<_> = wanted.only.iter().filter(|name| scope.includes(name)).cloned().collect();
    (!only.is_empty()).then_some(Namespaces { only })
}
