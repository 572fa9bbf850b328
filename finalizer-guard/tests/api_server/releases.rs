//! When finalizers go, and when they stay.

use testkit::{
    fixtures::finalizers::{FINALIZER, FOREIGN, finalizers, grant, set_finalizers, wait_for_phase, workload},
    json, wait_eq, wait_until,
};

use crate::{Scene, readiness};

#[test]
fn an_uninstall_frees_deleted_objects_of_the_listed_finalizers_only() {
    for propagation in ["Background", "Foreground"] {
        let scene = Scene::served();
        let (stuck, alive) = (scene.stuck_widget("stuck"), scene.widget("alive", &[FINALIZER]));
        let shared = scene.widget("shared", &[FINALIZER, FOREIGN]);
        shared.delete();
        let guard = scene.guarded(json!({}));
        let counts = || ["objects", "terminating", "pending"].map(|count| guard.field(&format!("/status/{count}")));
        assert_eq!(counts(), [3, 2, 0]);

        scene.workload.delete_with(propagation);
        stuck.wait_until_gone();
        wait_for_phase(&guard, "Released");
        assert_eq!(counts(), [1, 0, 0]);
        assert_eq!([finalizers(&shared), finalizers(&alive)], [[FOREIGN], [FINALIZER]]);
        let summaries = || scene.cluster.events(&guard).into_iter().filter(|event| event.reason == "Stripped");
        wait_eq(
            || {
                summaries()
                    .map(|event| ["2 objects", "/shared", "/stuck"].map(|it| event.note.contains(it)))
                    .collect::<Vec<_>>()
            },
            [[true; 3]],
        );

        alive.delete();
        alive.wait_until_gone();
        let is_logged = |line: &testkit::Value| line["namespace"] == scene.namespace && line["action"] == "strip";
        wait_eq(|| scene.running().log().iter().filter(|line| is_logged(line)).count(), 3);
        let metrics = scene.running().metrics();
        assert_eq!(metrics.get("outrigger_guard_strips_total", &[("group", &scene.group())]), Some(3.0));
        assert_eq!(metrics.get("outrigger_guard_phase", &[("guard", &guard.name)]), Some(1.0));
    }
}

#[test]
fn a_deleted_namespace_goes_with_its_operator_and_its_objects() {
    for hold in [false, true] {
        let scene = Scene::served();
        scene.widget("one", &[FINALIZER]);
        scene.guarded(json!({"hold": hold}));
        wait_eq(|| finalizers(&scene.workload).len(), usize::from(hold));
        let namespace = scene.cluster.object("v1", "Namespace", "", &scene.namespace);
        namespace.delete();
        namespace.wait_until_gone();
    }
}

#[test]
fn a_crd_that_is_deleted_first_waits_for_the_operator_to_go() {
    let scene = Scene::served();
    scene.widget("one", &[FINALIZER]);
    let guard = scene.guarded(json!({"gracePeriod": "0s"}));
    scene.crd.delete();
    wait_eq(|| guard.field("/status/terminating"), 1);
    assert_eq!([guard.field("/status/phase"), guard.field("/status/pending")], [json!("Guarding"), json!(0)]);
    scene.uninstall();
    scene.crd.wait_until_gone();
}

#[test]
fn a_crd_that_is_deleted_last_goes_and_is_guarded_when_it_is_created_again() {
    let scene = Scene::served();
    scene.widget("one", &[FINALIZER]);
    let guard = scene.guarded(json!({}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    scene.crd.delete();
    scene.crd.wait_until_gone();
    wait_until("the status to miss the CRD", || readiness(&guard).1.contains("not installed: widgets."));

    scene.cluster.install_crd(scene.cluster.minimal_crd(&scene.api_version(), "Widget", false));
    scene.stuck_widget("one").wait_until_gone();
}

#[test]
fn release_on_crd_deletion_does_not_wait_for_the_operator() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    scene.widget("alive", &[FINALIZER]);
    let guard = scene.guarded(json!({"releaseOnCrdDeletion": true}));
    assert!(stuck.exists());
    scene.crd.delete();
    scene.crd.wait_until_gone();
    wait_for_phase(&guard, "Guarding");
}

#[test]
fn a_reinstall_within_the_grace_period_strips_nothing() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let guard = scene.guarded(json!({"gracePeriod": "1h", "release": "All"}));
    scene.uninstall();
    wait_for_phase(&guard, "Waiting");
    scene.cluster.create(scene.deployment(0));
    wait_for_phase(&guard, "Guarding");
    // Had the first wait gone on, this would end it.
    guard.patch(json!({"spec": {"gracePeriod": "0s"}}));
    wait_eq(|| guard.field("/status/observedGeneration"), 2);
    assert_eq!((guard.field("/status/phase"), finalizers(&stuck)), (json!("Guarding"), vec![FINALIZER.to_owned()]));
}

