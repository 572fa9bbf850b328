//! An uninstall has left a webhook and a finalizer. `outrigger check` finds them, and `impact --delete` predicts that a
//! namespace will hang. Once it does, `why` explains it, and `unstick` frees it.

use std::path::Path;

use super::{say, transcript};
use crate::{Cluster, fixtures::deletions::webhook, json, wait_until};

pub(super) fn show(cluster: &Cluster, binary: &Path) {
    let namespace = cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "checkout"}}));
    cluster.install_crd(cluster.minimal_crd("keda.sh/v1alpha1", "ScaledObject", false));
    let metadata = json!({"namespace": "checkout", "name": "web", "finalizers": ["finalizer.keda.sh"]});
    let scaled =
        cluster.create(json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": metadata}));
    cluster.create(webhook("keda", "keda.sh", "UPDATE"));
    let outrigger = cluster.controller(binary).as_admin();
    let show = |args: &[&str], code| {
        let finished = outrigger.output(args);
        transcript("outrigger", args, &finished.stdout);
        assert_eq!(finished.code, code);
        finished
    };

    say("KEDA was uninstalled. Nothing is stuck yet, but it has left something behind.");
    assert!(show(&["check", "--only", "leftovers"], 1).stdout.contains("WebhookUnavailable"));

    say("Would a namespace that used KEDA go?");
    assert!(show(&["impact", "--delete", "namespace/checkout"], 1).stdout.contains("no controller is left"));

    say("Someone deletes it anyway.");
    namespace.delete();
    wait_until("the namespace controller", || scaled.field("/metadata/deletionTimestamp").is_string());
    let explained = show(&["why", "namespace/checkout"], 0);
    assert!(explained.stdout.contains("whose controller is missing") && explained.writes().is_empty());

    say("KEDA's webhook would refuse the patch, so it has to go first.");
    let backups = cluster.plane().scratch.path("backups").display().to_string();
    show(&["unstick", "namespace/checkout", "--accept-risk", "--yes", "--min-age=0s", "--backup-dir", &backups], 0);
    assert!(!namespace.exists(), "the namespace is still there");
}
