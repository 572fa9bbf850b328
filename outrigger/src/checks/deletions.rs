//! Runs finalizer-guard's plans, which find objects that wait for an uninstalled operator. `stuck` adds the objects
//! that no guard covers.

use finalizer_guard::{Files, Flags, Guards, reason};
use outrigger_common::{Command, Fatal, Fix, Severity, check};

use super::{Rules, Run, Subject, installs::Judged};
use crate::installed::Installs;

/// An operator that seems to be uninstalled may run in a namespace that a snapshot lacks, so this check needs the whole
/// cluster.
pub const RULES: Rules =
    Rules { installed_with: Some("finalizerguards.outrigger.dev"), has_leftovers: true, per_namespace: &[], assess };

pub async fn judge(run: &Run<'_>, installs: Installs<Flags>) -> Result<Judged, Fatal> {
    // The files of `-f` are in the controller's pod.
    let flags = installs
        .found
        .first()
        .map(|install| Flags { files: Files::default(), ..install.flags.clone() })
        .unwrap_or_default();
    let namespaces = flags.namespaces.only.iter().map(|namespace| format!("--namespace={namespace}"));
    let workloads = flags.ignore_workload.iter().map(|name| format!("--ignore-workload={name}"));
    let users = flags.ignore_user.iter().map(|name| format!("--ignore-user={name}"));
    let words = namespaces.chain(workloads).chain(users).collect();
    Ok(Judged::by_first(check(&Guards::new(&flags)?, run.connection, run.now).await, installs, words))
}

fn assess(subject @ Subject { finding, .. }: &Subject) -> Option<(Severity, Fix)> {
    let (object, fix) = (&finding.object, finding.reason.fix());
    let if_stuck = if object.is_terminating() { Severity::Error } else { finding.severity };
    let fix = match finding.reason {
        reason::OPERATOR_GONE | reason::CRD_DELETED | reason::HOLD_OVER | reason::HOLD_STALE => {
            return Some((if_stuck, subject.run_once("finalizer-guard")));
        }
        reason::HOLD_MISSING | reason::HOLD_UNNEEDED => subject.run_once("finalizer-guard"),
        reason::STUCK | reason::GUARD_UNREADABLE | reason::OPERATOR_UNKNOWN => {
            fix.inspect(Command::kubectl(&["get", "finalizerguards.outrigger.dev", "-o", "wide"]))
        }
        reason::UNARMED
        | reason::INVALID_SPEC
        | reason::FINALIZER_PUT_BACK
        | reason::OPERATOR_MOVED
        | reason::SIMILAR_NAME => fix.run(Command::on("edit", object)),
        reason::API_FAILING => fix.inspect(Command::kubectl(&["get", "apiservices"])),
        _ => return None,
    };
    Some((finding.severity, fix))
}
