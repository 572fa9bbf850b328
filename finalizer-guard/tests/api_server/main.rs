//! The real binary against a real API server, garbage collector and namespace controller.
#![cfg(test)]

mod blocked;
mod files;
mod holds;
mod manifests;
mod releases;
mod restarts;

use std::{
    ops::Deref,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use testkit::{
    Cluster, Launcher, Object, Running, Value,
    fixtures::finalizers::{Operator, wait_for_phase},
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
