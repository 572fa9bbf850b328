//! No delete is printed for a Job or a pod unless everything that could protect it was read.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{FailedWatch, Report, Resource, kinds, kinds::ManagedFields};
use serde::Deserialize;

use super::{
    Run,
    installs::{Id, Judged, id},
};

/// Takes the action out of each finding that is due and may be protected, and says why in its message.
pub async fn withhold_deletes(Judged { report, doubt, .. }: &mut Judged, run: &Run<'_>) {
    let with_managers = if run.contents.is_some() { Some(with_managed_fields(report, run).await) } else { None };
    let unread: Vec<_> = report.failed_watches.extract_if(.., |watch| is_workloads(watch)).collect();
    let by_namespace: BTreeMap<_, _> = unread.iter().rev().map(|watch| (watch.source.namespace(), watch)).collect();
    let due: Vec<_> =
        report.findings.iter().map(|it| report.due_at(it).is_some_and(|time| time <= report.now)).collect();
    for (finding, _) in report.findings.iter_mut().zip(due).filter(|(_, is_due)| *is_due) {
        let object = &finding.object;
        let workloads = by_namespace.get(&None).or(by_namespace.get(&object.namespace()));
        let workloads = workloads.filter(|_| object.resource().is(&kinds::JOBS));
        let why = match (workloads, doubt.as_ref()) {
            _ if with_managers.as_ref().is_some_and(|known| !known.contains(&id(object))) => {
                "Terraform or Argo CD may manage it, and the snapshot lacks its managedFields (dump with --show-managed-fields)".to_owned()
            }
            (Some(watch), _) => format!("an init container may wait for it, and {} could not be read", watch.source),
            (None, Some(doubt)) => doubt.clone(),
            (None, None) => continue,
        };
        finding.message = format!("{}; but {why}", finding.message);
        finding.action = None;
    }
    // Each failure has the same consequence, so one is enough to say that the check is incomplete.
    report.failed_watches.extend(unread.into_iter().take(1));
}

fn is_workloads(watch: &FailedWatch) -> bool {
    watch.consequence == Some(job_ttl_ctl::WITHOUT_WORKLOADS)
}

/// The objects to delete whose managedFields a snapshot has. `kubectl get` leaves them out unless it is told otherwise.
async fn with_managed_fields(report: &Report, run: &Run<'_>) -> BTreeSet<Id> {
    #[derive(Deserialize)]
    struct Object {
        metadata: Metadata,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metadata {
        managed_fields: ManagedFields,
    }

    let deleted = report.findings.iter().filter(|finding| finding.action.is_some());
    let resources: BTreeSet<&Resource> = deleted.map(|finding| finding.object.resource()).collect();
    let mut known = BTreeSet::new();
    for source in resources.into_iter().flat_map(|resource| run.namespaces.sources(resource)) {
        let each = |object, json: &str| {
            let parsed = serde_json::from_str::<Object>(json);
            known.extend(
                parsed.is_ok_and(|it| it.metadata.managed_fields.managers().next().is_some()).then(|| id(&object)),
            );
        };
        // An object that this does not show gets no delete.
        let _ = run.connection.read_json(&source, each).await;
    }
    known
}
