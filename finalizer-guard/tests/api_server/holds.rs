//! `hold: true`, while the controller runs.

use testkit::{
    fixtures::finalizers::{FINALIZER, FOREIGN, finalizers, set_finalizers, wait_for_phase, workload},
    json, wait_eq, wait_until,
};

use crate::{Scene, readiness};

#[test]
fn the_hold_is_there_while_and_only_while_it_is_needed() {
    let scene = Scene::served();
    let guard = scene.guarded(json!({"hold": true}));
    let is_held = || finalizers(&scene.workload) == [scene.hold()];
    assert!(!is_held());
    let widget = scene.widget("one", &[FINALIZER]);
    wait_eq(is_held, true);
    set_finalizers(&widget, &[FOREIGN]);
    wait_eq(is_held, false);
    set_finalizers(&widget, &[FINALIZER]);
    wait_eq(is_held, true);
    guard.patch(json!({"spec": {"hold": false}}));
    wait_eq(is_held, false);
}

#[test]
fn a_typo_in_the_guard_keeps_the_hold_but_never_blocks_an_uninstall() {
    let scene = Scene::served();
    scene.widget("one", &[FINALIZER]);
    let guard = scene.guarded(json!({"hold": true}));
    wait_eq(|| finalizers(&scene.workload), [scene.hold()]);
    guard.patch(json!({"spec": {"namespace": "shop"}}));
    wait_for_phase(&guard, "Blocked");
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(finalizers(&scene.workload), [scene.hold()]);
    scene.workload.delete();
    scene.workload.wait_until_gone();
}

#[test]
fn a_held_operator_gets_to_finish_its_terminating_objects() {
    let scene = Scene::served();
    let (stuck, alive) = (scene.stuck_widget("stuck"), scene.widget("alive", &[FINALIZER]));
    let guard = scene.guarded(json!({"hold": true, "gracePeriod": "1h"}));
    wait_eq(|| finalizers(&scene.workload), [scene.hold()]);
    scene.workload.delete();
    wait_for_phase(&guard, "Waiting");
    assert!(scene.workload.exists() && scene.pod().exists() && stuck.exists());

    set_finalizers(&stuck, &[]);
    scene.workload.wait_until_gone();
    assert_eq!(finalizers(&alive), [FINALIZER]);
}

#[test]
fn what_the_last_pod_puts_back_is_stripped_again_once_it_has_gone() {
    let scene = Scene::served();
    let (stuck, alive) = (scene.stuck_widget("stuck"), scene.widget("alive", &[FINALIZER]));
    let guard = scene.guarded(json!({"hold": true, "release": "All"}));
    wait_eq(|| finalizers(&scene.workload), [scene.hold()]);
    let pod = scene.pod();
    set_finalizers(&pod, &[FOREIGN]);
    scene.workload.delete();
    scene.workload.wait_until_gone();
    assert_eq!((stuck.exists(), finalizers(&alive).len()), (false, 0), "the hold went before the strip");

    set_finalizers(&alive, &[FINALIZER]);
    wait_until("the guard to wait for the pod", || {
        guard.field("/status/objects") == 1 && readiness(&guard).1.contains("still there")
    });
    set_finalizers(&pod, &[]);
    wait_for_phase(&guard, "Released");
    assert_eq!(finalizers(&alive).len(), 0);
}

#[test]
fn foreground_deletion_of_a_held_operator_completes() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    scene.guarded(json!({"hold": true}));
    wait_eq(|| finalizers(&scene.workload), [scene.hold()]);
    scene.workload.delete_with("Foreground");
    scene.workload.wait_until_gone();
    assert!(!stuck.exists());
}

#[test]
fn one_of_two_workloads_can_be_deleted_and_nothing_is_stripped() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let second = scene.cluster.create(workload("Deployment", &scene.namespace, "second", 0));
    let operators = [&*scene.workload.name, "second"]
        .map(|name| json!({"kind": "Deployment", "namespace": scene.namespace, "name": name}));
    let guard = scene.guarded(json!({"hold": true, "operators": operators}));
    wait_eq(|| [&scene.workload, &second].map(finalizers), [[scene.hold()], [scene.hold()]]);
    second.delete();
    second.wait_until_gone();
    assert!(stuck.exists());

    guard.delete();
    wait_eq(|| finalizers(&scene.workload).len(), 0);
}

#[test]
fn a_hold_that_is_listed_twice_is_dropped_with_one_patch() {
    let scene = Scene::alone();
    scene.cluster.create(scene.deployment(0));
    set_finalizers(&scene.workload, &[&scene.hold(), FOREIGN, &scene.hold()]);
    assert_eq!(finalizers(&scene.workload).len(), 3);
    let running = scene.controller.run(&[]);
    wait_eq(|| finalizers(&scene.workload), [FOREIGN]);
    running.assert_quiet();
    let requests = running.requests();
    let patches = requests.iter().filter(|request| request.is_write() && request.is_for(&scene.workload));
    let lists = requests.iter().filter(|request| request.verb == "list" && request.resource == "finalizerguards");
    assert_eq!(patches.count(), 1);
    assert!(lists.count() <= 4, "{requests:#?}");
    set_finalizers(&scene.workload, &[]);
}
