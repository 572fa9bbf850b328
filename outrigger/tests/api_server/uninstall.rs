//! `outrigger uninstall`, with the real Helm and an operator that records its cleanups.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use tempfile::TempDir;
use testkit::{
    Cluster, Finished, Launcher, Value, Verdict,
    fixtures::{
        deletions::webhook,
        finalizers::{FOREIGN, finalizers, set_finalizers},
        olm::{self, Scene, V1},
        widgets::{Kubelet, NAME, Widgets},
    },
    json, tools, wait_eq, wait_until,
};

use crate::{as_admin, run_line};

/// Other tests leave APIServices and webhooks that don't respond.
static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let cluster = Cluster::fresh();
    olm::install_crds(&cluster);
    cluster
});

struct Test {
    widgets: Widgets,
    backups: TempDir,
    _kubelet: Kubelet,
}

impl Test {
    fn new(install: impl FnOnce(&Widgets)) -> Self {
        let widgets = Widgets::new(&CLUSTER);
        install(&widgets);
        Self { _kubelet: widgets.run(tools::built(NAME)), widgets, backups: tempfile::tempdir().unwrap() }
    }

    /// The chart has a Widget `own`.
    fn with_helm() -> Self {
        let test = Self::new(|widgets| widgets.install_chart(&[widgets.manifest("own")]));
        test.widgets.reconciled("own");
        test
    }

    fn with_manifests() -> Self {
        Self::new(|widgets| {
            CLUSTER.install_crd(widgets.crd());
            CLUSTER.create_all(widgets.manifests());
        })
    }

    fn outrigger() -> Launcher {
        as_admin(&CLUSTER).env("PATH", &tools::path()).env("HOME", tools::repo(".tools/home").to_str().unwrap())
    }

    fn run(&self, outrigger: &Launcher, target: &str, flags: &[&str]) -> Finished {
        let common =
            ["uninstall", target, "-n", &self.widgets.namespace, "--backup-dir", self.backups.path().to_str().unwrap()];
        outrigger.output(&[&common[..], flags].concat())
    }

    fn uninstall(&self, flags: &[&str]) -> Finished {
        self.run(&Self::outrigger(), "deploy/widget-operator", flags)
    }

    #[track_caller]
    fn assert_refused(&self, objects: &str, words: &str) -> String {
        let finished = self.uninstall(&["--objects", objects, "--yes"]);
        assert!(
            finished.code == 1
                && finished.stdout.contains(words)
                && finished.stdout.ends_with("Nothing was changed.\n")
        );
        assert_eq!(finished.writes(), []);
        finished.stdout.clone()
    }

    fn backed_up(&self) -> Vec<String> {
        let files = tools::files_in(self.backups.path())
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "json"));
        let objects = files.map(|file| serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap());
        objects
            .inspect(|it| assert_ne!(it["kind"], "PartialObjectMetadata"))
            .map(|it| format!("{}/{}", it["kind"].as_str().unwrap(), it["metadata"]["name"].as_str().unwrap()))
            .collect()
    }
}

/// Pastes the first command that starts with `program`, with the lines that `&&` joins to it.
fn run_printed(text: &str, program: &str) {
    let lines: Vec<_> = text.lines().skip_while(|line| !line.trim().starts_with(program)).collect();
    let chain = lines.split_inclusive(|line| !line.ends_with("&&")).next().unwrap();
    run_line(&CLUSTER, &chain.join("\n").into());
}

#[test]
fn plain_helm_uninstall_leaves_an_object_terminating() {
    let test = Test::with_helm();
    CLUSTER.helm(&["uninstall", "widgets", "-n", &test.widgets.namespace]);
    wait_until("the operator to stop", || CLUSTER.names("v1", "Pod", &test.widgets.namespace).is_empty());
    let own = test.widgets.reconciled("own");
    assert!(own.field("/metadata/deletionTimestamp").is_string() && finalizers(&own) == [test.widgets.finalizer()]);
}

