//! The CRD, the roles and the presets that we ship, and the guards that we refuse.

use std::process::Command;

use testkit::{
    Cluster, Value,
    fixtures::finalizers::{finalizers, wait_for_phase, workload},
    json, tools, wait_eq,
};

use crate::{BINARY, Scene, wait_until_blocked};

fn printed(args: &[&str], input: &str) -> Result<Vec<Value>, String> {
    tools::stdout(Command::new(BINARY).env_clear().args(args), input).map(|text| tools::yaml(&text))
}

fn shipped(path: &str) -> String {
    std::fs::read_to_string(tools::repo(&format!("kustomize/{path}"))).unwrap()
}

#[test]
fn the_committed_crd_is_what_the_binary_prints() {
    assert_eq!(printed(&["crd"], "").unwrap(), tools::yaml(&shipped("base/finalizer-guard/crd.yaml")));
}

#[test]
fn each_preset_is_accepted_and_has_the_role_that_rbac_prints() {
    let scene = Scene::on(Cluster::shared());
    let (mut guards, mut roles) = (Vec::new(), Vec::new());
    for preset in ["cert-manager", "config-policy-controller", "flux", "flux-source-watcher", "keda"] {
        let folder = tools::repo(&format!("kustomize/presets/{preset}"));
        scene.cluster.kubectl(&["apply", "--dry-run=server", "-k", folder.to_str().unwrap()]);
        guards.push(shipped(&format!("presets/{preset}/guard.yaml")));
        roles.extend(tools::yaml(&shipped(&format!("presets/{preset}/role.yaml"))));
    }
    assert_eq!(printed(&["rbac", "-f", "-"], &guards.join("---\n")).unwrap(), roles);
}

#[test]
fn a_folder_gives_its_guards_and_one_without_any_is_refused() {
    let role_of = |folder| printed(&["rbac", "-f", tools::repo(folder).to_str().unwrap()], "");
    assert_eq!(role_of("kustomize/presets/keda").unwrap(), tools::yaml(&shipped("presets/keda/role.yaml")));
    assert!(role_of("kustomize/base/finalizer-guard").unwrap_err().contains("exit status: 2"));
}

#[test]
fn the_config_policy_preset_reproduces_the_original_fix() {
    let scene = Scene::served();
    let (cluster, api_version) = (&scene.cluster, "policy.open-cluster-management.io/v1");
    let crd = cluster.install_upstream_crd(api_version, "ConfigurationPolicy", true);
    let namespace = "open-cluster-management-agent-addon";
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}));
    let operator = cluster.create(workload("Deployment", namespace, "config-policy-controller", 1));
    let listed = ["policy.open-cluster-management.io/delete-related-objects"];
    let policy = |name| {
        cluster.create(json!({
            "apiVersion": api_version, "kind": "ConfigurationPolicy", "spec": {"remediationAction": "enforce", "object-templates": []},
            "metadata": {"namespace": namespace, "name": name, "finalizers": listed},
        }))
    };
    let (first, preset) = (policy("first"), tools::repo("kustomize/presets/config-policy-controller"));
    cluster.kubectl(&["apply", "-k", preset.to_str().unwrap()]);
    wait_eq(|| finalizers(&operator), ["guard.outrigger.dev/config-policy-controller"]);
    // An instance in hosted mode has the same name, and owns the policies in its own namespace.
    let hosted = cluster.create(workload("Deployment", &scene.namespace, "config-policy-controller", 0));
    operator.delete();
    operator.wait_until_gone();
    let guard = cluster.object("outrigger.dev/v1alpha1", "FinalizerGuard", "", &operator.name);
    wait_until_blocked(&guard, "OperatorMoved", &scene.namespace);
    assert_eq!(finalizers(&first), listed);
    hosted.delete();
    wait_for_phase(&guard, "Released");
    assert_eq!(finalizers(&first).len(), 0);

    cluster.create(workload("Deployment", namespace, "config-policy-controller", 1));
    wait_for_phase(&guard, "Guarding");
    first.patch(json!({"metadata": {"finalizers": listed}}));
    wait_eq(|| finalizers(&operator).len(), 1);
    operator.delete();
    operator.wait_until_gone();
    assert_eq!((first.exists(), finalizers(&first).len()), (true, 0));

    cluster.create(workload("Deployment", namespace, "config-policy-controller", 1));
    wait_for_phase(&guard, "Guarding");
    policy("second");
    crd.delete();
    crd.wait_until_gone();
    wait_eq(|| finalizers(&operator).len(), 0);
    cluster.kubectl(&["delete", "-k", preset.to_str().unwrap()]);
}

