//! Tests that need the controller to themselves: restarts, races and counts of requests.

use std::time::{Duration, Instant};

use testkit::{
    Finished, Request,
    fixtures::finalizers::{FINALIZER, FOREIGN, finalizers, set_finalizers, wait_for_phase},
    json, wait_eq, wait_until,
};

use crate::{BINARY, Scene, readiness};

fn is_strip(request: &Request) -> bool {
    request.resource == "widgets" && request.is_write()
}

#[test]
fn a_restart_in_each_phase_loses_nothing_and_shortens_no_wait() {
    let scene = Scene::alone();
    let widgets = ["a", "b", "c"].map(|name| scene.widget(name, &[FINALIZER]));
    let carriers = || widgets.iter().filter(|widget| !finalizers(widget).is_empty()).count();
    let guard = scene.guard(json!({"gracePeriod": "3s", "release": "All"}));
    let run_until = |phase| {
        let running = scene.controller.run(&[]);
        wait_for_phase(&guard, phase);
        running
    };
    drop(run_until("Unarmed"));
    let unarmed = scene.controller.once(&[]);
    assert_eq!((unarmed.code, unarmed.repairs()), (1, vec![]));

    scene.install();
    drop(run_until("Guarding"));
    assert_eq!(scene.controller.once(&[]).writes(), []);

    scene.uninstall();
    drop(run_until("Waiting"));
    let (proxy, restarted) = (scene.cluster.proxy(), Instant::now());
    proxy.intercept(|request| {
        if is_strip(request) && request.name != "a" { testkit::Verdict::Silence } else { testkit::Verdict::Pass }
    });
    let running = scene.controller.clone().via(&proxy).run(&[]);
    wait_eq(carriers, 2);
    assert!(restarted.elapsed() >= Duration::from_secs(3));
    wait_for_phase(&guard, "Releasing");
    drop(running);

    guard.patch(json!({"spec": {"gracePeriod": "0s"}}));
    drop(run_until("Released"));
    assert_eq!(carriers(), 0);

    let running = scene.controller.run(&[]);
    // Also outlasts the five seconds in which a finalizer may still be the last pod's.
    for _ in 0..4 {
        running.assert_quiet();
    }
    assert_eq!(running.writes(), []);
    set_finalizers(&widgets[0], &[FINALIZER]);
    wait_for_phase(&guard, "Blocked");
    drop(running);

    let blocked = scene.controller.once(&[]);
    assert_eq!((blocked.code, carriers(), readiness(&guard).0), (1, 1, "FinalizerPutBack".to_owned()));
    guard.patch(json!({"spec": {"gracePeriod": "0m"}}));
    assert_eq!((scene.controller.once(&[]).code, carriers()), (0, 0));
}

#[test]
fn a_foreign_finalizer_that_is_added_during_our_write_survives() {
    let scene = Scene::alone();
    let widget = scene.widget("one", &[FINALIZER]);
    let (proxy, contested) = (scene.cluster.proxy(), widget.clone());
    proxy.hold_watches("widgets");
    proxy.before_first(is_strip, move || set_finalizers(&contested, &[FINALIZER, FOREIGN]));
    let running = scene.controller.clone().via(&proxy).run(&[]);
    let guard = scene.guarded(json!({"release": "All", "gracePeriod": "0s"}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    assert_eq!(finalizers(&widget), [FOREIGN]);
    let codes: Vec<_> = running.writes().into_iter().filter(is_strip).map(|write| write.code).collect();
    assert_eq!((codes, running.logged("ERROR").len()), (vec![409, 200], 0));
}

#[test]
fn a_hold_outlives_neither_its_guard_nor_unhold() {
    let scene = Scene::alone();
    scene.widget("one", &[FINALIZER]);
    scene.install();
    set_finalizers(&scene.workload, &[FOREIGN]);
    let guard = scene.guard(json!({"hold": true}));
    let run_once = |held: bool| {
        assert_eq!(scene.controller.once(&[]).code, 0);
        assert_eq!(finalizers(&scene.workload), [FOREIGN, &scene.hold()][..=usize::from(held)]);
    };
    run_once(true);
    let laptop = scene.controller.clone().as_admin();
    assert_eq!(laptop.output(&["unhold", "--dry-run"]).writes(), []);
    let unheld = laptop.output(&["unhold"]);
    assert_eq!((unheld.code, finalizers(&scene.workload)), (0, vec![FOREIGN.to_owned()]));
    let said = ["will add this guard's holds again", "unhold removes every hold", "its guard does not exist"];
    assert_eq!(said.map(|words| unheld.stderr.matches(words).count()), [1, 1, 0]);
    run_once(true);

    let workloads_only = scene.cluster.install_permissions(vec![
        json!({
            "apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": scene.namespace, "name": "laptop"},
        }),
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": scene.namespace},
            "rules": [{
                "apiGroups": ["apps"], "resources": ["deployments", "statefulsets"],
                "verbs": ["get", "list", "watch", "patch"],
            }],
        }),
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
            "metadata": {"name": scene.namespace}, "roleRef": {"kind": "ClusterRole", "name": scene.namespace},
            "subjects": [{"kind": "ServiceAccount", "namespace": scene.namespace, "name": "laptop"}],
        }),
    ]);
    let unheld = scene.controller.clone().account(workloads_only).output(&["unhold"]);
    assert_eq!((unheld.code, finalizers(&scene.workload)), (0, vec![FOREIGN.to_owned()]));
    run_once(true);
    guard.delete();
    run_once(false);
}

