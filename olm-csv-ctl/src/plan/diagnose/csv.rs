//! Why a CSV is not Succeeded, and what fixes that.

use std::time::Duration;

use outrigger_common::{Command, Diagnosis, Fix, Readable, text::valid_name};
use serde_json::json;

use crate::{
    action::REINSTALL_RESETS,
    flags::Remedy,
    objects::{Csv, InstallMode, Subscription, Trouble},
    plan::{
        commands,
        fault::Fault,
        preconditions,
        preconditions::Blocker,
        reason,
        view::{Orphan, View},
    },
};

/// OLM's finalizer takes seconds.
pub const CLEANUP: Duration = Duration::from_mins(1);

/// `subscription` is given only if it references the CSV and no upgrade is under way, as only then is a reinstall safe.
pub fn diagnose(view: &View, csv: &Readable<Csv>, subscription: Option<&Readable<Subscription>>) -> Fault {
    let describe = Command::on("describe", csv.object);
    let (reason, fix) = match (csv.reason(), csv.trouble.as_deref(), subscription) {
        (_, Some(Trouble { needs_reinstall: true, .. }), Some(subscription)) => {
            let reason = if view.flags.allows(Remedy::Delete) {
                reason::REQUIREMENTS_NOT_MET
            } else {
                reason::DELETE_NOT_ALLOWED
            };
            (reason, reinstall(view, csv, subscription))
        }
        ("RequirementsNotMet", ..) => {
            let fix = reason::REQUIREMENTS_NOT_MET.fix().run(commands::touch(csv.object));
            (reason::REQUIREMENTS_NOT_MET, fix.caution("Annotating the Subscription does not help."))
        }
        ("UnsupportedOperatorGroup", ..) => (reason::UNSUPPORTED_INSTALL_MODE, retarget(view, csv)),
        ("OperatorConditionNotUpgradeable", ..) => {
            let fix = Fix::new("Wait until the running operator sets its condition Upgradeable to True.")
                .inspect(Command::kubectl(&["describe", "operatorconditions", "-n", view.namespace]));
            (reason::CSV_UNHEALTHY, fix.caution("Removing the condition does not help."))
        }
        ("InstallWaiting" | "InstallCheckFailed" | "ComponentUnhealthy" | "NeedsReinstall", ..) => {
            let selector = format!("olm.owner={}", valid_name(csv.name()));
            let fix = Fix::new("Find out why the operator's pods do not become ready.")
                .inspect(Command::kubectl(&["describe", "deployments", "-l", &selector, "-n", view.namespace]))
                .inspect(Command::kubectl(&["get", "pods", "-n", view.namespace]));
            (
                reason::CSV_UNHEALTHY,
                fix.caution(format!("Do not delete CSV {}, because the only Deployment would go with it.", csv.name())),
            )
        }
        _ => (reason::CSV_UNHEALTHY, reason::CSV_UNHEALTHY.fix().inspect(describe)),
    };
    Fault::of(reason, View::cause_in(csv), fix)
}

pub fn which_version(subscription: &Subscription) -> String {
    match &subscription.starting_csv {
        Some(csv) => format!("OLM starts again from the startingCSV, {}, which may be a downgrade.", valid_name(csv)),
        None => "OLM installs the newest version in the channel, unless you set spec.startingCSV first.".to_owned(),
    }
}

fn reinstall(view: &View, csv: &Readable<Csv>, subscription: &Readable<Subscription>) -> Fix {
    if let Err(blocker) = preconditions::check_linked(view, &Orphan { csv, subscription }) {
        return do_not_delete(csv, "the CSV to reinstall it", &blocker);
    }
    Fix::new(format!("Only a reinstall creates what is missing: delete the CSV with --cascade=orphan, and reset the Subscription's status. {REINSTALL_RESETS}"))
        .run(commands::delete_keeping_dependents(csv.object))
        .run_all(commands::reset_status(subscription, None))
        .caution(which_version(subscription))
        .caution("The operator lacks its cluster-wide RBAC and its webhooks until the reinstall, which fails if an existing custom resource does not fit its CRD.")
}

/// The advice when a precondition for deleting `csv` fails. `what` completes the sentence "Do not delete ...".
pub fn do_not_delete(csv: &Readable<Csv>, what: &str, Blocker { cause, .. }: &Blocker) -> Fix {
    let alternative = "Resolve that first, or create what is missing and annotate the CSV.";
    Fix::new(format!("Do not delete {what}, because {cause}. {alternative}"))
        .inspect(Command::on("describe", csv.object))
}

/// The targets apply to every CSV in the namespace, so a mode is offered only if all of them support it.
fn retarget(view: &View, csv: &Readable<Csv>) -> Fix {
    let list = Command::kubectl(&["get", "operatorgroups", "-o", "yaml", "-n", view.namespace]);
    let neighbours = || view.state.csvs.in_namespace(view.namespace).filter(|other| other.object != *csv.object);
    let lacking = |mode: InstallMode| {
        neighbours().find(|other| !other.value.as_ref().is_ok_and(|other| other.supported_modes.contains(&mode)))
    };
    let mut modes = vec![InstallMode::OwnNamespace, InstallMode::AllNamespaces];
    modes.retain(|mode| csv.supported_modes.contains(mode));
    let shared = modes.iter().copied().find(|mode| lacking(*mode).is_none());
    let in_the_way = modes.first().map_or_else(|| neighbours().next(), |mode| lacking(*mode));
    if let (None, Some(neighbour)) = (shared, in_the_way) {
        let advice = format!(
            "Install this operator in another namespace, because CSV {} is not known to support an install mode that this one needs.",
            neighbour.object.name()
        );
        return Fix::new(advice)
            .inspect(list)
            .caution("Do not change the OperatorGroup's targets, which apply to every operator in the namespace.");
    }
    let fix = reason::UNSUPPORTED_INSTALL_MODE
        .fix()
        .inspect(list)
        .caution("The targets apply to every operator in the namespace. A reinstall does not help.");
    let groups: Vec<_> = view.state.operator_groups.in_namespace(view.namespace).collect();
    let [group] = groups[..] else { return fix };
    let target = |namespaces| {
        Command::patch(&group.object, &json!({"spec": {"targetNamespaces": namespaces, "selector": null}}))
    };
    fix.run(match shared {
        Some(InstallMode::OwnNamespace) => target(Some([valid_name(view.namespace)])),
        Some(InstallMode::AllNamespaces) => target(None),
        Some(InstallMode::Other) | None => Command::on("edit", &group.object),
    })
}

pub fn stays_terminating(csv: &Readable<Csv>) -> Fault {
    let fix = reason::CSV_TERMINATING
        .fix()
        .inspect(Command::on("get", csv.object).args(&["-o", "jsonpath={.metadata.finalizers}"]))
        .caution("Without the finalizer orphan, everything that the CSV still owns is deleted with it.");
    Fault::of(reason::CSV_TERMINATING, Diagnosis::waiting(csv.object, "is being deleted"), fix)
}
