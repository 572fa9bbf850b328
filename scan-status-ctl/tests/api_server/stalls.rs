//! Why is my scan stuck?

use testkit::{
    Object, Verdict,
    fixtures::compliance::{
        PROCESSED, aggregator, claim, create_all, entry, node, raw_result, result_server, scan, scanner, suite,
    },
    wait_eq,
};

use crate::{Tenant, summary};

/// One stuck object for each stall, in the order of their names, with its reason and the culprit.
fn stage(tenant: &Tenant) -> Vec<(Object, &'static str, String)> {
    let Tenant { cluster, name: ns } = tenant;
    let [n1, n2, cordoned, joined] = [1, 2, 3, 4].map(|number| tenant.node(number));
    let pool = |name| format!("{ns}-{name}");
    create_all(
        cluster,
        [
            node(&n1, ns),
            node(&n2, ns),
            node(&cordoned, &pool("cordoned")).cordoned(900),
            node(&joined, &pool("joined")),
            raw_result(ns, "joined", Some(&n1)),
            aggregator(ns, "aggregator").evicted(900),
            raw_result(ns, "aggregator", None),
            aggregator(ns, "half").evicted(900),
            raw_result(ns, "half", Some(&n1)).annotation(PROCESSED, ""),
            raw_result(ns, "half", Some(&n2)),
            scanner(ns, "image", None).waiting("ImagePullBackOff", 900),
            scanner(ns, "init", None).waiting("CrashLoopBackOff", 900),
            scanner(ns, "scanner", Some(&n1)).evicted(900),
            scanner(ns, "unschedulable", None).unschedulable(900),
            claim(ns, "volume"),
            scanner(ns, "volume", None).working(900),
            scanner(ns, "cordoned", Some(&cordoned)).working(900),
            result_server(ns, "cordoned").working(900),
        ],
    );
    let (running, aggregating) =
        (|name| scan(ns, name).in_phase("RUNNING"), |name| scan(ns, name).in_phase("AGGREGATING"));
    let waiting_suite = suite(ns, "suite", "NOT-AVAILABLE", &[("image", "NOT-AVAILABLE")]).status("phase", "RUNNING");
    let stuck = [
        (aggregating("aggregator"), "AggregatorPodFailed", "aggregator-pod-aggregator"),
        (running("cordoned").on_pool(&pool("cordoned")), "NodeCordoned", &cordoned),
        (aggregating("half").on_pool(ns), "AggregatorPodFailed", "Do not delete"),
        (running("image"), "ImagePullFailing", "image-api-checks-pod"),
        (running("init"), "InitContainerStuck", "init-api-checks-pod"),
        (aggregating("joined").on_pool(&pool("joined")), "ResultConfigMapMissing", &joined),
        (running("scanner").on_pool(ns), "ScannerPodFailed", &n1),
        (waiting_suite.with_leftover(entry("gone", "RUNNING", "NOT-AVAILABLE")), "ScanRemovedWhileRunning", "gone"),
        (running("unschedulable"), "PodUnschedulable", "unschedulable-api-checks-pod"),
        (running("volume"), "ResultsVolumePending", "/volume"),
    ];
    stuck.map(|(manifest, reason, culprit)| (manifest.create(cluster), reason, culprit.to_owned())).into()
}

#[test]
fn check_goes_by_the_timestamps_of_the_objects() {
    let tenant = Tenant::new();
    let mut stuck = stage(&tenant);
    // The API server dates these two, so they are seconds old.
    stuck.retain(|(object, ..)| !["joined", "volume"].contains(&&*object.name));
    let expected: Vec<_> = stuck.iter().map(|(object, reason, _)| (&*object.name, *reason, None)).collect();
    assert_eq!(summary(&tenant.controller().check(&[])), expected);
    let after_an_hour = tenant.controller().check(&["--stall-after=1h"]);
    assert_eq!(summary(&after_an_hour), [("suite", "ScanRemovedWhileRunning", None)]);
}

#[test]
fn each_stall_gets_one_event_and_a_series_until_it_is_resolved() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let stuck = stage(tenant);
    let running = tenant.controller().run(&["--stall-after=3s"]);
    let stalled = |name: &str, reason| {
        let kind = if name == "suite" { "suite" } else { "scan" };
        let labels = [("target_namespace", &**ns), (kind, name), ("reason", reason)];
        running.metrics().get(&format!("outrigger_{kind}_stalled"), &labels)
    };
    for (object, reason, culprit) in &stuck {
        wait_eq(|| cluster.event_reasons(object), [*reason]);
        let event = cluster.events(object).remove(0);
        assert!(event.warning && event.note.contains(culprit), "{event:?}");
        assert_eq!(stalled(&object.name, reason), Some(1.0));
    }
    cluster.kubectl(&["uncordon", &tenant.node(3)]);
    wait_eq(|| stalled("cordoned", "NodeCordoned"), None::<f64>);
    running.assert_quiet();
    assert_eq!((running.writes().len(), running.repairs()), (stuck.len(), vec![]));
}

#[test]
fn a_stall_stays_active_while_its_watch_fails() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let scan = scan(ns, "a").in_phase("RUNNING").create(cluster);
    let pod = scanner(ns, "a", None).evicted(900).create(cluster);
    let proxy = cluster.proxy();
    let running = tenant.controller().via(&proxy).run(&[]);
    let stalled = || running.metrics().get("outrigger_scan_stalled", &[]);
    wait_eq(|| cluster.event_reasons(&scan), ["ScannerPodFailed"]);

    proxy.intercept(|request| if request.resource == "pods" { Verdict::Fail(503) } else { Verdict::Pass });
    proxy.expire_watches();
    running.wait_for_log("it may be stuck without being reported");
    assert_eq!(stalled(), Some(1.0));
    proxy.heal();
    running.wait_for_log("now watching pods");
    running.assert_quiet();
    assert_eq!((stalled(), cluster.event_reasons(&scan).len()), (Some(1.0), 1));
    pod.delete();
    wait_eq(stalled, None::<f64>);
}
