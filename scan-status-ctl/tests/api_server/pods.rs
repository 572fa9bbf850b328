//! failed-pods, with the permissions of its component.

use testkit::{
    Launcher, Object,
    fixtures::compliance::{LATER, PROCESSED, aggregator, annotate, node, raw_result, scan, scanner},
    json, tools, wait_eq,
};

use crate::{Tenant, codes, summary};

const FLAGS: [&str; 3] = ["--repair=failed-pods", "--settle=0s", "--stall-after=9999d"];

fn deleter(tenant: &Tenant) -> Launcher {
    tenant.controller().components(&["failed-pods"])
}

/// A Node scan on two nodes, and the ConfigMaps of both.
fn node_scan(tenant: &Tenant, phase: &str) -> (Object, [Object; 2]) {
    let Tenant { cluster, name } = tenant;
    let raw_results = [1, 2].map(|number| {
        node(&tenant.node(number), name).create(cluster);
        raw_result(name, name, Some(&tenant.node(number))).create(cluster)
    });
    (scan(name, name).on_pool(name).in_phase(phase).create(cluster), raw_results)
}

#[test]
fn a_failed_scanner_is_deleted_on_request_three_times_a_run() {
    let tenant @ Tenant { cluster, name } = &Tenant::new();
    let (scan, _) = node_scan(tenant, "RUNNING");
    let healthy = scanner(name, name, Some(&tenant.node(2))).status("phase", "Succeeded").create(cluster);
    let fail = || scanner(name, name, Some(&tenant.node(1))).evicted(0).create(cluster);
    let pod = fail();
    assert_eq!(deleter(tenant).once(&FLAGS[1..]).writes(), []);

    let running = deleter(tenant).run(&FLAGS);
    for _ in 0..3 {
        pod.wait_until_gone();
        fail();
    }
    running.wait_for_log("deleted 3 times");
    assert!(pod.exists());
    scan.patch_status(json!({"startTimestamp": LATER}));
    pod.wait_until_gone();
    assert!(healthy.exists() && running.writes().iter().all(|write| write.is_for(&pod)));
    wait_eq(|| running.metrics().get("outrigger_scan_repairs_total", &[("repair", "failed-pods")]), Some(4.0));
}

#[test]
fn a_failed_aggregator_is_deleted_unless_it_was_half_done() {
    let tenant @ Tenant { cluster, name } = &Tenant::new();
    let (_, [first, second]) = node_scan(tenant, "AGGREGATING");
    for (newly_processed, deletes) in [(None, vec![200]), (Some(first), vec![]), (Some(second), vec![200])] {
        let pod = aggregator(name, name).evicted(0);
        if !cluster.object_of(&pod.0).exists() {
            pod.create(cluster);
        }
        newly_processed.inspect(|map| annotate(map, PROCESSED, ""));
        let finished = deleter(tenant).once(&FLAGS);
        assert_eq!((finished.code, codes(&finished.writes())), (0, deletes));
    }
    // The operator will create the next one.
    assert_eq!(deleter(tenant).check(&["--repair=failed-pods"]), []);
}

#[test]
fn a_scan_of_the_same_name_in_an_unwatched_namespace_prevents_the_delete() {
    let tenant @ Tenant { cluster, name } = &Tenant::new();
    scan(name, name).in_phase("RUNNING").create(cluster);
    let pod = scanner(name, name, None).evicted(0).create(cluster);
    let twin = scan(&cluster.namespace("other").name, name).create(cluster);
    assert_eq!(summary(&deleter(tenant).check(&FLAGS)), [(&*pod.name, "FailedPod", None)]);
    twin.delete();
    assert_eq!(summary(&deleter(tenant).check(&FLAGS)), [(&*pod.name, "FailedPod", Some("delete"))]);
}

#[test]
fn a_change_that_the_watch_has_not_delivered_still_prevents_the_delete() {
    type Change = fn(&Tenant, &Object, &Object);
    let hidden: [(&str, Change); 3] = [
        ("configmaps", |_, _, map| annotate(map, PROCESSED, "")),
        ("compliancescans", |_, scan, _| drop(scan.patch_status(json!({"phase": "DONE"})))),
        ("nodes", |tenant, _, _| drop(tenant.cluster.kubectl(&["cordon", &tenant.node(1)]))),
    ];
    for (resource, change) in hidden {
        let tenant @ Tenant { cluster, name } = &Tenant::new();
        let (scan, [map, _]) = node_scan(tenant, "AGGREGATING");
        let proxy = cluster.proxy();
        proxy.hold_watches(resource);
        let running = deleter(tenant).via(&proxy).run(&FLAGS);
        wait_eq(|| running.metrics().get("outrigger_api_available", &[("resource", resource)]), Some(1.0));
        change(tenant, &scan, &map);
        aggregator(name, name).evicted(0).create(cluster);
        wait_eq(|| running.metrics().get("controller_runtime_reconcile_total", &[]), Some(1.0));
        assert_eq!(running.writes(), [], "{resource}");
    }
}

#[test]
fn the_component_turns_the_repair_on_and_keeps_the_others() {
    let folder = tools::kustomization("overlays/scan-status-ctl", "outrigger-scan-status-ctl", &["failed-pods"]);
    let deployment = tools::render(folder.path()).into_iter().find(|object| object["kind"] == "Deployment").unwrap();
    let repair = json!({"name": "OUTRIGGER_REPAIR", "value": "check-count,suite-status,failed-pods"});
    assert!(deployment["spec"]["template"]["spec"]["containers"][0]["env"].as_array().unwrap().contains(&repair));
}

#[test]
fn the_pod_of_a_node_that_is_gone_is_deleted_unless_the_node_has_just_come_back() {
    let tenant @ Tenant { cluster, name } = &Tenant::new();
    let proxy = cluster.proxy();
    proxy.hold_watches("nodes");
    let running = deleter(tenant).via(&proxy).run(&FLAGS);
    wait_eq(|| running.metrics().get("outrigger_api_available", &[("resource", "nodes")]), Some(1.0));
    node(&tenant.node(1), name).create(cluster);
    let [needed, orphan] =
        [1, 2].map(|number| scanner(name, name, Some(&tenant.node(number))).unschedulable(0).create(cluster));
    orphan.wait_until_gone();
    running.assert_quiet();
    assert!(needed.exists());
}
