//! Installs overlays as a user would: through a kustomization that names the registry and the tag.

use std::{path::Path, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{CONTROLLERS, Cluster, DEPLOYABLE, Metrics, overlay_namespace, tools, wait_for};

#[derive(Clone)]
pub(super) struct Installer {
    pub cluster: Cluster,
    pub registry: String,
    pub tag: String,
}

/// `load` is a shell command that takes the path of an archive.
pub(super) fn load_images(load: &str, folder: &Path, programs: &[&str]) {
    for program in programs {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{load} \"$1\""), "load"]).arg(folder.join(format!("{program}.tar")));
        tools::stdout(&mut command, "").unwrap_or_else(|error| panic!("{error}"));
    }
}

impl Installer {
    /// `overlay` is a controller, or `all`. Returns when the new pods lead.
    pub fn apply(&self, overlay: &str, components: &[&str]) {
        self.kubectl_k(&["apply", "--server-side"], &self.kustomization(overlay, components));
        for controller in if overlay == "all" { CONTROLLERS.to_vec() } else { vec![overlay] } {
            self.cluster.kubectl(&[
                "rollout",
                "status",
                "--timeout=120s",
                "-n",
                &overlay_namespace(controller),
                "deployment",
                controller,
            ]);
            self.leader(controller);
        }
    }

    pub fn delete(&self, overlay: &str, components: &[&str]) {
        self.kubectl_k(&["delete", "--timeout=120s"], &self.kustomization(overlay, components));
    }

    /// The pod that holds the lease, once it is one with our tag that is not on its way out. `serve` has one pod, and no lease.
    pub fn leader(&self, controller: &str) -> String {
        let namespace = overlay_namespace(controller);
        if controller == "outrigger" {
            return self.cluster.names("v1", "Pod", &namespace).remove(0);
        }
        wait_for(&format!("a leader of {controller}"), || {
            let holder = self
                .cluster
                .object("coordination.k8s.io/v1", "Lease", &namespace, controller)
                .field("/spec/holderIdentity");
            let (name, _) = holder.as_str()?.split_once('_')?;
            let pod = self.cluster.object("v1", "Pod", &namespace, name).get()?;
            let current =
                pod["spec"]["containers"][0]["image"] == format!("{}/{controller}:{}", self.registry, self.tag);
            (current && pod["metadata"]["deletionTimestamp"].is_null()).then(|| name.to_owned())
        })
    }

    /// The leader's.
    pub fn metrics(&self, controller: &str) -> Metrics {
        let path = format!(
            "/api/v1/namespaces/{}/pods/{}:8080/proxy/metrics",
            overlay_namespace(controller),
            self.leader(controller)
        );
        Metrics(self.cluster.kubectl(&["get", "--raw", &path]))
    }

    fn kubectl_k(&self, args: &[&str], folder: &TempDir) {
        self.cluster.kubectl(&[args, &["-k", folder.path().to_str().expect("a plain path")]].concat());
    }

    fn kustomization(&self, overlay: &str, components: &[&str]) -> TempDir {
        let folder = tools::kustomization(
            &format!("overlays/{overlay}"),
            &if overlay == "all" { String::new() } else { overlay_namespace(overlay) },
            components,
        );
        let file = folder.path().join("kustomization.yaml");
        let mut content: Value = serde_json::from_slice(&std::fs::read(&file).expect("just written")).expect("JSON");
        let image = |name| json!({"name": format!("localhost/outrigger/{name}"), "newName": format!("{}/{name}", self.registry), "newTag": self.tag});
        content["images"] = json!(DEPLOYABLE.map(image));
        let patch = |target: Value, name: &str, value: &str| {
            let pod =
                json!({"spec": {"containers": [{"name": "controller", "env": [{"name": name, "value": value}]}]}});
            let patch = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "any"}, "spec": {"template": pod}});
            json!({"target": target, "patch": patch.to_string()})
        };
        let named = |name| json!({"kind": "Deployment", "name": name});
        content["patches"] = json!([
            patch(named("olm-csv-ctl"), "OUTRIGGER_GRACE", "2s"),
            patch(named("scan-status-ctl"), "OUTRIGGER_SETTLE", "2s"),
            // Some clusters name their API server, and a static binary must still resolve that.
            patch(json!({"kind": "Deployment"}), "KUBERNETES_SERVICE_HOST", "kubernetes.default.svc"),
        ]);
        std::fs::write(file, content.to_string()).expect("the folder is writable");
        folder
    }
}
