//! Workloads that may be a guard's operator, although the guard does not list them.

use testkit::{
    Cluster,
    fixtures::finalizers::{wait_for_phase, workload},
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