#[test]
fn delete_runs_every_cleanup_before_helm_removes_the_operator() {
    let test @ Test { widgets, .. } = &Test::with_helm();
    let parent = widgets.widget("parent");
    let mut child = widgets.manifest("child");
    child["metadata"]["ownerReferences"] = json!([parent.as_owner()]);
    CLUSTER.create(child);
    widgets.reconciled("child");
    let metadata = json!({"namespace": widgets.tenant, "name": "mine", "finalizers": [widgets.finalizer()]});
    let service = CLUSTER.create(
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}}),
    );

    assert!(test.uninstall(&[]).stdout.contains("--objects keep") && test.uninstall(&[]).code == 2);
    let looks = [test.uninstall(&["--objects=delete"]), test.uninstall(&["--objects=delete", "--dry-run"])];
    assert_eq!(looks.each_ref().map(|it| it.code), [2, 1]);
    assert!(
        looks.iter().flat_map(Finished::writes).all(|write| write.query.contains("dryRun"))
            && test.backed_up().is_empty()
    );

    let finished = test.uninstall(&["--objects=delete", "--delete-crds", "--yes"]);
    assert_eq!(finished.code, 0);
    let cleaned: Vec<_> = widgets.maps().into_iter().filter(|name| name.ends_with("-cleaned")).collect();
    assert_eq!(cleaned, ["child-cleaned", "own-cleaned", "parent-cleaned"]);
    let deletes: Vec<_> = finished
        .writes()
        .into_iter()
        .filter(|it| !it.query.contains("dryRun") && it.succeeded())
        .map(|it| it.name)
        .collect();
    assert!(
        deletes.iter().position(|it| it == "parent") < deletes.iter().position(|it| it == "child").or(Some(usize::MAX))
    );
    assert!(!widgets.deployment().exists() && !CLUSTER.object_of(&widgets.crd()).exists());
    assert_eq!(CLUSTER.names("v1", "Secret", &widgets.namespace), [""; 0]);
    let saved = test.backed_up();
    assert!(
        ["Widget/child", "ConfigMap/parent-data", "Deployment/widget-operator"]
            .iter()
            .all(|it| saved.contains(&(*it).to_owned()))
    );

    assert_eq!((service.field("/metadata/deletionTimestamp"), finalizers(&service).len()), (Value::Null, 1));
    run_printed(&finished.stdout, "kubectl patch");
    assert_eq!(finalizers(&service), [""; 0]);
    assert_eq!(test.uninstall(&["--objects=delete"]).code, 0);
}

#[test]
fn keep_runs_no_cleanup_and_leaves_nothing_that_would_hang() {
    let test @ Test { widgets, .. } = &Test::with_helm();
    let blue = widgets.widget("blue");
    set_finalizers(&blue, &[FOREIGN, &widgets.finalizer()]);
    // The operator has registered a webhook by itself.
    let spec = json!({"selector": {"app": NAME}, "ports": [{"port": 443}]});
    CLUSTER.create(json!({"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": widgets.namespace, "name": "webhook"}, "spec": spec}));
    let webhook = CLUSTER.create(webhook(&widgets.namespace, &widgets.group, "UPDATE"));

    let finished = test.uninstall(&["--objects=keep", "--delete-crds", "--yes"]);
    assert!(finished.code == 0 && finished.stdout.contains("The installer deletes widget/own"));
    assert_eq!(
        (widgets.maps(), finalizers(&blue)),
        (vec!["blue-data".to_owned(), "own-data".to_owned()], vec![FOREIGN.to_owned()])
    );
    assert_eq!(
        CLUSTER.object("v1", "ConfigMap", &widgets.tenant, "own-data").field("/metadata/ownerReferences"),
        Value::Null
    );
    assert!(!webhook.exists() && !CLUSTER.object_of(&widgets.manifest("own")).exists());
}

#[test]
fn keep_spares_what_a_terminating_object_owns_and_an_object_that_the_operator_owns() {
    let test @ Test { widgets, .. } = &Test::new(|widgets| widgets.install_chart(&[]));
    let [stuck, owned] = ["stuck", "owned"].map(|name| widgets.widget(name));
    stuck.patch(json!({"metadata": {"labels": {"busy": "yes"}}}));
    stuck.delete();
    owned.patch(json!({"metadata": {"ownerReferences": [CLUSTER.object_of(&widgets.manifests()[1]).as_owner()]}}));
    assert_eq!(test.uninstall(&["--objects=keep", "--yes"]).code, 0);
    let data = CLUSTER.object("v1", "ConfigMap", &widgets.tenant, "stuck-data");
    assert_eq!((stuck.exists(), owned.exists(), data.exists()), (false, true, true));
    assert_eq!([owned, data].map(|it| it.field("/metadata/ownerReferences")), [Value::Null, Value::Null]);
}

#[test]
fn it_does_not_succeed_while_a_dependent_is_terminating_or_before_helm_has_finished() {
    let test @ Test { widgets, .. } = &Test::new(|widgets| widgets.install_chart(&[]));
    let metadata = json!({"namespace": widgets.namespace, "name": "held", "finalizers": [FOREIGN], "ownerReferences": [widgets.deployment().as_owner()]});
    let held = CLUSTER.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    let mut record = CLUSTER.object("v1", "Secret", &widgets.namespace, "sh.helm.release.v1.widgets.v1").get().unwrap();
    let stopped = test.uninstall(&["--objects=delete", "--yes", "--timeout=15s"]);
    assert!(stopped.code == 1 && stopped.stdout.contains("with configmap/held"));
    set_finalizers(&held, &[]);

    record["metadata"]["resourceVersion"].take();
    record["metadata"]["labels"]["status"] = "uninstalling".into();
    let record = CLUSTER.create(record);
    assert_eq!((test.uninstall(&["--objects=delete", "--yes"]).code, record.exists()), (0, false));
}

