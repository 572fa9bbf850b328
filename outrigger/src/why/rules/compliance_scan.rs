//! Why a ComplianceScan hangs or has failed. scan-status-ctl's plan finds the causes, and this turns them into a tree.

use std::sync::Arc;

use jiff::Timestamp;
use outrigger_common::{Diagnosis, Fatal, Fix, Namespaces, ObjectRef, Reason, duration, kinds::or_default, load};
use scan_status_ctl::{Flags, SCANS, ScanStatus, reason};
use serde::Deserialize;

use crate::{
    deletion,
    lookup::Lookup,
    reader::{Object, Reader},
};

const FINALIZER: &str = "scan.finalizers.compliance.openshift.io";

/// The controller also watches these, but they hold up no scan that exists.
const UNRELATED: [&str; 5] = ["ComplianceCheckResult", "Profile", "ProfileBundle", "ScanSetting", "TailoredProfile"];

#[derive(Deserialize)]
struct Scan {
    #[serde(default, deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    result: String,
    start_timestamp: Option<Timestamp>,
    results_storage: Storage,
}

#[derive(Default, Deserialize)]
struct Storage {
    namespace: Option<Arc<str>>,
}

pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Result<Diagnosis, Fatal> {
    let (id, reader) = (&object.id, lookup.reader);
    if id.is_terminating() && object.metadata.finalizers.iter().all(|finalizer| finalizer != FINALIZER) {
        return Ok(deletion::explain(lookup, object).await);
    }
    let scan = reader.get::<Scan>(id.resource(), id.key().clone()).await?.ok_or("the scan has just been deleted")?;
    let status = &scan.fields.status;
    let own_namespace = id.key().namespace.clone().unwrap_or_default();
    let flags = Flags {
        // The operator keeps a scan's volume in its own namespace, and records that in the status.
        operator_namespace: status.results_storage.namespace.clone().unwrap_or(own_namespace.clone()),
        namespaces: Namespaces { only: vec![own_namespace] },
        ..Flags::default()
    };
    let controller = ScanStatus::new(flags);
    let (causes, report) = load(&controller, &reader.origin.connection, reader.now, |state, context| {
        controller.diagnose(state, id.key(), context)
    })
    .await;
    for watch in report.failed_watches.iter().filter(|watch| !UNRELATED.contains(&&*watch.source.resource().kind)) {
        lookup.note(&format!("{}: {}", watch.source, watch.error));
    }
    for finding in report.findings.iter().filter(|finding| finding.reason == Reason::UNREADABLE) {
        lookup.note(&format!("{} is {}", finding.object, finding.message));
    }

    let state = state(reader, id, status);
    let mut causes: Vec<_> = causes.into_iter().map(|(cause, since)| with_age(reader, cause, since)).collect();
    Ok(match &causes[..] {
        [] if lookup.has_read_all() => {
            Diagnosis::new(id, reason::NOT_STUCK, format!("{state}, and nothing is blocking it"))
                .fix(reason::NOT_STUCK.fix())
        }
        [] => Diagnosis::new(
            id,
            reason::STALLS_UNKNOWN,
            format!("{state}, and no cause is visible in what could be read"),
        )
        .fix(Fix::new("Ask again with the objects that were not checked.")),
        // The chain starts with the scan itself, and says more than its phase does.
        [only] if only.object.key() == id.key() && only.object.resource().is(&SCANS) => causes.remove(0),
        _ => Diagnosis::waiting(id, state).because(causes),
    })
}

fn state(reader: &Reader, scan: &ObjectRef, status: &Status) -> String {
    match (&*status.phase, status.start_timestamp) {
        _ if scan.is_terminating() => "is terminating".to_owned(),
        ("", _) => "has no status".to_owned(),
        ("DONE", _) => format!("is DONE with the result {}", status.result),
        (phase, Some(start)) => format!("is {phase}, {} into its run", reader.since(start)),
        (phase, None) => format!("is {phase}"),
    }
}

/// The controller would not report a cause that is this new.
fn with_age(reader: &Reader, mut diagnosis: Diagnosis, since: Option<Timestamp>) -> Diagnosis {
    let age = since.map(|time| duration::between(time, reader.now)).filter(|age| *age < Flags::default().stall_after);
    diagnosis.root_cause_mut().evidence.extend(age.map(|age| {
        if reader.may_be_later() {
            "The snapshot does not show how long this has lasted.".to_owned()
        } else {
            format!("This began {} ago, so it may pass by itself.", duration::human(age))
        }
    }));
    diagnosis
}
