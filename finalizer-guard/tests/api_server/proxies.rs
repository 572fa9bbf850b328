//! A 404 that comes from a proxy, and not from the API server, does not mean that there are no guards.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use testkit::{
    Proxy, Verdict,
    fixtures::finalizers::{FINALIZER, finalizers, set_finalizers, wait_for_phase},
    json, wait_until,
};

use crate::Scene;

/// Answers the first `requests` whose path has `part` with a bare 404. Returns how many it has answered.
fn answer_with_404(proxy: &Proxy, part: &'static str, requests: usize) -> Arc<AtomicUsize> {
    let answered = Arc::new(AtomicUsize::new(0));
    let counter = answered.clone();
    proxy.intercept(move |request| {
        let next = |count: usize| (count < requests && request.path.contains(part)).then_some(count + 1);
        match counter.fetch_update(Ordering::SeqCst, Ordering::SeqCst, next) {
            Ok(_) => Verdict::Text(404, "404 page not found"),
            Err(_) => Verdict::Pass,
        }
    });
    answered
}

#[test]
fn a_bare_404_does_not_drop_a_hold() {
    let scene = Scene::alone();
    scene.widget("one", &[FINALIZER]);
    let guard = scene.guard(json!({"hold": true}));
    scene.cluster.create(scene.deployment(0));
    set_finalizers(&scene.workload, &[&scene.hold()]);
    // Without its guard the hold would be stale, and without its objects or their CRD it would be unneeded.
    for part in ["/apis/outrigger.dev", "/widgets", "/customresourcedefinitions"] {
        let proxy = scene.cluster.proxy();
        let answered = answer_with_404(&proxy, part, usize::MAX);
        let running = scene.controller.clone().via(&proxy).spawn(&[]);
        wait_until("the controller to try again", || answered.load(Ordering::SeqCst) >= 3);
        proxy.heal();
        running.wait_until_ready();
        wait_for_phase(&guard, "Guarding");
        assert!(!running.writes().iter().any(|write| write.is_for(&scene.workload)), "{part}");
    }
    assert_eq!(finalizers(&scene.workload), [scene.hold()]);
    set_finalizers(&scene.workload, &[]);
}

#[test]
fn a_bare_404_does_not_let_a_rescue_strip_what_an_installed_guard_protects() {
    let scene = Scene::alone();
    let stuck = scene.stuck_widget("stuck");
    scene.cluster.create(scene.deployment(0));
    let installed = scene.guard(json!({}));
    let mut rescue = scene.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
    rescue["metadata"]["name"] = json!("rescue");
    rescue["spec"]["operators"][0]["name"] = json!("another");
    let proxy = scene.cluster.proxy();
    let laptop = scene.controller.clone().via(&proxy).stdin(rescue.to_string());
    for (part, requests) in [("/finalizerguards", 1), ("/finalizerguards", usize::MAX), ("outrigger.dev", usize::MAX)] {
        let answered = answer_with_404(&proxy, part, requests);
        let finished = laptop.output(&["run", "--once", "--timeout=3s", "-f", "-"]);
        assert!(answered.load(Ordering::SeqCst) > 0);
        assert_eq!((finished.writes(), stuck.exists()), (vec![], true), "{part} {requests}");
        assert!(requests == 1 || finished.code == 2, "{part} exited {}", finished.code);
    }

    proxy.heal();
    installed.delete();
    assert_eq!((laptop.once(&["-f", "-"]).code, stuck.exists()), (0, false));
}
