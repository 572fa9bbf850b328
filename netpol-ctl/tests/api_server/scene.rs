//! A controller serves every NetworkPolicySet there is, so tests either share one or take turns.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use testkit::{
    Cluster, Object, Request, Running,
    fixtures::network_policies::{PolicySet, namespace_manifest},
    unique,
};

use crate::{controller, policy_writes};

/// One test's part of the shared cluster: the sets and namespaces whose names start with `name`.
pub struct Scene {
    /// Ends before the test gives up its turn on the cluster.
    pub running: Arc<Running>,
    pub cluster: Cluster,
    pub name: String,
}

impl Scene {
    /// Joins the controller that is running for other tests, or starts it.
    pub fn served() -> Self {
        static RUNNING: Mutex<Weak<Running>> = Mutex::new(Weak::new());
        let cluster = Cluster::shared();
        let mut shared = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        let running = shared.upgrade().unwrap_or_else(|| Arc::new(controller(&cluster).run(&["--kube-api-qps=0"])));
        *shared = Arc::downgrade(&running);
        Self { running, cluster, name: unique("set") }
    }

    /// A new namespace, which `PolicySet::new(name)` selects.
    pub fn tenant(&self) -> Object {
        self.cluster.create(namespace_manifest(&unique(&self.name), &self.name))
    }

    /// The writes to this test's policies, sets and Events.
    pub fn writes(&self) -> Vec<Request> {
        let is_ours = |write: &Request| write.namespace.starts_with(&self.name) || write.name.starts_with(&self.name);
        self.running.writes().into_iter().filter(is_ours).collect()
    }

    pub fn policy_writes(&self) -> Vec<String> {
        policy_writes(&self.writes())
    }

    /// Checks that nothing of this test's is written for twice the interval between status writes.
    #[track_caller]
    pub fn assert_quiet(&self) {
        let before = self.writes().len();
        std::thread::sleep(Duration::from_secs(2));
        assert_eq!(self.writes()[before..], [], "the controller is not quiet");
        assert!(self.running.is_alive(), "the controller is quiet because it has exited");
    }

    /// The name and reason of each finding of `check` in one namespace.
    pub fn findings_in(&self, namespace: &str) -> Vec<String> {
        let findings = controller(&self.cluster).check(&[]).into_iter();
        let findings = findings.filter(|it| it.namespace.as_deref() == Some(namespace));
        findings.map(|finding| format!("{} {}", finding.name, finding.reason)).collect()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        delete_sets(&self.cluster, &self.name);
    }
}

/// For a test that starts and stops the controller itself: a cluster with no sets, and a name for the test's own.
pub fn alone() -> (Cluster, String) {
    let cluster = Cluster::exclusive();
    controller(&cluster).install();
    cluster.send("DELETE", &cluster.object_of(&PolicySet::new("any").0).collection, None).unwrap();
    (cluster, unique("set"))
}

fn delete_sets(cluster: &Cluster, prefix: &str) {
    let names = cluster.names("outrigger.dev/v1alpha1", "NetworkPolicySet", "");
    let sets = names.iter().filter(|name| name.starts_with(prefix));
    cluster.send_all(sets.map(|name| ("DELETE", cluster.object_of(&PolicySet::new(name).0).path(), None)));
}
