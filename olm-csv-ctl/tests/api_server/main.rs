//! The real binary against a real API server.
#![cfg(test)]

mod backups;
mod causes;
mod permissions;
mod races;
mod reinstall;
mod states;

use std::process::Command;

use testkit::{
    Cluster, Launcher, Object, Request,
    fixtures::olm::{self, Scene, V1},
    tools,
};

/// Where the overlay keeps its backups.
const HOME: &str = "outrigger-olm-csv-ctl";

/// As the overlay runs it with the component `delete-csvs`, but with no grace period unless a test passes one.
fn controller(cluster: &Cluster) -> Launcher {
    bare_controller(cluster).env("OUTRIGGER_BACKUP_NAMESPACE", HOME)
}

fn bare_controller(cluster: &Cluster) -> Launcher {
    default_controller(cluster).components(&["delete-csvs"]).env("OUTRIGGER_REMEDY", "relink,delete")
}

fn default_controller(cluster: &Cluster) -> Launcher {
    cluster.controller(env!("CARGO_BIN_EXE_olm-csv-ctl")).env("OUTRIGGER_GRACE", "0s")
}

/// A scene in a namespace of its own on the shared cluster.
#[derive(Clone)]
struct Staged {
    cluster: Cluster,
    namespace: String,
    subscription: Object,
    csv: Object,
}

impl Staged {
    fn new(scene: impl FnOnce(&str) -> Scene) -> Self {
        Self::on(&Cluster::shared(), scene)
    }

    fn on(cluster: &Cluster, scene: impl FnOnce(&str) -> Scene) -> Self {
        olm::install_crds(cluster);
        let namespace = cluster.namespace("olm").name;
        scene(&namespace).create(cluster);
        let (subscription, csv) = (olm::subscription(cluster, &namespace, "foo"), olm::csv(cluster, &namespace, V1));
        Self { cluster: cluster.clone(), namespace, subscription, csv }
    }

    fn orphan(phase: &str) -> Self {
        Self::new(|namespace| Scene::orphan(namespace, phase))
    }

    fn broken() -> Self {
        Self::new(Scene::broken_orphan)
    }

    fn controller(&self) -> Launcher {
        controller(&self.cluster).env("OUTRIGGER_NAMESPACE", &self.namespace)
    }

    fn events(&self) -> Vec<String> {
        self.cluster.event_reasons(&self.subscription)
    }

    /// Runs commands as the cluster's admin would, and returns what they print.
    fn shell(&self, commands: &str) -> String {
        let path = format!("{}:{}", tools::repo(".tools/bin").display(), std::env::var("PATH").unwrap());
        let kubeconfig = self.cluster.kubeconfig();
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", commands]).env_clear().env("PATH", path).env("KUBECONFIG", kubeconfig);
        tools::stdout(shell.env("HOME", kubeconfig.parent().unwrap()), "").unwrap()
    }

    fn backups_in(&self, home: &str) -> Vec<String> {
        olm::backups(&self.cluster, home, &self.namespace)
    }
}

fn summary(writes: &[Request]) -> Vec<String> {
    writes.iter().map(|write| format!("{} {} {}", write.verb, write.resource, write.code)).collect()
}

#[test]
fn the_manual_has_every_flag_and_metric() {
    testkit::docs::assert_current(env!("CARGO_BIN_EXE_olm-csv-ctl"));
}
