//! References to a namespace's labels, and policies with a selector of their own.

use serde_json::{Value, json};

use super::world::{NAMESPACE_WATCH, World};
use crate::api::Status;

const TENANT: &str = "$(namespace.labels.example.com/tenant)";

fn namespaces(value: &str) -> Value {
    json!({"namespaceSelector": {"matchLabels": {"tenant": value}}})
}

fn with_tenant(world: &mut World, tenant: &str) {
    let labels = json!({"tier": "app", "example.com/tenant": tenant});
    world.observe(NAMESPACE_WATCH, json!({"metadata": {"name": "app", "labels": labels}}));
}

fn declare(world: &mut World, spec: &Value) {
    world.set("a", &[], &json!({"policies": [{"name": "p", "spec": spec}]}));
}

/// The spec of the policy once nothing is left to write.
fn settled(world: &mut World) -> Value {
    world.settle();
    world.specs().remove("p").unwrap()
}

#[test]
fn a_reference_takes_the_namespaces_value_and_follows_a_relabel() {
    let pods = |name, tenant| json!({"podSelector": {"matchExpressions": [{"key": "k", "operator": "NotIn", "values": ["x", name, tenant]}]}});
    let mut world = World::new();
    declare(&mut world, &json!({"ingress": [{"from": [namespaces(TENANT), pods("$(namespace.name)", TENANT)]}]}));
    for tenant in ["blue", "green"] {
        with_tenant(&mut world, tenant);
        assert_eq!(settled(&mut world)["ingress"], json!([{"from": [namespaces(tenant), pods("app", tenant)]}]));
    }
    with_tenant(&mut world, "");
    assert_eq!(settled(&mut world)["ingress"], Value::Null, "an empty value names no tenant");
}

#[test]
fn a_missing_label_drops_the_peer_and_then_the_rule_but_never_the_direction() {
    let (ports, fixed) = (json!([{"protocol": "TCP", "port": 80}]), namespaces("shared"));
    let excluding =
        json!({"podSelector": {"matchExpressions": [{"key": "k", "operator": "NotIn", "values": ["x", TENANT]}]}});
    let cases = [
        (
            json!({"ingress": [{"from": [namespaces(TENANT), fixed]}]}),
            json!({"policyTypes": ["Ingress"], "ingress": [{"from": [fixed]}]}),
        ),
        (json!({"ingress": [{"from": [excluding], "ports": ports}]}), json!({"policyTypes": ["Ingress"]})),
        (
            json!({"ingress": [{"from": [namespaces(TENANT)]}, {"ports": ports}]}),
            json!({"policyTypes": ["Ingress"], "ingress": [{"ports": ports}]}),
        ),
        (json!({"egress": [{"to": [namespaces(TENANT)]}]}), json!({"policyTypes": ["Ingress", "Egress"]})),
        (
            json!({"policyTypes": ["Egress"], "egress": [{"to": [namespaces(TENANT)]}]}),
            json!({"policyTypes": ["Egress"]}),
        ),
    ];
    for (declared, mut expected) in cases {
        let mut world = World::new();
        declare(&mut world, &declared);
        expected["podSelector"] = json!({});
        assert_eq!(settled(&mut world), expected, "{declared}");
    }
}

#[test]
fn the_status_names_a_namespace_that_lacks_a_label_once_whichever_crd_stores_it() {
    let earlier_crd = |status: &mut Status| {
        (status.leftover_policies, status.namespaces_missing_labels, status.missing_labels) = Default::default();
    };
    let listed = json!([{"namespace": "app", "labels": ["example.com/tenant"]}]);
    for (crd, listed) in [((|_| {}) as fn(&mut Status), listed), (earlier_crd, Value::Null)] {
        let mut world = World::new();
        declare(&mut world, &json!({"ingress": [{"from": [namespaces(TENANT)]}]}));
        settled(&mut world);
        world.record_status(crd).unwrap();
        let status = &world.last_set["status"];
        assert_eq!((&status["missingLabels"], &status["conditions"][0]["status"]), (&listed, &json!("True")));
        assert!(status["conditions"][0]["message"].as_str().unwrap().ends_with("example.com/tenant in namespace app"));
        assert_eq!(world.record_status(crd), None);
    }
}

#[test]
fn a_reference_is_refused_outside_a_peer_and_in_any_other_form() {
    let selector = json!({"matchLabels": {"k": TENANT}});
    let entry = |fields: Value| {
        let mut entry = json!({"name": "p", "spec": {}});
        entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        json!({"policies": [entry]})
    };
    let peer = |peer: Value| entry(json!({"spec": {"ingress": [{"from": [peer]}]}}));
    let misplaced = "a reference works only in the peers";
    let cases = [
        (entry(json!({"spec": {"podSelector": selector}})), misplaced),
        (entry(json!({"namespaceSelector": selector})), misplaced),
        (entry(json!({"labels": {"k": "$(namespace.name)"}})), misplaced),
        (json!({"namespaceSelector": selector}), misplaced),
        (peer(namespaces("team-$(namespace.name)")), "is not a valid reference"),
        (peer(namespaces("$(namespace.label.tenant)")), "is not a valid reference"),
        (peer(namespaces("${namespace.name}")), "is not a valid reference"),
        (peer(namespaces("$(namespace.labels.)")), "is not a valid key"),
        (peer(json!({"podSelector": {"matchLabels": {"$(namespace.name)": "v"}}})), "is not a valid key"),
        (peer(json!({"ipBlock": {"cidr": TENANT}})), "is not a valid CIDR"),
        (entry(json!({"namespaceSelector": {}})), "an empty selector is refused"),
    ];
    for (overrides, cause) in cases {
        let mut world = World::new();
        world.set("a", &[], &overrides);
        let error = world.state.set("a").unwrap().value.as_ref().unwrap().rules.as_ref().unwrap_err().to_string();
        assert!(error.contains(cause), "{overrides}: {error}");
    }
}

#[test]
fn a_policy_that_its_own_selector_leaves_out_follows_on_deselect() {
    let all_but = |name| json!({"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [name]}]});
    let nothing = json!({"matchLabels": {"teir": "app"}});
    let cases = [
        (all_but("other"), "Delete", ["AsDeclared", "Missing"]),
        (all_but("app"), "Keep", ["Kept", "Missing"]),
        (all_but("app"), "Delete", ["Missing", "Deselected"]),
        (nothing, "Delete", ["NothingSelected", "Missing"]),
    ];
    for (selector, on_deselect, expected) in cases {
        let mut world = World::new();
        world.namespace("other", "app");
        world.namespace("unselected", "db");
        world.policy("p", "a", "a/app/p");
        let policies = json!([{"name": "p", "namespaceSelector": selector, "spec": {}}, {"name": "q", "spec": {}}]);
        world.set("a", &[], &json!({"policies": policies, "onDeselect": on_deselect}));
        assert_eq!(world.reasons("app"), expected, "{selector}");
        assert!(world.reasons("unselected").is_empty(), "it only narrows");
    }
}

#[test]
fn adopting_a_leftover_names_the_set_that_left_it() {
    let mut world = World::new();
    world.policy("p", "earlier", "earlier/app/p");
    world.set("a", &["p"], &json!({"adopt": true}));
    let findings = world.plan(&crate::state::Key::Namespace("app".into()));
    assert_eq!(findings[0].message, r#"it was left behind by set "earlier", and set a has adopt: true"#);
}
