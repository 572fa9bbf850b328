//! The commands that findings offer. Each name passes through [`shell_word`], so they are safe to paste.

use outrigger_common::{Name, Readable, text::shell_word};
use serde_json::{Value, json};

use crate::{
    flags::{Flags, Remedy},
    objects::Subscription,
};

/// Other projects have a kind `Subscription` too.
pub const SUBSCRIPTION: &str = "subscription.operators.coreos.com";
pub const CSV: &str = "clusterserviceversion";
pub const INSTALL_PLAN: &str = "installplan";
pub const OPERATOR_GROUP: &str = "operatorgroup";
pub const CATALOG: &str = "catalogsource";

/// `kubectl VERB TYPE/NAME -n NAMESPACE`.
pub fn on(verb: &str, kind: &str, object: &Name) -> String {
    in_namespace(
        &format!("{verb} {kind}/{}", shell_word(&object.name)),
        object.namespace.as_deref().unwrap_or_default(),
    )
}

pub fn in_namespace(arguments: &str, namespace: &str) -> String {
    format!("kubectl {arguments} -n {}", shell_word(namespace))
}

pub fn patch_spec(kind: &str, object: &Name, spec: &Value) -> String {
    format!("{} --type=merge -p '{}'", on("patch", kind, object), json!({"spec": spec}))
}

pub fn patch_status(kind: &str, object: &Name, status: &Value) -> String {
    format!("{} --subresource=status --type=merge -p '{}'", on("patch", kind, object), json!({"status": status}))
}

/// Any change to an object makes OLM look at it again.
pub fn touch(kind: &str, object: &Name) -> String {
    format!("{} --overwrite outrigger.dev/retry=$(date +%s)", on("annotate", kind, object))
}

pub fn delete_keeping_dependents(csv: &Name) -> String {
    format!("{} --cascade=orphan", on("delete", CSV, csv))
}

pub fn relink(subscription: &Readable<Subscription>, csv: &str) -> String {
    let csv = shell_word(csv);
    let mut status = json!({"installedCSV": csv, "currentCSV": csv});
    // The CRD refuses a status without `lastUpdated`, and a new Subscription has none yet.
    if let (None, Some(fields)) = (&subscription.link.last_updated, status.as_object_mut()) {
        fields.insert("lastUpdated".to_owned(), json!(subscription.created));
    }
    patch_status(SUBSCRIPTION, subscription.object.key(), &status)
}

pub fn forget_generator(subscription: &Readable<Subscription>) -> String {
    format!("{} olm.generated-by-", on("annotate", SUBSCRIPTION, subscription.object.key()))
}

/// Makes OLM plan again, from the CSV `installed` or else from nothing.
pub fn reset_status(subscription: &Readable<Subscription>, installed: Option<&str>) -> Vec<String> {
    let csv = installed.map(shell_word);
    let status =
        json!({"installedCSV": csv, "currentCSV": csv, "installPlanRef": null, "installplan": null, "state": null});
    // OLM would otherwise go back to the InstallPlan that this annotation names.
    let forget = subscription.generated_by.as_ref().map(|_| forget_generator(subscription));
    forget.into_iter().chain([patch_status(SUBSCRIPTION, subscription.object.key(), &status)]).collect()
}

pub fn create_operator_group(namespace: &str) -> String {
    let name = shell_word(namespace);
    let group = json!({
        "apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup",
        "metadata": {"name": name}, "spec": {"targetNamespaces": [name]},
    });
    format!("echo '{group}' | {}", in_namespace("create -f -", namespace))
}

pub fn restore(backup: &Name) -> String {
    format!(
        "{} -o 'jsonpath={{.binaryData.csv\\.json\\.gz}}' | base64 -d | gunzip | kubectl apply --server-side -f -",
        on("get", "configmap", backup)
    )
}

pub fn list_csvs(namespace: &str) -> String {
    in_namespace("get clusterserviceversions -l '!olm.copiedFrom'", namespace)
}

/// OLM's namespace depends on the distribution.
pub fn find_olm() -> String {
    "kubectl get pods -A -l 'app in (catalog-operator,olm-operator)'".to_owned()
}

/// OLM creates such a Job again if it still needs it.
pub fn unfinished_unpack_jobs(verb: &str, catalog_home: &str) -> String {
    let selectors = "-l operatorframework.io/bundle-unpack-ref --field-selector status.successful=0";
    in_namespace(&format!("{verb} jobs {selectors}"), catalog_home)
}

/// A delete needs a backup and a final check of the preconditions, so it is not offered as a kubectl command.
pub fn run_controller(namespace: &str, flags: &Flags) -> String {
    let remedy = if flags.allows(Remedy::Relink) { "relink,delete" } else { "delete" };
    let home = flags.backup_namespace.as_ref().map(|home| format!(" --backup-namespace={home}")).unwrap_or_default();
    format!("olm-csv-ctl run --once -n {} --remedy={remedy}{home}", shell_word(namespace))
}