#[test]
fn a_timeout_leaves_the_operator_running_and_the_next_run_continues() {
    let test @ Test { widgets, .. } = &Test::with_helm();
    let busy = widgets.widget("slow");
    busy.patch(json!({"metadata": {"labels": {"busy": "yes"}}}));
    let stopped = test.uninstall(&["--objects=delete", "--yes", "--timeout=8s"]);
    assert!(
        stopped.code == 1 && stopped.stdout.contains("whose controller is running") && widgets.deployment().exists()
    );
    busy.patch(json!({"metadata": {"labels": null}}));
    assert_eq!(test.uninstall(&["--objects=delete", "--yes"]).code, 0);
    assert!(widgets.maps().contains(&"slow-cleaned".to_owned()) && CLUSTER.object_of(&widgets.crd()).exists());
}

#[test]
fn keep_ends_the_same_when_each_patch_fails_once() {
    let test @ Test { widgets, .. } = &Test::with_helm();
    let (blue, proxy, writes) = (widgets.widget("blue"), CLUSTER.proxy(), Arc::new(AtomicUsize::new(0)));
    let counted = writes.clone();
    proxy.intercept(move |request| {
        let is_ours = request.verb == "patch" && ["widgets", "configmaps"].contains(&&*request.resource);
        if is_ours && counted.fetch_add(1, Ordering::Relaxed) % 2 == 0 { Verdict::Fail(422) } else { Verdict::Pass }
    });
    // Helm sends no token to the proxy, which has no TLS.
    let (folder, kubeconfig) = (tempfile::tempdir().unwrap(), CLUSTER.kubeconfig().display());
    let script = format!("#!/bin/sh\nexec '{}/helm' \"$@\" --kubeconfig '{kubeconfig}'", tools::path());
    fs::write(folder.path().join("helm"), script).unwrap();
    fs::set_permissions(folder.path().join("helm"), fs::Permissions::from_mode(0o700)).unwrap();
    let outrigger = Test::outrigger().via(&proxy).env("PATH", folder.path().to_str().unwrap());
    let runs = [(); 4].map(|()| test.run(&outrigger, "deploy/widget-operator", &["--objects=keep", "--yes"]));
    assert_eq!(runs.each_ref().map(|run| run.code), [1, 1, 1, 0]);
    assert_eq!((widgets.maps(), finalizers(&blue)), (vec!["blue-data".to_owned(), "own-data".to_owned()], vec![]));
    assert_eq!(CLUSTER.names("v1", "Secret", &widgets.namespace), [""; 0]);
}

#[test]
fn without_an_installer_to_run_it_prints_the_command_and_continues_afterwards() {
    for (test, program) in [(Test::with_manifests(), "kubectl delete"), (Test::with_helm(), "helm uninstall")] {
        let blue = test.widgets.widget("blue");
        let run = || {
            test.run(
                &as_admin(&CLUSTER).env("PATH", "/nowhere"),
                "deploy/widget-operator",
                &["--objects=keep", "--yes"],
            )
        };
        let first = run();
        assert_eq!((first.code, finalizers(&blue).len()), (1, 1));
        run_printed(&first.stdout, program);
        assert_eq!((run().code, finalizers(&blue)), (0, vec![]));
        assert!(!test.widgets.manifests().iter().any(|part| CLUSTER.object_of(part).exists()));
    }
}

#[test]
fn nothing_is_deleted_while_the_operators_own_webhook_would_refuse_its_cleanup() {
    for operation in ["UPDATE", "DELETE"] {
        let test @ Test { widgets, .. } = &Test::with_manifests();
        let blue = widgets.widget("blue");
        let spec = json!({"selector": {"app": NAME}, "ports": [{"port": 443}]});
        CLUSTER.create(json!({"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": widgets.namespace, "name": "webhook"}, "spec": spec}));
        let webhook = CLUSTER.create(webhook(&widgets.namespace, &widgets.group, operation));
        let refusal = test.assert_refused("delete", "webhook does not respond");
        assert!(refusal.contains("widget/blue") && refusal.contains("outrigger why service/webhook"), "{refusal}");
        webhook.delete();
        wait_until("the preview", || {
            test.uninstall(&["--objects=delete", "--dry-run"]).stdout.contains("Nothing hangs")
        });
        assert!(blue.exists());
    }
}

