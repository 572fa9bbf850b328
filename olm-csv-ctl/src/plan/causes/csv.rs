//! Why a CSV is not Succeeded, and what fixes that.

use outrigger_common::Readable;
use serde_json::json;

use crate::{
    flags::Remedy,
    objects::{Csv, InstallMode, Subscription, Trouble},
    plan::{
        Reason,
        diagnosis::Diagnosis,
        explanation::{Fix, shell_word},
        kubectl::{self, CSV, OPERATOR_GROUP},
        view::View,
    },
};

/// `subscription` is given only if it references the CSV and no upgrade is under way, as only then is a reinstall safe.
pub fn diagnose(view: &View, csv: &Readable<Csv>, subscription: Option<&Readable<Subscription>>) -> Diagnosis {
    let describe = kubectl::on("describe", CSV, csv.object.key());
    let (reason, fix) = match (csv.reason(), csv.trouble.as_deref(), subscription) {
        (_, Some(Trouble { needs_reinstall: true, .. }), Some(subscription)) => {
            let reason =
                if view.flags.allows(Remedy::Delete) { Reason::RequirementsNotMet } else { Reason::DeleteNotAllowed };
            let fix = Fix::new("Only a reinstall creates what is missing: delete the CSV with --cascade=orphan, and reset the Subscription's status.")
                .run([kubectl::delete_keeping_dependents(csv.object.key())])
                .run(kubectl::reset_status(subscription, None));
            (
                reason,
                fix.caution(which_version(subscription))
                    .caution("The operator lacks its cluster-wide RBAC and its webhooks until the reinstall."),
            )
        }
        ("RequirementsNotMet", ..) => {
            let fix = Fix::new("Supply what is missing, and then annotate the CSV, so that OLM checks it again.")
                .run([kubectl::touch(CSV, csv.object.key())]);
            (Reason::RequirementsNotMet, fix.caution("Annotating the Subscription does not help."))
        }
        ("UnsupportedOperatorGroup", Some(trouble), _) => (Reason::UnsupportedInstallMode, retarget(view, trouble)),
        ("OperatorConditionNotUpgradeable", ..) => {
            let fix = Fix::new("Wait until the running operator sets its condition Upgradeable to True.")
                .inspect(kubectl::in_namespace("describe operatorconditions", view.namespace));
            (Reason::CsvUnhealthy, fix.caution("Removing the condition does not help."))
        }
        ("InstallWaiting" | "InstallCheckFailed" | "ComponentUnhealthy" | "NeedsReinstall", ..) => {
            let deployments = format!("describe deployments -l olm.owner={}", shell_word(csv.name()));
            let fix = Fix::new("Find out why the operator's pods do not become ready.")
                .inspect(kubectl::in_namespace(&deployments, view.namespace))
                .inspect(kubectl::in_namespace("get pods", view.namespace));
            (
                Reason::CsvUnhealthy,
                fix.caution(format!("Do not delete CSV {}, because the only Deployment would go with it.", csv.name())),
            )
        }
        _ => (Reason::CsvUnhealthy, Fix::new("Fix what the CSV reports, and OLM tries again.").inspect(describe)),
    };
    Diagnosis::of(reason, View::cause_in(csv), fix)
}

pub fn which_version(subscription: &Subscription) -> String {
    match &subscription.starting_csv {
        Some(csv) => format!("OLM starts again from the startingCSV, {}, which may be a downgrade.", shell_word(csv)),
        None => "OLM installs the newest version in the channel, unless you set spec.startingCSV first.".to_owned(),
    }
}

fn retarget(view: &View, trouble: &Trouble) -> Fix {
    let supports = |mode| trouble.supported_modes.contains(&mode);
    let fix = Fix::new("Change the OperatorGroup's targets to an install mode that the CSV supports.")
        .inspect(kubectl::in_namespace("get operatorgroups -o yaml", view.namespace))
        .caution("The targets apply to every operator in the namespace. A reinstall does not help.");
    let groups: Vec<_> = view.state.operator_groups.in_namespace(view.namespace).collect();
    let [group] = groups[..] else { return fix };
    let target = |namespaces| {
        kubectl::patch_spec(
            OPERATOR_GROUP,
            group.object.key(),
            &json!({"targetNamespaces": namespaces, "selector": null}),
        )
    };
    fix.run([if supports(InstallMode::OwnNamespace) {
        target(Some([shell_word(view.namespace)]))
    } else if supports(InstallMode::AllNamespaces) {
        target(None)
    } else {
        kubectl::on("edit", OPERATOR_GROUP, group.object.key())
    }])
}
