//! How commands are spelt. `changes` decides which of those that write are offered.

use outrigger_common::{Command, ObjectRef, Readable, Step, text::valid_name};
use serde_json::json;

use crate::{
    flags::{Flags, Remedy},
    objects::Subscription,
};

/// Any change to an object makes OLM look at it again.
pub fn touch(object: &ObjectRef) -> Command {
    Command::on("annotate", object).args(&["--overwrite"]).expanded("outrigger.dev/retry=$(date +%s)")
}

pub fn delete_keeping_dependents(csv: &ObjectRef) -> Command {
    Command::on("delete", csv).args(&["--cascade=orphan"])
}

pub fn relink(subscription: &Readable<Subscription>, csv: &str) -> Command {
    let csv = valid_name(csv);
    let mut status = json!({"installedCSV": csv, "currentCSV": csv});
    // The CRD refuses a status without `lastUpdated`, and a new Subscription has none yet.
    if let (None, Some(fields)) = (&subscription.link.last_updated, status.as_object_mut()) {
        fields.insert("lastUpdated".to_owned(), json!(subscription.created));
    }
    Command::patch_status(subscription.object, &status)
}

pub fn forget_generator(subscription: &Readable<Subscription>) -> Command {
    Command::on("annotate", subscription.object).args(&["olm.generated-by-"])
}

/// Makes OLM plan again, from the CSV `installed` or else from nothing.
pub fn reset_status(subscription: &Readable<Subscription>, installed: Option<&str>) -> Vec<Command> {
    let csv = installed.map(valid_name);
    let status =
        json!({"installedCSV": csv, "currentCSV": csv, "installPlanRef": null, "installplan": null, "state": null});
    // OLM would otherwise go back to the InstallPlan that this annotation names.
    let forget = subscription.generated_by.as_ref().map(|_| forget_generator(subscription));
    forget.into_iter().chain([Command::patch_status(subscription.object, &status)]).collect()
}

pub fn create_operator_group(namespace: &str, targets: &[String]) -> Command {
    let spec = if targets.is_empty() { json!({}) } else { json!({"targetNamespaces": targets}) };
    let group = json!({
        "apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup",
        "metadata": {"name": valid_name(namespace)}, "spec": spec,
    });
    Command::local("echo", &[&group.to_string()]).piped_to(Command::kubectl(&["create", "-f", "-", "-n", namespace]))
}

/// Two CSVs can lack the same one.
pub fn ensure_account(namespace: &str, name: &str) -> Command {
    Command::kubectl(&["create", "serviceaccount", valid_name(name), "-n", namespace, "--dry-run=client", "-o", "yaml"])
        .piped_to(Command::kubectl(&["apply", "-f", "-"]))
}

pub fn restore(backup: &ObjectRef) -> Command {
    let get = Command::on("get", backup).args(&["-o"]).expanded(r"'jsonpath={.binaryData.csv\.json\.gz}'");
    get.piped_to(Command::local("base64", &["-d"]))
        .piped_to(Command::local("gunzip", &[]))
        .piped_to(Command::kubectl(&["apply", "--server-side", "-f", "-"]))
}

pub fn list_all(namespace: &str) -> Command {
    let kinds = "subscriptions.operators.coreos.com,installplans,clusterserviceversions,operatorgroups";
    Command::kubectl(&["get", kinds, "-n", namespace])
}

pub fn list_csvs(namespace: &str) -> Command {
    Command::kubectl(&["get", "clusterserviceversions", "-l", "!olm.copiedFrom", "-n", namespace])
}

/// OLM's namespace depends on the distribution.
pub fn find_olm() -> [Step; 2] {
    let pods = Command::kubectl(&["get", "pods", "-A", "-l", "app in (catalog-operator,olm-operator)"]);
    [Step::Inspect(pods), Step::Caution("With a hosted control plane, OLM runs in the management cluster.".to_owned())]
}

/// OLM creates such a Job again if it still needs it.
pub fn unfinished_unpack_jobs(verb: &str, catalog_home: &str) -> Command {
    let selectors = ["-l", "operatorframework.io/bundle-unpack-ref", "--field-selector", "status.successful=0"];
    Command::kubectl(&[verb, "jobs"]).args(&selectors).in_namespace(catalog_home)
}

/// A delete needs a backup and a final check of the preconditions, so it is not offered as a kubectl command.
pub fn run_controller(namespace: &str, flags: &Flags) -> Command {
    let remedy = if flags.allows(Remedy::Relink) { "--remedy=relink,delete" } else { "--remedy=delete" };
    let home = flags.backup_namespace.as_ref().map(|home| format!("--backup-namespace={home}"));
    Command::client("olm-csv-ctl", &["run", "--once", "-n", namespace, remedy]).args(home.as_slice())
}