#[test]
fn olm_loses_its_subscription_and_then_its_csv_even_if_the_link_is_lost() {
    let test @ Test { widgets, .. } = &Test::new(|widgets| {
        CLUSTER.install_crd(widgets.crd());
        let owned =
            json!({"owned": [{"name": format!("widgets.{}", widgets.group), "kind": "Widget", "version": "v1"}]});
        Scene::orphan(&widgets.namespace, "Succeeded")
            .healthy_neighbour()
            .set(V1, &["spec", "customresourcedefinitions"], owned)
            .create(&CLUSTER);
        let mut manifests = widgets.manifests();
        manifests[3]["metadata"]["ownerReferences"] = json!([olm::csv(&CLUSTER, &widgets.namespace, V1).as_owner()]);
        CLUSTER.create_all(manifests);
    });
    widgets.widget("blue");
    let csv = olm::csv(&CLUSTER, &widgets.namespace, V1);
    let opt_out = |value: Value| {
        csv.patch(json!({"metadata": {"annotations": {"console.openshift.io/disable-operand-delete": value}}}))
    };
    opt_out("true".into());
    test.assert_refused("delete", "disable-operand-delete");
    opt_out(Value::Null);

    CLUSTER.install_crd(CLUSTER.minimal_crd("policy.open-cluster-management.io/v1beta1", "OperatorPolicy", false));
    let policy = CLUSTER.create(json!({
        "apiVersion": "policy.open-cluster-management.io/v1beta1", "kind": "OperatorPolicy", "metadata": {"namespace": widgets.tenant, "name": "foo"},
        "spec": {"remediationAction": "enforce", "complianceType": "musthave", "subscription": {"name": "foo", "namespace": widgets.namespace}},
    }));
    test.assert_refused("keep", "operatorpolicy/foo");
    policy.patch(json!({"spec": {"remediationAction": "inform"}}));

    let finished = test.run(&Test::outrigger(), "subscription/foo", &["--objects=delete", "--yes"]);
    let deletes =
        finished.writes().into_iter().filter(|it| !it.query.contains("dryRun") && it.succeeded()).map(|it| it.name);
    assert_eq!((finished.code, deletes.collect::<Vec<_>>()), (0, ["blue", "foo", V1].map(str::to_owned).into()));
    assert_eq!(CLUSTER.names(olm::API_VERSION, "Subscription", &widgets.namespace), ["bar"]);
    assert!(widgets.maps().contains(&"blue-cleaned".to_owned()));
}

#[test]
fn it_refuses_until_argo_cd_or_flux_is_paused_by_the_printed_command() {
    let test @ Test { widgets, .. } = &Test::with_manifests();
    let tracking = format!("widgets:apps/Deployment:{}/{NAME}", widgets.namespace);
    let labels =
        json!({"kustomize.toolkit.fluxcd.io/name": "widgets", "kustomize.toolkit.fluxcd.io/namespace": widgets.tenant});
    let managers = [
        (
            "argoproj.io/v1alpha1",
            "Application",
            json!({"syncPolicy": {"automated": {}}}),
            json!({"annotations": {"argocd.argoproj.io/tracking-id": tracking}}),
        ),
        ("kustomize.toolkit.fluxcd.io/v1", "Kustomization", json!({}), json!({"labels": labels})),
    ];
    for (api_version, kind, spec, metadata) in managers {
        widgets.deployment().patch(json!({"metadata": metadata}));
        test.assert_refused("keep", "which is not in this cluster");
        CLUSTER.install_crd(CLUSTER.minimal_crd(api_version, kind, false));
        CLUSTER.create(json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": widgets.tenant, "name": "widgets"}, "spec": spec}));
        run_printed(&test.assert_refused("delete", "would put deployment/widget-operator"), "kubectl patch");
        assert!(test.uninstall(&["--objects=keep", "--dry-run"]).stdout.contains("is paused"));
    }
}

#[test]
fn it_refuses_to_lose_objects_to_share_crds_and_to_delete_without_a_cleanup() {
    let test @ Test { widgets, .. } = &Test::new(|widgets| widgets.install_chart(&[widgets.crd()]));
    widgets.widget("blue");
    // Helm would delete it all the same.
    CLUSTER.object_of(&widgets.crd()).patch(json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}));
    test.assert_refused("keep", "and with it widget/blue");

    let mut twin = Widgets::new(&CLUSTER);
    (twin.group, twin.pod) = (widgets.group.clone(), widgets.pod.clone());
    twin.pod["containers"][0]["image"] = "mirror.example.com/vendor-build".into();
    CLUSTER.create_all(twin.manifests());
    test.assert_refused("delete", &format!("in namespace {} uses the CRD", twin.namespace));
    twin.manifests().iter().for_each(|part| CLUSTER.object_of(part).delete());

    widgets.deployment().patch(json!({"spec": {"replicas": 0}}));
    wait_eq(|| widgets.deployment().field("/status/readyReplicas"), Value::Null);
    test.assert_refused("delete", "is scaled to zero");
}