#[test]
fn a_hold_without_its_component_names_the_component() {
    let scene = Scene::alone();
    scene.widget("one", &[FINALIZER]);
    scene.install();
    let guard = scene.guard(json!({"hold": true}));
    let plain = scene.cluster.controller(BINARY);
    scene.grant(&plain.install());
    let _running = plain.run(&[]);
    wait_for_phase(&guard, "Blocked");
    assert!(readiness(&guard).1.contains("hold component"));
}

#[test]
fn a_hold_that_is_listed_twice_gets_one_patch_even_if_that_is_refused() {
    let scene = Scene::alone();
    scene.install();
    set_finalizers(&scene.workload, &[&scene.hold(), FOREIGN, &scene.hold()]);
    let codes = |finished: Finished| {
        let patches = finished.writes().into_iter().filter(|write| write.is_for(&scene.workload));
        patches.map(|patch| patch.code).collect::<Vec<_>>()
    };
    assert_eq!(codes(scene.cluster.controller(BINARY).once(&[])), [403]);
    assert_eq!(codes(scene.controller.once(&[])), [200]);
    assert_eq!(finalizers(&scene.workload), [FOREIGN]);
}

#[test]
fn a_release_costs_little_more_than_a_request_an_object_and_watches_end_with_their_guard() {
    let scene = Scene::alone();
    scene.cluster.create_all((0..300).map(|number| scene.widget_manifest(&format!("w{number}"), &[FINALIZER])));
    let running = scene.controller.run(&["--kube-api-qps=0"]);
    let guard = scene.guarded(json!({"release": "All"}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    let requests = running.requests();
    let about_widgets = requests.iter().filter(|request| request.resource == "widgets").count();
    assert_eq!(requests.iter().filter(|request| is_strip(request)).count(), 300);
    // Each inquiry lists the Widgets once, and about fifteen other resources.
    assert!(about_widgets < 310 && requests.len() < 450, "{} requests", requests.len());

    let watched = || running.metrics().get("outrigger_api_available", &[("resource", "widgets")]);
    assert_eq!(watched(), Some(1.0));
    guard.delete();
    wait_until("the watch to stop", || watched().is_none());
    assert_eq!(running.metrics().get("outrigger_guard_phase", &[]), None);
}

#[test]
fn a_dry_run_logs_the_phase_that_it_does_not_write_and_its_counters_start_at_zero() {
    let scene = Scene::alone();
    scene.install();
    scene.guard(json!({}));
    let running = scene.controller.run(&["--dry-run"]);
    running.wait_for_log("its phase would be Guarding");
    let metrics = running.metrics();
    assert_eq!(metrics.get("outrigger_writes_total", &[("outcome", "error")]), Some(0.0));
    assert_eq!(metrics.get("rest_client_requests_total", &[("code", "429")]), Some(0.0));
    assert_eq!(running.writes(), []);
}
