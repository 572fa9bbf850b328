//! Helm installs, upgrades and uninstalls the chart on the real API server.

use testkit::{CONTROLLERS, Cluster, json, tools};

#[test]
fn a_release_upgrades_its_crds_and_leaves_them_and_the_namespace_when_it_is_uninstalled() {
    let cluster = Cluster::fresh();
    let namespace = cluster.namespace("chart");
    let namespace_before = namespace.field("/metadata/resourceVersion");
    let helm = |args: &[&str], values| {
        let connection = ["--namespace", &namespace.name, "--kubeconfig", cluster.kubeconfig().to_str().unwrap()];
        tools::helm(&[args, &connection].concat(), values).unwrap()
    };
    let deployments = || cluster.names("apps/v1", "Deployment", &namespace.name);
    let crd =
        cluster.object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "networkpolicysets.outrigger.dev");

    // An earlier chart, whose CRD differs in its short name.
    let earlier = tempfile::tempdir().unwrap();
    let copy = r#"cp -R "$0"/. . && sed -i.old 's/- netpolset$/- earlier/' kustomize/base/netpol-ctl/crd.yaml"#;
    let mut shell = std::process::Command::new("sh");
    tools::stdout(shell.current_dir(&earlier).args(["-c", copy]).arg(tools::repo("charts/outrigger")), "").unwrap();
    let on = json!({"enabled": true});
    let some = json!({"netpolCtl": on, "jobTtlCtl": on});
    helm(&["install", "outrigger", earlier.path().to_str().unwrap()], Some(&some));
    assert_eq!(deployments(), ["job-ttl-ctl", "netpol-ctl"]);
    assert_eq!(crd.field("/spec/names/shortNames"), json!(["earlier"]));
    cluster.kubectl(&["wait", "--for=condition=Established", "crd", &crd.name]);
    let set = cluster.create(json!({
        "apiVersion": "outrigger.dev/v1alpha1", "kind": "NetworkPolicySet", "metadata": {"name": "chart"},
        "spec": {"namespaceSelector": {"matchLabels": {"team": "none"}}, "policies": []},
    }));

    let all = json!({"netpolCtl": on, "jobTtlCtl": on, "olmCsvCtl": on, "scanStatusCtl": on, "finalizerGuard": on});
    helm(&["upgrade", "outrigger", "charts/outrigger"], Some(&all));
    assert_eq!(deployments().len(), CONTROLLERS.len());
    assert_eq!(crd.field("/spec/names/shortNames"), json!(["netpolset"]));
    let account = format!("--as=system:serviceaccount:{}:job-ttl-ctl", namespace.name);
    testkit::wait_until("job-ttl-ctl's permissions", || {
        cluster.try_kubectl(&["auth", "can-i", "delete", "jobs", "--all-namespaces", &account], "").is_ok()
    });

    helm(&["uninstall", "outrigger"], None);
    assert_eq!(deployments(), [""; 0]);
    let roles = cluster.names("rbac.authorization.k8s.io/v1", "ClusterRole", "");
    assert!(!roles.iter().any(|role| role == "outrigger-job-ttl-ctl"));
    assert!(set.exists() && crd.field("/metadata/deletionTimestamp").is_null());
    assert_eq!(namespace.field("/metadata/resourceVersion"), namespace_before);
}

#[test]
fn a_release_that_adopted_a_kustomization_can_change_it_and_move_to_another_namespace() {
    let cluster = Cluster::fresh();
    let (first, second) = (cluster.namespace("adopted"), cluster.namespace("moved"));
    let helm = |namespace: &str, args: &[&str], dry_run: bool| {
        let connection = ["--namespace", namespace, "--kubeconfig", cluster.kubeconfig().to_str().unwrap()];
        let image = json!({"tag": if dry_run { "" } else { "next" }});
        let values = json!({"netpolCtl": {"enabled": true, "dryRun": dry_run, "image": image}});
        tools::helm(&[args, &connection].concat(), Some(&values).filter(|_| args[0] != "uninstall"))
    };
    let install = ["install", "outrigger", "charts/outrigger"];
    let adopt = [&install[..], &["--take-ownership", "--server-side=false"]].concat();
    let upgrade = ["upgrade", "outrigger", "charts/outrigger"];
    let deployment = cluster.object("apps/v1", "Deployment", &first.name, "netpol-ctl");
    let container = || deployment.field("/spec/template/spec/containers/0").to_string();

    let kustomization = tools::kustomization("base/netpol-ctl", &first.name, &["dry-run"]);
    cluster.kubectl(&["apply", "-k", kustomization.path().to_str().unwrap()]);
    helm(&first.name, &adopt, true).unwrap();
    assert!(container().contains("OUTRIGGER_DRY_RUN"));
    helm(&first.name, &upgrade, false).unwrap();
    assert!(container().contains("netpol-ctl:next") && !container().contains("OUTRIGGER_DRY_RUN"), "{}", container());

    helm(&first.name, &["uninstall", "outrigger"], false).unwrap();
    let error = helm(&second.name, &install, true).unwrap_err();
    assert!(error.contains("invalid ownership metadata"), "{error}");
    helm(&second.name, &adopt, true).unwrap();
    helm(&second.name, &upgrade, false).unwrap();
    assert_eq!(cluster.names("apps/v1", "Deployment", &second.name), ["netpol-ctl"]);
}
