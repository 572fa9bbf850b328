//! Adds what `outrigger check` reports of the objects in a tree, by running the same check, so that the two agree.

use std::collections::BTreeMap;

use job_ttl_ctl::reason::CRON_JOB_PILES_UP;
use outrigger_common::{
    Diagnosis, Fix, ObjectRef, Severity,
    kinds::{API_SERVICES, CRDS, NAMESPACES, workload},
    text::printable,
};
use serde::Deserialize;

use super::reason;
use crate::{
    callers, checks,
    lookup::Lookup,
    owner,
    reader::Object,
    reason::deletion::NOT_DELETED,
    report::{Check, Finding, Status},
};

#[derive(Deserialize)]
struct Pod {
    #[serde(default)]
    status: workload::Status,
}

/// By kind, namespace and name.
type Findings = BTreeMap<(String, Option<String>, String), Vec<Finding>>;

/// A NetworkPolicy that a set should have created has a finding, although it does not exist.
pub async fn of_absent(lookup: &Lookup<'_>) -> Option<Diagnosis> {
    let mut root = Diagnosis::new(lookup.root, reason::NOT_STUCK, "does not exist");
    if lookup.root.resource().kind == "NetworkPolicy" {
        add_findings(lookup, None, &mut root).await;
    }
    reason::is_fault(root.reason).then_some(root)
}

pub async fn add_findings(lookup: &Lookup<'_>, object: Option<&Object>, root: &mut Diagnosis) {
    let (id, mut findings) = (&root.object.clone(), Findings::new());
    let (own, others) = checks_of(lookup, id).await;
    for check in own.into_iter().chain(others).chain(object.is_some_and(may_be_left_over).then_some(Check::Leftovers)) {
        let namespace = id.namespace().or(id.resource().is(&NAMESPACES).then(|| id.name()));
        let outcome = checks::for_why(check, lookup.reader, namespace).await;
        if own == Some(check) && outcome.coverage.status == Status::NotChecked {
            lookup.note(&format!("a part of the {check} check; `check --only {check}` says which"));
        }
        for finding in outcome.findings {
            findings
                .entry((finding.kind.clone(), finding.namespace.clone(), finding.name.clone()))
                .or_default()
                .push(finding);
        }
    }
    for own in findings.values_mut() {
        own.sort_by_key(|finding| finding.severity);
    }
    merge(root, &mut findings);

    let owners = object.into_iter().flat_map(|object| &object.metadata.owner_references);
    let of_owners =
        owners.filter_map(|it| findings.get(&(it.kind.clone(), id.namespace().map(Into::into), it.name.clone())));
    if let Some(pile) =
        of_owners.flatten().find(|finding| finding.reason == CRON_JOB_PILES_UP && reason::is_fault(root.reason))
    {
        root.evidence.push(printable(&format!("It belongs to cronjob/{}: {}", pile.name, pile.message)));
        fix_first(root, pile.fix.source.clone());
    }
}

/// The `leftovers` check lists every resource, so it runs only for an object that it can report.
fn may_be_left_over(object @ Object { id, metadata, .. }: &Object) -> bool {
    let is_installed =
        id.namespace().is_none() && (metadata.release().is_some() || metadata.packages().next().is_some());
    let is_of_kind = callers::is_configuration(id.resource())
        || [API_SERVICES, CRDS, olm_csv_ctl::CSVS].iter().any(|it| it.is(id.resource()));
    let has_finalizer = owner::finalizers(object).next().is_some();
    !id.is_terminating() && (is_installed || is_of_kind || has_finalizer || metadata.label("owner") == Some("helm"))
}

