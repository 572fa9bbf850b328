//! Each controller's fault, staged in a namespace of its own for a controller that runs in a pod.

use std::{path::Path, process::Command};

use crate::{
    Cluster, Object,
    fixtures::{
        compliance::{self, check_count},
        finalizers::{Operator, wait_for_phase},
        jobs::{Job, KEEP_FOR},
        network_policies::{self, PolicySet, deny_all},
        olm::{self, Scene, V1},
    },
    json, tools, wait_eq, wait_until,
};

pub(super) struct Faults<'a> {
    pub cluster: &'a Cluster,
    pub binaries: &'a Path,
    /// One of ours, for Jobs to run.
    pub any_image: String,
}

impl Faults<'_> {
    /// Stages the fault, waits for its repair, and returns the object that was repaired.
    pub fn see_repaired(&self, controller: &str) -> Object {
        let (cluster, home) = (self.cluster, self.cluster.namespace("e2e"));
        let namespace = &*home.name;
        match controller {
            "job-ttl-ctl" => {
                let job = |name| {
                    let mut job = Job::new(namespace, name).annotation(KEEP_FOR, "0s");
                    job.0["spec"]["template"]["spec"]["containers"] =
                        json!([{"name": "work", "image": self.any_image, "args": ["--version"]}]);
                    job
                };
                let unlabelled = job("unlabelled").create(cluster);
                wait_until("a Job to finish", || unlabelled.field("/status/completionTime").is_string());
                let job = job("labelled").label("outrigger.dev/cleanup", "true").create(cluster);
                job.wait_until_gone();
                assert!(unlabelled.exists(), "the overlay deleted a Job that did not opt in");
                job
            }
            "netpol-ctl" => {
                network_policies::move_to_tier(&home, namespace);
                network_policies::wait_until_ready(
                    &PolicySet::new(namespace).policy("deny-all", deny_all()).apply(cluster),
                );
                let policy = network_policies::policy(cluster, namespace, "deny-all");
                policy.patch(json!({"spec": {"ingress": [{}]}}));
                wait_eq(|| policy.field("/spec"), deny_all());
                policy
            }
            "olm-csv-ctl" => {
                Scene::orphan(namespace, "Succeeded").create(cluster);
                let subscription = olm::subscription(cluster, namespace, "foo");
                wait_eq(|| subscription.field("/status/installedCSV"), V1);
                subscription
            }
            "scan-status-ctl" => {
                compliance::create_all(cluster, compliance::results(namespace, "cis", 3));
                let scan = compliance::scan(namespace, "cis").counted(1).create(cluster);
                wait_eq(|| check_count(&scan), "3");
                scan
            }
            _ => {
                let (operator, _) = self.guarded_operator(namespace, false);
                let widget = operator.stuck_widget("stuck");
                operator.uninstall();
                widget.wait_until_gone();
                widget
            }
        }
    }

    /// An operator at zero replicas, and its armed guard, with the role that `rbac` prints.
    pub fn guarded_operator(&self, namespace: &str, hold: bool) -> (Operator, Object) {
        let operator = Operator::new(self.cluster, namespace);
        self.cluster.create(operator.deployment(0));
        let manifest = operator.guard_manifest(json!({"hold": hold}));
        let mut rbac = Command::new(self.binaries.join("finalizer-guard"));
        self.cluster.apply(&tools::stdout(rbac.args(["rbac", "-f", "-"]), &manifest.to_string()).expect("a role"));
        let guard = self.cluster.create(manifest);
        wait_for_phase(&guard, "Guarding");
        (operator, guard)
    }

    /// Faults that only a person can fix, so that the metrics about them exist.
    pub fn stage_lasting_faults(&self) {
        let (cluster, namespace) = (self.cluster, self.cluster.namespace("e2e").name);
        Scene::hand_installed(&namespace, "Succeeded").create(cluster);
        let stalled = compliance::scan(&namespace, "stalled").in_phase("RUNNING").create(cluster);
        // A real scheduler and kubelet would overwrite its status.
        let pod = compliance::scanner("openshift-compliance", "stalled", None).spec("schedulerName", "nobody");
        pod.evicted(3600).create(cluster);
        let suite = compliance::suite(&namespace, "orphaned", "NOT-AVAILABLE", &[]).status("phase", "RUNNING");
        let mut entry = compliance::entry("removed", "RUNNING", "NOT-AVAILABLE");
        entry["startTimestamp"] = compliance::STARTED.into();
        suite.with_leftover(entry).create(cluster);
        compliance::scan(&namespace, "failed").status("result", "ERROR").create(cluster);
        compliance::install_setup_crds(cluster);
        compliance::bundle("openshift-compliance", "invalid", "INVALID").create(cluster);
        for object in [stalled, olm::subscription(cluster, &namespace, "foo")] {
            wait_until(&format!("a Warning on {object:?}"), || {
                cluster.events(&object).iter().any(|event| event.warning)
            });
        }
    }
}
