//! The real binary against a real API server, garbage collector and namespace controller.
#![cfg(test)]

mod blocked;
mod files;
mod holds;
mod manifests;
mod namespaces;
mod other_operators;
mod proxies;
mod releases;
mod restarts;
mod webhooks;

use std::{
    ops::Deref,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use testkit::{
    Cluster, Launcher, Object, Running, ServiceAccount, Value,
    fixtures::finalizers::{FINALIZER, Operator, wait_for_phase},
    json, wait_eq,
};

const BINARY: &str = env!("CARGO_BIN_EXE_finalizer-guard");

/// An operator of a test's own, which is not installed yet.
struct Scene {
    /// Ends before the test gives up its turn on the cluster.
    running: Option<Arc<Running>>,
    operator: Operator,
    controller: Launcher,
    cluster: Cluster,
}

impl Scene {
    /// A controller serves every guard there is, so tests that run together share one.
    fn served() -> Self {
        static RUNNING: Mutex<Weak<Running>> = Mutex::new(Weak::new());
        let mut scene = Self::on(Cluster::shared());
        let mut shared = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        let running = shared.upgrade().unwrap_or_else(|| Arc::new(scene.controller.run(&[])));
        *shared = Arc::downgrade(&running);
        scene.running = Some(running);
        scene
    }

    /// For a test that starts and stops the controller itself.
    fn alone() -> Self {
        Self::on(Cluster::exclusive())
    }

    fn on(cluster: Cluster) -> Self {
        let controller = cluster.controller(BINARY).components(&["hold"]);
        let operator = Operator::new(&cluster, &cluster.namespace("op").name);
        operator.grant(&controller.install());
        Self { running: None, operator, controller, cluster }
    }

    fn running(&self) -> &Running {
        self.running.as_ref().unwrap()
    }

    fn guard(&self, spec: Value) -> Object {
        self.cluster.create(self.guard_manifest(spec))
    }

    /// Installs the operator and a guard, and waits until that is armed.
    fn guarded(&self, spec: Value) -> Object {
        self.install();
        let guard = self.guard(spec);
        wait_for_phase(&guard, "Guarding");
        guard
    }

    /// The controller, reading from standard input a guard that strips at once.
    fn rescue(&self, edit: impl FnOnce(&mut Value)) -> Launcher {
        let mut guard = self.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
        edit(&mut guard["spec"]);
        self.controller.clone().stdin(guard.to_string())
    }

    /// An account that may release objects, but can't read namespaces, webhooks or Services.
    fn account_without_related_objects(&self) -> ServiceAccount {
        let read = ["get", "list", "watch"];
        self.cluster.account_with_cluster_role(json!([
            {"apiGroups": ["outrigger.dev"], "resources": ["finalizerguards"], "verbs": read},
            {"apiGroups": ["outrigger.dev"], "resources": ["finalizerguards/status"], "verbs": ["patch"]},
            {"apiGroups": ["apps"], "resources": ["deployments", "statefulsets"], "verbs": read},
            {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]},
            {"apiGroups": ["apps", "batch", "coordination.k8s.io", "rbac.authorization.k8s.io"], "resources": ["*"], "verbs": ["list"]},
            {"apiGroups": ["apiextensions.k8s.io"], "resources": ["customresourcedefinitions"], "verbs": read},
            {"apiGroups": ["events.k8s.io"], "resources": ["events"], "verbs": ["create"]},
            {"apiGroups": [self.group()], "resources": ["widgets"], "verbs": ["get", "list", "watch", "patch"]},
        ]))
    }

    /// A Widget in another namespace that was deleted, and waits for the operator.
    fn stuck_widget_in(&self, namespace: &str) -> Object {
        let mut widget = self.widget_manifest("stuck", &[FINALIZER]);
        widget["metadata"]["namespace"] = json!(namespace);
        let widget = self.cluster.create(widget);
        widget.delete();
        widget
    }

    fn hold(&self) -> String {
        format!("guard.outrigger.dev/{}", self.namespace)
    }
}

impl Deref for Scene {
    type Target = Operator;

    fn deref(&self) -> &Operator {
        &self.operator
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        let guards = self.cluster.names("outrigger.dev/v1alpha1", "FinalizerGuard", "");
        for name in guards.iter().filter(|name| name.starts_with(&self.namespace)) {
            self.cluster.object("outrigger.dev/v1alpha1", "FinalizerGuard", "", name).delete();
        }
    }
}

/// The reason and message of the Ready condition.
fn readiness(guard: &Object) -> (String, String) {
    let ready = guard.field("/status/conditions/1");
    assert_eq!(ready["type"], "Ready");
    (ready["reason"].as_str().unwrap().to_owned(), ready["message"].as_str().unwrap().to_owned())
}

#[track_caller]
fn wait_until_blocked(guard: &Object, reason: &str, words: &str) {
    wait_for_phase(guard, "Blocked");
    wait_eq(|| readiness(guard).0, reason);
    assert!(readiness(guard).1.contains(words), "{:?}", readiness(guard));
}