#[test]
fn the_api_server_and_the_file_reader_refuse_the_same_finalizers_and_names() {
    let scene = Scene::on(Cluster::shared());
    let accepts = |guard: &Value| {
        let path = "/apis/outrigger.dev/v1alpha1/finalizerguards?dryRun=All";
        [
            scene.cluster.send("POST", path, Some(guard)).is_ok(),
            printed(&["rbac", "-f", "-"], &guard.to_string()).is_ok(),
        ]
    };
    let refused = "* */* /* a* a.io/b* a.io/ orphan foregroundDeletion kubernetes kubernetes.io/* kubernetes.io/pvc-protection \
        batch.kubernetes.io/job-tracking service.kubernetes.io/* customresourcecleanup.apiextensions.k8s.io \
        dra.k8s.io/delete-protection resource.kubernetes.io/delete-protection scheduling.k8s.io/podgroup-protection \
        networking.k8s.io/service-cidr-finalizer networking.k8s.io/* guard.outrigger.dev/keda guard.outrigger.dev/*";
    let accepted = "finalizer.keda.sh ingress.k8s.aws/resources group.ingress.k8s.aws/* cluster.cluster.x-k8s.io \
        gateway-exists-finalizer.gateway.networking.k8s.io notkubernetes.io/x example.com/orphan";
    for (names, expected) in [(refused, false), (accepted, true)] {
        for name in names.split_whitespace() {
            let mut guard = scene.guard_manifest(json!({}));
            guard["spec"]["resources"][0]["finalizers"] = json!([name]);
            assert_eq!(accepts(&guard), [expected; 2], "{name}");
        }
    }
    for length in [63, 64] {
        let mut guard = scene.guard_manifest(json!({}));
        guard["metadata"]["name"] = json!("n".repeat(length));
        assert_eq!(accepts(&guard), [length == 63; 2], "{length}");
    }
}

#[test]
fn a_mistake_in_a_file_is_named() {
    let mistakes = [
        ("resource: scaledobjects", "resource: '*'", "spec.resources[0].resource"),
        ("resource: scaledobjects", "resource: ScaledObject", "lowercase plural"),
        ("group: keda.sh", "group: keda.sh/v1alpha1", "leave the version out"),
        ("resource: scaledjobs", "namespace: a, resource: scaledjobs", "unknown field `namespace`"),
        ("resource: scaledjobs", "namespaces: [], resource: scaledjobs", "spec.resources[1].namespaces: is empty"),
        ("kind: Deployment", "kind: DaemonSet", "spec.operators[0].kind"),
        ("namespace: keda", "namespace: ''", "spec.operators[0].namespace"),
        ("spec:", "spec:\n  gracePeriod: soon", "spec.gracePeriod"),
        ("spec:", "spec:\n  gracePeriod: 1M", "write 1m for minutes, or 30d for months"),
        ("spec:", "spec:\n  release: Terminating\n  <<: {release: All}", "move << to the top"),
    ];
    for (right, wrong, named) in mistakes {
        let error =
            printed(&["rbac", "-f", "-"], &shipped("presets/keda/guard.yaml").replacen(right, wrong, 1)).unwrap_err();
        assert!(error.contains("exit status: 2") && error.contains(named), "{error}");
    }
}

#[test]
fn the_docs_have_every_flag_and_metric() {
    testkit::docs::assert_current(BINARY);
}
