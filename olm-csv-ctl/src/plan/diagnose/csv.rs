//! Why a CSV is not Succeeded, and what fixes that.

use std::time::Duration;

use outrigger_common::{
    Command, Diagnosis, Fix, Readable,
    text::{enumerated, valid_name},
};

use crate::{
    action::REINSTALL_RESETS,
    flags::Remedy,
    objects::{Csv, Subscription, Trouble},
    plan::{
        changes::Change,
        fault::Fault,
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
        (_, Some(Trouble { needs_newer_kubernetes: true, .. }), _) => {
            let advice = "Upgrade the cluster, or choose a version of the operator whose minKubeVersion it meets.";
            (reason::REQUIREMENTS_NOT_MET, Fix::new(advice).inspect(Command::kubectl(&["version"])))
        }
        (_, Some(Trouble { needs_reinstall: true, .. }), Some(subscription)) => {
            let reason = if view.flags.allows(Remedy::Delete) {
                reason::REQUIREMENTS_NOT_MET
            } else {
                reason::DELETE_NOT_ALLOWED
            };
            (reason, create_accounts(view, csv).unwrap_or_else(|| reinstall(view, csv, subscription)))
        }
        ("RequirementsNotMet", ..) => {
            let recheck = || view.offer(reason::REQUIREMENTS_NOT_MET.fix(), &Change::Recheck(csv));
            let fix = create_accounts(view, csv).unwrap_or_else(recheck);
            (reason::REQUIREMENTS_NOT_MET, fix.caution("Annotating the Subscription does not help."))
        }
        ("InterOperatorGroupOwnerConflict" | "OwnerConflict", ..) => return owner_conflict(view, csv),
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

/// `None` unless ServiceAccounts are all that is missing.
fn create_accounts(view: &View, csv: &Readable<Csv>) -> Option<Fix> {
    csv.trouble.as_ref()?.missing_accounts.first()?;
    let fix = Fix::new("Create the missing ServiceAccount, and annotate the CSV so that OLM checks it again.");
    Some(view.offer(fix, &Change::CreateAccounts(csv)))
}

fn reinstall(view: &View, csv: &Readable<Csv>, subscription: &Readable<Subscription>) -> Fix {
    let fix = Fix::new(format!(
        "Only a reinstall creates what is missing: delete the CSV with --cascade=orphan, and reset the Subscription's status. {REINSTALL_RESETS}"
    ));
    match view.try_offer(fix, &Change::Reinstall(&Orphan { csv, subscription })) {
        Ok(fix) => fix.caution("The operator lacks its cluster-wide RBAC and its webhooks until the reinstall, which fails if the catalog no longer has this version, or if an existing custom resource does not fit its CRD."),
        Err(blocker) => do_not_delete(csv, "the CSV to reinstall it", &blocker),
    }
}

/// OLM does not say which CSV is the other one. It can be in any namespace.
fn owner_conflict(view: &View, csv: &Readable<Csv>) -> Fault {
    let provides_the_same = |other: &Readable<Csv>| {
        let is_another_version = other.object.namespace() == csv.object.namespace()
            && (other.replaces.as_deref() == Some(csv.name()) || csv.replaces.as_deref() == Some(other.name()));
        other.object != csv.object
            && !is_another_version
            && other.crds.iter().any(|crd| csv.crds.contains(crd))
            && other.may_overlap(csv)
    };
    let others = enumerated(
        view.state.csvs.readable().filter(provides_the_same).map(|it| format!("CSV {}", it.object.key())),
        3,
    );
    let fix = Fix::new("Uninstall one of the operators, or narrow their OperatorGroups until no namespace has both.")
        .inspect(Command::kubectl(&["get", "clusterserviceversions", "-A", "-l", "!olm.copiedFrom"]));
    let other = match &*others {
        "" => "the other operator is not in the namespaces that were read".to_owned(),
        others => format!("the same API is provided by {others}"),
    };
    let cause = Diagnosis::waiting(csv.object, format!("is {}, and {other}", csv.state()));
    Fault::of(reason::CSV_UNHEALTHY, cause, fix)
}

/// The advice when a precondition for deleting `csv` fails. `what` completes the sentence "Do not delete ...".
pub fn do_not_delete(csv: &Readable<Csv>, what: &str, Blocker { cause, .. }: &Blocker) -> Fix {
    let alternative = "Resolve that first, or create what is missing and annotate the CSV.";
    Fix::new(format!("Do not delete {what}, because {cause}. {alternative}"))
        .inspect(Command::on("describe", csv.object))
}

fn retarget(view: &View, csv: &Readable<Csv>) -> Fix {
    let list = Command::kubectl(&["get", "operatorgroups", "-o", "yaml", "-n", view.namespace]);
    match view.try_offer(reason::UNSUPPORTED_INSTALL_MODE.fix().inspect(list.clone()), &Change::Retarget(csv)) {
        Ok(fix) => fix.caution("A reinstall does not help."),
        Err(Blocker { cause, .. }) => Fix::new(format!("Install this operator in another namespace, because {cause}."))
            .inspect(list)
            .caution("Do not change the OperatorGroup's targets, which apply to every operator in the namespace."),
    }
}

pub fn stays_terminating(csv: &Readable<Csv>) -> Fault {
    let fix = reason::CSV_TERMINATING
        .fix()
        .inspect(Command::on("get", csv.object).args(&["-o", "jsonpath={.metadata.finalizers}"]))
        .caution("Without the finalizer orphan, everything that the CSV still owns is deleted with it.");
    Fault::of(reason::CSV_TERMINATING, Diagnosis::waiting(csv.object, "is being deleted"), fix)
}