/// The check that is about this kind, and those that may have something to add.
async fn checks_of(lookup: &Lookup<'_>, id: &ObjectRef) -> (Option<Check>, Vec<Check>) {
    let has_guards = lookup.reader.discovery.find("outrigger.dev", "finalizerguards").is_some();
    let guards = Vec::from_iter(has_guards.then_some(Check::Deletions));
    let own = match (&*id.resource().group, &*id.resource().kind) {
        ("outrigger.dev", "FinalizerGuard") => Check::Deletions,
        _ if id.is_terminating() => return (None, guards),
        ("apps", "Deployment" | "StatefulSet") => return (None, guards),
        ("", "Namespace") => return (None, vec![Check::Jobs, Check::Policies]),
        ("", "Pod") if lookup.whole::<Pod>(id).await.is_some_and(|pod| pod.fields.status.has_ended()) => {
            return (None, vec![Check::Jobs]);
        }
        ("batch", _) => Check::Jobs,
        ("networking.k8s.io", "NetworkPolicy") | ("outrigger.dev", "NetworkPolicySet") => Check::Policies,
        // A Subscription's rule has already run the plan.
        ("operators.coreos.com", kind) if kind != "Subscription" => Check::Olm,
        ("compliance.openshift.io", "ComplianceScan") => return (None, vec![Check::Scans]),
        ("compliance.openshift.io", _) => Check::Scans,
        _ => return (None, Vec::new()),
    };
    (Some(own), Vec::new())
}

fn merge(diagnosis: &mut Diagnosis, findings: &mut Findings) {
    let id = &diagnosis.object;
    let own = findings.remove(&(id.resource().kind.to_string(), id.namespace().map(Into::into), id.name().to_owned()));
    diagnosis.causes.iter_mut().for_each(|cause| merge(cause, findings));
    let mut own = own.unwrap_or_default();
    // A scan's rule has the causes from the same plan.
    own.retain(|it| {
        it.check != Check::Scans || diagnosis.deepest_first().iter().all(|cause| cause.reason != it.reason)
    });
    for (place, finding) in own.into_iter().enumerate() {
        let is_about_the_same = !reason::is_fault(diagnosis.reason) || diagnosis.object.resource().group == "batch";
        if place == 0 && is_about_the_same && !is_beside_the_point(diagnosis, &finding) {
            adopt(diagnosis, finding);
        } else {
            diagnosis
                .evidence
                .push(printable(&format!("`check` also reports {}: {}", finding.reason, finding.message)));
        }
    }
}

/// That a Job will be cleaned up matters less than that it failed.
fn is_beside_the_point(diagnosis: &Diagnosis, finding: &Finding) -> bool {
    diagnosis.object.is_terminating() || (diagnosis.reason == reason::JOB_FAILED && finding.kind == "Job")
}

fn adopt(diagnosis: &mut Diagnosis, finding: Finding) {
    if diagnosis.reason == NOT_DELETED {
        diagnosis.state = format!("has a finding in the {} check", finding.check);
    }
    diagnosis.evidence.clear();
    diagnosis.evidence.extend([format!("{}: {}", finding.reason, finding.message)].into_iter().chain(finding.detail));
    diagnosis.reason = finding.reason;
    let goes_deeper = diagnosis.causes.iter().any(|it| !it.causes.is_empty() || !reason::OF_PODS.contains(&it.reason));
    if finding.reason == CRON_JOB_PILES_UP {
        "piles up runs".clone_into(&mut diagnosis.state);
        fix_first(diagnosis, finding.fix.source);
    } else if diagnosis.causes.is_empty() || (finding.severity != Severity::Info && !goes_deeper) {
        // A Job's template can't be changed, so its finding has better advice than its pods have.
        diagnosis
            .causes
            .iter_mut()
            .filter(|cause| cause.object.resource().kind == "Pod")
            .for_each(|pod| pod.fix = None);
        diagnosis.fix = Some(finding.fix.source);
    }
}

/// Fixes are printed from the deepest up, so one that has to come first takes the deepest one in.
fn fix_first(diagnosis: &mut Diagnosis, first: Fix) {
    let later = diagnosis.causes.iter().flat_map(Diagnosis::deepest_first).find_map(|it| it.fix.clone());
    diagnosis.for_each(&|one| one.fix = None);
    diagnosis.fix = Some(match later {
        Some(Fix { advice, steps, .. }) => first.note(format!("Then fix the cause. {advice}")).steps(steps),
        None => first,
    });
}
