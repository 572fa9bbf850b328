//! The number of requests does not grow with the number of objects that are stuck.

use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::{SignedDuration, Timestamp};
use testkit::{
    Cluster, Verdict,
    fixtures::deletions::{dead_node, pod_on},
};

use crate::{as_admin, each, read_json};

#[test]
fn many_pods_take_one_list_and_without_that_permission_a_get_each() {
    let cluster = Cluster::shared();
    let (name, proxy) = (cluster.namespace("many").name, cluster.proxy());
    let node = cluster.create(dead_node(&name));
    (0..40).for_each(|number| cluster.create(pod_on(&node.name, &name, &format!("db-{number}"))).delete());
    proxy.set_clock(Timestamp::now() + SignedDuration::from_hours(1));
    let check = || {
        let (finished, report) =
            read_json(&as_admin(&cluster).via(&proxy), &["check", "--only=deletions", "-n", &name]);
        let findings = &report["clusters"][0]["findings"];
        assert_eq!(each(findings, "reason"), ["NodeNotReady"]);
        assert!(findings[0]["message"].as_str().unwrap().ends_with("and 39 more"), "{findings}");
        finished.requests().iter().filter(|request| request.verb == "get" && request.resource == "pods").count()
    };
    assert_eq!(check(), 8);

    // The first list is that of the inventory.
    let lists = AtomicUsize::new(0);
    proxy.intercept(move |request| {
        let is_list = request.verb == "list" && request.resource == "pods";
        if is_list && lists.fetch_add(1, Ordering::Relaxed) > 0 { Verdict::Fail(403) } else { Verdict::Pass }
    });
    assert_eq!(check(), 40);
    node.delete();
}
