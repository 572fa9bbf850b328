//! The scanner pod of a node that is gone.

use outrigger_common::WatchStatus;
use testkit::fixtures::compliance::{Manifest, node, scan, scanner};

use super::{NS, World, forbidden};
use crate::objects::{NODES, SCAN_NAMES};

const ON: &str = "--repair=failed-pods";

fn orphan() -> Manifest {
    scanner(NS, "a", Some("gone")).unschedulable(900)
}

#[test]
fn it_is_deleted_on_request_even_after_its_scan() {
    for scans in [vec![], vec![scan(NS, "a").counted(0)]] {
        assert!(World::new(&[ON], [orphan()]).with(scans.clone()).finding("OrphanedPod").action.is_some());
        World::new(&[], [orphan()]).with(scans).assert_reports("OrphanedPod", "--repair does not list failed-pods");
    }
    World::new(&[ON], [orphan()]).watch(SCAN_NAMES, forbidden()).assert_reports("OrphanedPod", "grant the rule");
}

#[test]
fn other_pods_are_not_mistaken_for_orphans() {
    let cases = [
        World::new(&[ON], [orphan(), node("gone", "another-pool")]),
        World::new(&[ON], [orphan().spec("nodeName", "gone")]),
        World::new(&[ON], [scanner(NS, "a", None).unschedulable(900)]),
        World::new(&[ON], [orphan()]).watch(NODES, forbidden()),
        World::new(&[ON], [orphan()]).watch(NODES, WatchStatus::Syncing),
        World::new(&[ON, "-n=tenant"], [orphan()]),
    ];
    for (number, world) in cases.into_iter().enumerate() {
        assert_eq!(world.reasons(), [""; 0], "case {number}");
    }
}
