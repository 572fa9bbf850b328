//! scan-status-ctl: compliance scans that hang, fail or never start, or whose status is wrong.

use std::sync::Arc;

use outrigger_common::{
    Command, Connection, Due, Fix, Name, Namespaces, ObjectRef, Severity, Source, check, kinds, namespace_name,
};
use scan_status_ctl::{Flags, OPERATOR, ScanStatus, reason};
use serde::Deserialize;

use super::{Rules, Run, Subject, installs::Judged};
use crate::installed::Installs;

const SCANS: &str = "compliancescans.compliance.openshift.io";

pub(super) const RULES: Rules = Rules {
    installed_with: Some(SCANS),
    // A dump that has a binding and no scan does not show that scans are served.
    has_leftovers: true,
    per_namespace: &[
        SCANS,
        "compliancesuites.compliance.openshift.io",
        "compliancecheckresults.compliance.openshift.io",
    ],
    assess,
};

pub(super) async fn judge(run: &Run<'_>, installs: &Installs<Flags>) -> Judged {
    let default = Flags::default().operator_namespace;
    let installed =
        installs.found.iter().map(|install| &install.flags.operator_namespace).find(|home| **home != default);
    let home = match run.options.operator_namespace.as_ref().or(installed) {
        Some(home) => home.clone(),
        None => operator_namespace(run.connection, &run.namespaces).await.unwrap_or(default.clone()),
    };
    let check = async |flags: Flags, namespaces| {
        let flags = Flags { namespaces, operator_namespace: home.clone(), ..flags };
        check(&ScanStatus::new(flags), run.connection, run.now).await
    };
    let judged = Judged::by_namespace(installs, |flags| &flags.namespaces, &run.namespaces, check).await;
    Judged { flags: (home != default).then(|| format!("--operator-namespace={home}")).into_iter().collect(), ..judged }
}

/// The operator keeps a scan's volume in its own namespace, and records that in the scan's status. Until it has, the
/// best guess is its usual namespace if it is there, and otherwise that of a scan.
async fn operator_namespace(connection: &Connection, namespaces: &Namespaces) -> Option<Arc<str>> {
    #[derive(Deserialize)]
    struct Scan {
        status: Status,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Status {
        results_storage: Storage,
    }

    #[derive(Deserialize)]
    struct Storage {
        namespace: String,
    }

    let (mut recorded, mut homes) = (None, Vec::new());
    for source in namespaces.sources(&scan_status_ctl::SCANS) {
        let each = |scan: ObjectRef, json: &str| {
            let storage = serde_json::from_str::<Scan>(json).map(|scan| scan.status.results_storage);
            recorded = recorded.take().or(storage.ok().and_then(|it| namespace_name(&it.namespace).ok()));
            homes.extend(scan.key().namespace.clone());
        };
        // The check lists the scans again, and reports a failure.
        let _ = connection.read_json(&source, each).await;
    }
    if recorded.is_some() {
        return recorded;
    }
    let (usual, mut is_there) = (Flags::default().operator_namespace, false);
    let operator = Source::one(kinds::DEPLOYMENTS, Name::namespaced(usual.clone(), OPERATOR));
    let _ = connection.read_json(&operator, |_, _| is_there = true).await;
    if is_there || homes.contains(&usual) { Some(usual) } else { homes.into_iter().next() }
}

fn assess(Subject { finding, judged, .. }: &Subject) -> Option<(Severity, Fix)> {
    let repair = |advice, flag| {
        let command = Command::client("scan-status-ctl", &["run", "--once", flag]).args(&judged.flags);
        Fix::new(advice).run(command.in_namespace(finding.object.namespace()))
    };
    let fix = match finding.reason {
        reason::CHECK_COUNT_WRONG if finding.action.is_some() => repair("Correct the count.", "--repair=check-count"),
        reason::SUITE_STATUS_WRONG if finding.action.is_some() => {
            repair("Correct the suite's status.", "--repair=suite-status")
        }
        reason::NO_PROGRESS if matches!(finding.due, Due::After(_)) => Fix {
            advice:
                "This may have only just begun. If it is the same in a few minutes, see what the operator is doing."
                    .to_owned(),
            ..finding.fix()?.clone()
        },
        _ => return None,
    };
    Some((finding.severity, fix))
}
