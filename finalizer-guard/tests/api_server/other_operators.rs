//! Workloads that may be a guard's operator, although the guard does not list them.

use testkit::{
    Cluster,
    fixtures::{
        deletions::permission,
        finalizers::{FINALIZER, wait_for_phase, workload},
    },
    json, wait_eq,
};

use crate::{Scene, wait_until_blocked};

#[test]
fn an_operator_that_has_moved_blocks_the_guard_until_it_limits_its_namespaces() {
    let scene = Scene::served();
    let (stuck, new_home) = (scene.stuck_widget("stuck"), scene.cluster.namespace("new").name);
    let theirs = scene.stuck_widget_in(&new_home);
    let guard = scene.guarded(json!({"gracePeriod": "0s"}));
    scene.cluster.create(workload("Deployment", &new_home, &scene.workload.name, 0));
    scene.uninstall();
    wait_until_blocked(&guard, "OperatorMoved", &format!("Deployment {new_home}/{} exists", scene.workload.name));
    wait_eq(|| scene.cluster.event_reasons(&guard).contains(&"OperatorMoved".to_owned()), true);
    assert!(stuck.exists() && theirs.exists());

    let mut resources = guard.field("/spec/resources");
    resources[0]["namespaces"] = json!([scene.namespace]);
    guard.patch(json!({"spec": {"resources": resources}}));
    wait_for_phase(&guard, "Released");
    assert_eq!((stuck.exists(), theirs.exists()), (false, true));
}

#[test]
fn a_rescue_with_a_misspelt_operator_stops_unless_the_workload_is_ignored() {
    let scene = Scene::on(Cluster::shared());
    let stuck = scene.stuck_widget("stuck");
    scene.cluster.create(scene.deployment(0));
    scene.cluster.create_all(permission(&scene.namespace, &scene.group(), "widgets"));
    let misspelt = scene.workload.name.replace("operator", "opertaor");
    let laptop = scene
        .rescue(|spec| spec["operators"][0]["name"] = json!(misspelt))
        .account(scene.account_without_related_objects());
    let ignore = format!("--ignore-workload={}/{}", scene.namespace, scene.workload.name);

    let findings = laptop.check(&["-f", "-"]);
    assert!(findings.iter().all(|finding| finding.action.is_none()), "{findings:?}");
    assert!(findings.iter().any(|it| it.reason == "SimilarName" && it.message.ends_with(&ignore)), "{findings:?}");
    let stopped = laptop.once(&["-f", "-"]);
    assert_eq!((stopped.code, stopped.writes(), stopped.stderr.contains(&ignore)), (1, vec![], true));

    laptop.once(&["-f", "-", "--ignore-workload=operator"]).assert_refused(&["NAMESPACE/NAME"]);
    assert_eq!((laptop.once(&["-f", "-", &ignore]).code, stuck.exists()), (0, false));
}

#[test]
fn an_operator_that_comes_under_another_name_blocks_a_released_guard_until_it_goes() {
    let scene = Scene::served();
    let guard = scene.guarded(json!({"gracePeriod": "0s"}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");

    // No watch shows a pod in another namespace.
    let home = scene.cluster.namespace("bare").name;
    scene.cluster.create_all(permission(&home, &scene.group(), "widgets"));
    let pod = scene.cluster.create(json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": home, "name": "by-hand"},
        "spec": {"containers": [{"name": "manager", "image": "localhost/controller"}]},
    }));
    let late = scene.stuck_widget("late");
    wait_until_blocked(&guard, "OperatorMoved", &format!("Pod {home}/by-hand exists"));
    assert!(late.exists());
    pod.delete();
    late.wait_until_gone();
}

#[test]
fn a_rescue_stops_for_a_user_with_a_controllers_permissions_and_if_it_may_not_look() {
    let scene = Scene::on(Cluster::shared());
    let (stuck, laptop) = (scene.stuck_widget("stuck"), scene.rescue(|_| ()));
    let [role, mut binding] = permission(&scene.namespace, &scene.group(), "*");
    binding["subjects"] = json!([{"kind": "User", "name": "hub:widgets"}]);
    scene.cluster.create_all([role, binding]);
    let blind = scene.cluster.account_with_cluster_role(json!([{
        "apiGroups": ["", "apps", "batch", "apiextensions.k8s.io", "coordination.k8s.io", "outrigger.dev", scene.group()],
        "resources": ["*"], "verbs": ["get", "list", "watch", "patch"],
    }]));
    for (launcher, advice) in [
        (laptop.clone(), "--ignore-user=hub:widgets"),
        (laptop.clone().account(blind), "resources: [clusterroles], verbs: [list]"),
    ] {
        let stopped = launcher.once(&["-f", "-"]);
        assert_eq!((stopped.code, stopped.writes()), (1, vec![]), "{}", stopped.stderr);
        assert!(stopped.stderr.contains(advice), "{}", stopped.stderr);
    }
    assert_eq!((laptop.once(&["-f", "-", "--ignore-user=hub:widgets"]).code, stuck.exists()), (0, false));
}

#[test]
fn the_status_and_an_event_in_their_namespace_name_the_objects_that_were_released() {
    let scene = Scene::served();
    let guard = scene.guarded(json!({"gracePeriod": "0s"}));
    let _stuck = ["a", "b"].map(|name| scene.stuck_widget(name));
    scene.uninstall();
    let recorded = || {
        let removals = guard.field("/status/removals").as_array().cloned().unwrap_or_default();
        let mut names: Vec<_> =
            removals.iter().map(|it| json!([it["namespace"], it["name"], it["finalizers"]]).to_string()).collect();
        names.sort();
        names
    };
    wait_eq(recorded, ["a", "b"].map(|name| json!([scene.namespace, name, [FINALIZER]]).to_string()));
    let selector = "--field-selector=reason=FinalizersRemoved";
    let notes =
        || scene.cluster.kubectl(&["get", "events", "-n", &scene.namespace, selector, "-o=jsonpath={..message}"]);
    wait_eq(|| ["a", "b"].map(|name| notes().contains(&format!("Widget {}/{name}", scene.namespace))), [true; 2]);
}
