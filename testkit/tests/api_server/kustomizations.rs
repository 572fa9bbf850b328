//! The real API server takes every kustomization.

use std::{collections::BTreeSet, path::Path};

use testkit::{
    CONTROLLERS, Cluster, json,
    tools::{self, kustomizations_in, of_kind},
};

const FOR_ALL: [&str; 4] = ["dry-run", "high-availability", "monitoring", "network-policy"];

fn own_components(controller: &str) -> &'static [&'static str] {
    match controller {
        "job-ttl-ctl" => &["all-jobs", "finished-pods", "stalled-jobs"],
        "olm-csv-ctl" => &["delete-csvs"],
        "scan-status-ctl" => &["failed-pods"],
        "finalizer-guard" => &["hold"],
        _ => &[],
    }
}

/// As `kubectl ARGS -k FOLDER`, but with the pinned kustomize, which an old kubectl does not have.
fn kubectl(cluster: &Cluster, args: &[&str], folder: &Path) {
    let mut objects = tools::render(folder);
    if tools::minor_version() < 26 {
        for budget in objects.iter_mut().filter(|object| object["kind"] == "PodDisruptionBudget") {
            budget["spec"].as_object_mut().unwrap().remove("unhealthyPodEvictionPolicy");
        }
    }
    let documents: Vec<_> = objects.iter().map(ToString::to_string).collect();
    cluster.try_kubectl(&[args, &["-f", "-"]].concat(), &documents.join("\n")).unwrap();
}

/// Pod Security answers a Deployment with a warning, so warnings are errors here.
fn apply_twice(cluster: &Cluster, folder: &Path) {
    let args = ["apply", "--server-side", "--warnings-as-errors"];
    kubectl(cluster, &args, folder);
    for role in of_kind(&tools::render(folder), "ClusterRole").filter(|role| role["aggregationRule"].is_object()) {
        assert!(
            role.get("rules").is_none(),
            "the aggregation controller owns the rules of {}",
            role["metadata"]["name"]
        );
    }
    kubectl(cluster, &args, folder);
}

fn with_prometheus_operator() -> Cluster {
    let cluster = Cluster::fresh();
    for kind in ["ServiceMonitor", "PrometheusRule"] {
        cluster.install_crd(cluster.minimal_crd("monitoring.coreos.com/v1", kind, false));
    }
    cluster
}

#[test]
fn every_overlay_preset_and_example_applies_twice() {
    let cluster = with_prometheus_operator();
    for namespace in ["batch", "job-cleanup", "operators", "openshift-compliance", "platform"] {
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        cluster.create(
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}),
        );
    }
    // The operator that the sidecar joins is not ours, and need not be restricted.
    cluster.kubectl(&["create", "namespace", "scanner"]);
    for folder in ["overlays", "presets", "examples"].into_iter().flat_map(kustomizations_in) {
        apply_twice(&cluster, &folder);
    }
}

#[test]
fn every_component_applies_to_its_controllers() {
    let cluster = with_prometheus_operator();
    let mut covered = BTreeSet::from(["single-namespace"]);
    for controller in CONTROLLERS {
        let components = [&FOR_ALL, own_components(controller)].concat();
        let folder = tools::kustomization(&format!("overlays/{controller}"), &format!("own-{controller}"), &components);
        apply_twice(&cluster, folder.path());
        let rendered = json!(tools::render(folder.path())).to_string();
        assert!(
            !rendered.contains("CONTROLLER") && !rendered.contains(&format!(r#""namespace":"outrigger-{controller}""#))
        );

        let deployment = cluster.object("apps/v1", "Deployment", &format!("own-{controller}"), controller);
        assert_eq!(deployment.field("/spec/replicas"), 2);
        assert!(deployment.field("/spec/template/spec/containers/0/env").to_string().contains("OUTRIGGER_DRY_RUN"));
        covered.extend(components);
    }
    let components = std::fs::read_dir(tools::repo("kustomize/components")).unwrap();
    let components: BTreeSet<_> = components.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(components, covered.into_iter().map(str::to_owned).collect());
}

#[test]
fn an_example_leaves_an_existing_namespace_as_it_was_also_when_it_is_uninstalled() {
    let cluster = with_prometheus_operator();
    for (example, namespace) in [("own-overlay", "job-cleanup"), ("shared-namespace", "platform")] {
        let labels = json!({"pod-security.kubernetes.io/enforce": "privileged"});
        let existing = cluster.create(
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}),
        );
        let before = existing.field("/metadata/resourceVersion");
        let folder = tools::repo(&format!("kustomize/examples/{example}"));
        let deployment = cluster.object("apps/v1", "Deployment", namespace, "job-ttl-ctl");

        kubectl(&cluster, &["apply", "--server-side"], &folder);
        assert!(deployment.exists());
        kubectl(&cluster, &["delete"], &folder);
        assert!(!deployment.exists());
        assert_eq!(existing.field("/metadata/resourceVersion"), before);
    }
}

#[test]
fn a_dry_run_in_another_namespace_leaves_the_roles_of_the_copy_that_is_at_work() {
    let cluster = Cluster::fresh();
    for controller in CONTROLLERS {
        let [live, trial] = [("live", &[][..]), ("trial", &["dry-run"])].map(|(name, components)| {
            let name = cluster.namespace(name).name;
            (tools::kustomization(&format!("base/{controller}"), &name, components), name)
        });
        for (folder, _) in [&live, &trial] {
            kubectl(&cluster, &["apply"], folder.path());
        }
        for (folder, namespace) in [&live, &trial] {
            let objects = tools::render(folder.path());
            let roles: Vec<_> = of_kind(&objects, "ClusterRole").map(|role| &role["metadata"]["name"]).collect();
            let bindings: Vec<_> = of_kind(&objects, "ClusterRoleBinding").collect();
            assert!(!bindings.is_empty());
            for binding in bindings {
                let name = binding["metadata"]["name"].as_str().unwrap();
                let stored = cluster.object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", name);
                assert_eq!(stored.field("/subjects/0/namespace"), **namespace, "{name}");
                assert!(roles.contains(&&stored.field("/roleRef/name")), "{name}");
            }
        }
    }
}
