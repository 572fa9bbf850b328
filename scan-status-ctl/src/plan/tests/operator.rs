//! Finding the operator's Deployment, or finding that it is gone.

use testkit::{
    Value,
    fixtures::compliance::{Manifest, deployment},
    json,
};

use super::{NS, forbidden, n1_scanner, node_scan, running, started};
use crate::objects::DEPLOYMENTS;

fn available(name: &str, template: Value) -> Manifest {
    deployment(NS, name, 1).spec("template", template).status("availableReplicas", 1)
}

fn operand() -> Manifest {
    let container = json!({"command": ["compliance-operator", "resultserver"]});
    available(
        "a-rs",
        json!({"metadata": {"labels": {"workload": "resultserver"}}, "spec": {"containers": [container]}}),
    )
}

#[test]
fn a_deleted_operator_is_named_only_where_it_ran_and_the_deployments_are_known() {
    for world in [running([operand()]), running([operand(), n1_scanner().succeeded(900)])] {
        world.assert_reports("OperatorUnavailable", "compliance-operator does not exist");
        assert_eq!(world.finding("OperatorUnavailable").detail, ["kubectl get deployments --all-namespaces"]);
        assert!(!world.watch(DEPLOYMENTS, forbidden()).reasons().contains(&"OperatorUnavailable"));
    }
    let elsewhere = started("PENDING", [available("web", json!({}))]);
    assert_eq!(elsewhere.finding("NoProgress").detail, ["kubectl get deployments --all-namespaces"]);
}

#[test]
fn an_operator_is_recognised_under_another_name() {
    let templates = [
        json!({"metadata": {"labels": {"name": "compliance-operator"}}}),
        json!({"spec": {"serviceAccountName": "compliance-operator"}}),
        json!({"spec": {"containers": [{"command": ["compliance-operator", "operator"]}]}}),
    ];
    for renamed in templates.map(|template| available("co", template)) {
        assert_eq!(running([operand(), renamed.clone()]).reasons(), [""; 0]);
        let waiting = started("PENDING", [renamed.clone()]).finding("NoProgress");
        assert!(waiting.detail[0].starts_with("kubectl logs deployments.apps/co "), "{waiting:?}");
        running([renamed.status("availableReplicas", 0)]).assert_reports("OperatorUnavailable", "/co has no ready");
    }
}

#[test]
fn a_scan_whose_operator_is_in_another_namespace_is_unknown_and_not_stuck() {
    let stored_in =
        |home| started("RUNNING", [node_scan("RUNNING").status("resultsStorage", json!({"namespace": home}))]);
    assert_eq!(stored_in(NS).reasons(), ["PodMissing"]);
    assert_eq!(stored_in("compliance").reasons(), ["StallsUnknown"]);
    stored_in("compliance").assert_reports("StallsUnknown", "--operator-namespace=compliance");
}
