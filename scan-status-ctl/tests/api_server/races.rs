//! Other writers, and watches that lag.

use testkit::{
    Object, Proxy, Request, Running, Value,
    fixtures::compliance::{
        BusyWriter, CHECK_COUNT, RESCAN, annotate, check_count, create_all, entry, result, results, scan, suite,
    },
    json, wait_eq,
};

use crate::{Tenant, codes};

#[test]
fn another_controller_that_writes_as_fast_as_it_can_loses_nothing_and_causes_no_error() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    create_all(cluster, results(ns, "a", 5));
    let scan = scan(ns, "a").in_suite("s").counted(2).create(cluster);
    let suite =
        suite(ns, "s", "ERROR", &[("a", "ERROR")]).with_leftover(entry("gone", "DONE", "ERROR")).create(cluster);

    let writers = [&scan, &suite].map(|object| BusyWriter::start(cluster, object));
    let running = tenant.controller().run(&["--settle=1s"]);
    wait_eq(|| [check_count(&scan), suite.field("/status/result")], ["5", "COMPLIANT"]);
    for writer in writers {
        writer.finish();
    }
    assert_eq!(running.writes().iter().filter(|write| write.succeeded()).count(), 2);
    assert_eq!([running.logged("ERROR"), running.logged("WARN")].concat(), Vec::<Value>::new());
    assert_eq!(running.metrics().get("controller_runtime_reconcile_errors_total", &[]), Some(0.0));
}

#[test]
fn a_rescan_just_before_the_write_stops_it() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    create_all(cluster, results(ns, "a", 2));
    let scan = scan(ns, "a").create(cluster);
    let (proxy, target) = (cluster.proxy(), scan.clone());
    proxy.hold_watches("compliancescans");
    proxy.before_first(Request::is_write, move || annotate(&target, RESCAN, ""));

    let finished = tenant.controller().via(&proxy).once(&["--settle=0s"]);
    assert_eq!((finished.code, codes(&finished.writes()), check_count(&scan)), (0, vec![409], json!(null)));
}

/// Suite `s` with scans `a` and `b`, all correct, and a controller that has seen them.
fn in_order(tenant: &Tenant, proxy: &Proxy) -> (Running, [Object; 3]) {
    let Tenant { cluster, name: ns } = tenant;
    create_all(cluster, results(ns, "a", 2));
    let objects = [
        scan(ns, "a").in_suite("s").counted(2),
        scan(ns, "b").in_suite("s").counted(0),
        suite(ns, "s", "COMPLIANT", &[("a", "COMPLIANT"), ("b", "COMPLIANT")]),
    ];
    let objects = objects.map(|manifest| manifest.create(cluster));
    (tenant.controller().via(proxy).run(&["--settle=0s"]), objects)
}

#[test]
fn the_count_that_is_written_is_the_live_one() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let proxy = cluster.proxy();
    let (running, [a, ..]) = in_order(tenant, &proxy);
    proxy.hold_watches("compliancecheckresults");
    result(ns, "a", 2, "PASS").create(cluster);
    annotate(&a, CHECK_COUNT, "9");
    wait_eq(|| check_count(&a), "3");
    assert_eq!(codes(&running.writes()), [200]);
}

#[test]
fn a_run_that_the_watch_has_not_shown_yet_stops_both_repairs() {
    let faults: [fn(&Tenant, &Object); 2] = [
        |tenant, _| drop(result(&tenant.name, "a", 2, "PASS").create(&tenant.cluster)),
        |_, suite| drop(suite.patch_status(json!({"result": "ERROR"}))),
    ];
    for fault in faults {
        let tenant = Tenant::new();
        let proxy = tenant.cluster.proxy();
        let (running, [_, b, suite]) = in_order(&tenant, &proxy);
        proxy.hold_watches("compliancescans");
        annotate(&b, RESCAN, "");
        fault(&tenant, &suite);
        wait_eq(|| running.metrics().get("controller_runtime_reconcile_total", &[]), Some(1.0));
        assert_eq!(running.writes(), []);
    }
}
