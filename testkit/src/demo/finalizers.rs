//! An operator is uninstalled, and its CRD hangs on finalizers until the guard removes them.

use super::{Stage, say};
use crate::{
    fixtures::finalizers::{FINALIZER, Operator, wait_for_phase},
    json, wait_until,
};

pub(super) fn show(stage: &Stage) {
    let cluster = &stage.cluster;
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "acme"}}));
    let operator = Operator::new(cluster, "acme");
    operator.install();
    let widgets = ["blue", "green"].map(|name| operator.widget(name, &[FINALIZER]));
    operator.grant(&stage.controller.install());
    let guard = cluster.create(operator.guard_manifest(json!({"gracePeriod": "2s"})));

    let running = stage.controller.run(&[]);
    wait_for_phase(&guard, "Guarding");
    say("An operator keeps a finalizer on each of its Widgets. A FinalizerGuard has seen it run.");
    stage.kubectl(&["get", "finalizerguards"]);
    running.stop();

    say("With finalizer-guard stopped, the operator is uninstalled. Its CRD hangs, and would for ever.");
    operator.uninstall();
    operator.crd.delete();
    for widget in &widgets {
        wait_until("the Widgets to be deleted", || widget.field("/metadata/deletionTimestamp").is_string());
    }
    let columns = "custom-columns=KIND:.kind,NAME:.metadata.name,DELETED:.metadata.deletionTimestamp,FINALIZERS:.metadata.finalizers";
    stage.kubectl(&["get", "crd", &operator.crd.name, "-o", columns]);
    stage.kubectl(&["get", &operator.crd.name, "-n", "acme", "-o", columns]);
    stage.check(&[]);

    let running = stage.run(&[]);
    operator.crd.wait_until_gone();
    wait_for_phase(&guard, "Released");
    running.stop();
    say("After the grace period the finalizers are removed, and Kubernetes finishes deleting the CRD.");
    stage.kubectl(&["get", "crd", &operator.crd.name, "--ignore-not-found"]);
    stage.kubectl(&["get", "finalizerguards", "-o", "wide"]);
}