#[test]
fn the_grace_period_starts_when_the_last_pod_of_the_last_workload_has_gone() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let set = scene.cluster.create(workload("StatefulSet", &scene.namespace, "shard", 1));
    let pod = scene.pod();
    let operators = [("Deployment", &*scene.workload.name), ("StatefulSet", "shard")]
        .map(|(kind, name)| json!({"kind": kind, "namespace": scene.namespace, "name": name}));
    let guard = scene.guarded(json!({"operators": operators, "gracePeriod": "0s"}));
    scene.workload.delete();
    set_finalizers(&pod, &[FOREIGN]);
    set.delete();
    wait_until("the guard to wait for the pod", || readiness(&guard).1.contains("still there"));
    assert!(stuck.exists());
    set_finalizers(&pod, &[]);
    stuck.wait_until_gone();
}

#[test]
fn a_typo_disarms_the_guard_and_assume_installed_frees_only_what_is_deleted() {
    let scene = Scene::served();
    let (stuck, alive) = (scene.stuck_widget("stuck"), scene.widget("alive", &[FINALIZER]));
    let guard = scene.guarded(json!({"gracePeriod": "0s", "release": "All"}));
    guard.patch(
        json!({"spec": {"operators": [{"kind": "Deployment", "namespace": scene.namespace, "name": "opreator"}]}}),
    );
    wait_for_phase(&guard, "Unarmed");
    assert!(readiness(&guard).1.contains("/opreator") && stuck.exists());
    assert!(scene.cluster.event_reasons(&guard).contains(&"Unarmed".to_owned()));

    guard.patch(json!({"spec": {"assumeInstalled": true}}));
    wait_for_phase(&guard, "Released");
    assert_eq!((stuck.exists(), finalizers(&alive)), (false, vec![FINALIZER.to_owned()]));
}

#[test]
fn what_another_guard_still_guards_is_not_stripped() {
    let scene = Scene::served();
    let elsewhere = scene.cluster.namespace("tenant").name;
    let second = scene.cluster.create(workload("Deployment", &elsewhere, &elsewhere, 0));
    let mut widget = scene.widget_manifest("theirs", &[FINALIZER]);
    widget["metadata"]["namespace"] = json!(elsewhere);
    let (theirs, ours) = (scene.cluster.create(widget), scene.widget("ours", &[FINALIZER]));
    let mut other = scene.guard_manifest(json!({}));
    other["metadata"]["name"] = json!(format!("{}-tenant", scene.namespace));
    other["spec"]["operators"][0]["namespace"] = json!(elsewhere);
    other["spec"]["operators"][0]["name"] = json!(elsewhere);
    other["spec"]["resources"][0]["namespaces"] = json!([elsewhere]);
    wait_for_phase(&scene.cluster.create(other), "Guarding");

    let guard = scene.guarded(json!({"release": "All"}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    assert_eq!([finalizers(&ours).len(), finalizers(&theirs).len()], [0, 1]);
    second.delete();
    wait_eq(|| finalizers(&theirs).len(), 0);
}

#[test]
fn built_in_and_cluster_scoped_kinds_are_freed_by_prefix() {
    let scene = Scene::served();
    let kinds = [
        ("networking.k8s.io", "IngressClass", "", json!({"spec": {"controller": "example.com/ingress"}})),
        ("", "ConfigMap", &*scene.namespace, json!({})),
        ("apps", "Deployment", &scene.namespace, workload("Deployment", "", "app", 0)),
    ];
    let (mut objects, mut resources) = (Vec::new(), Vec::new());
    for (group, kind, namespace, mut manifest) in kinds {
        manifest["apiVersion"] = json!(format!("{group}/v1").trim_start_matches('/'));
        manifest["kind"] = json!(kind);
        let listed = ["group.ingress.k8s.aws/a", "group.ingress.k8s.aws/b", "ingress.k8s.aws/other"];
        manifest["metadata"] = json!({"namespace": namespace, "name": scene.namespace, "finalizers": listed});
        let object = scene.cluster.create(manifest);
        let rule =
            json!({"apiGroups": [group], "resources": [object.resource], "verbs": ["patch", "get", "list", "watch"]});
        let granted = grant(&scene.cluster, &scene.controller.install(), rule);
        resources.push(json!({"group": group, "resource": object.resource, "finalizers": ["group.ingress.k8s.aws/*"]}));
        objects.push((object, granted));
    }
    scene.guarded(json!({"resources": resources, "release": "All"}));
    scene.uninstall();
    for (object, granted) in objects {
        wait_eq(|| finalizers(&object), ["ingress.k8s.aws/other"]);
        granted.delete();
    }
}
