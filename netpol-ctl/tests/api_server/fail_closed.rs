//! No mistake in a set opens traffic.

use testkit::{
    Value,
    fixtures::network_policies::{PolicySet, allow_port, deny_all, policies_in, wait_for_reason, wait_until_ready},
    json,
};

use crate::{controller, scene::Scene};

/// The JSON pointer and the field path of each map in `value`.
fn maps(value: &Value, pointer: &str, path: &str) -> Vec<(String, String)> {
    let children: Vec<_> = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), format!("{path}.{key}"), child)).collect(),
        Value::Array(list) => {
            (0..).zip(list).map(|(at, child)| (format!("{at}"), format!("{path}[{at}]"), child)).collect()
        }
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(key, path, child)| maps(child, &format!("{pointer}/{key}"), &path));
    value.is_object().then(|| (pointer.to_owned(), path.to_owned())).into_iter().chain(below).collect()
}

#[test]
fn an_unknown_field_at_any_level_is_named_and_stops_every_write() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let selector = json!({"matchExpressions": [{"key": "tier", "operator": "In", "values": [name]}]});
    let peers = json!([{"podSelector": selector, "namespaceSelector": selector}, {"ipBlock": {"cidr": "10.0.0.0/8"}}]);
    let ports = json!([{"port": 80}]);
    let spec = json!({
        "podSelector": selector, "ingress": [{"from": peers, "ports": ports}], "egress": [{"to": peers, "ports": ports}],
    });
    // Were one of these sets taken for valid, it would create its policy.
    let valid = PolicySet::new(name).with("namespaceSelector", selector).policy("rich", spec);
    let mut places = maps(&valid.0["spec"], "/spec", "spec");
    places.push((String::new(), String::new()));
    assert_eq!(places.len(), 26);
    let sets = places.iter().enumerate().map(|(number, (pointer, _))| {
        let mut set = valid.clone();
        set.0["metadata"]["name"] = format!("{name}-{number}").into();
        set.0.pointer_mut(pointer).unwrap()["form"] = json!([{"app": "web"}]);
        set.apply(cluster)
    });
    let sets: Vec<_> = sets.collect();

    for (set, (_, path)) in sets.iter().zip(&places) {
        let message = wait_for_reason(set, "InvalidSpec");
        assert!(message.starts_with(format!("{path}.form: unknown field").trim_start_matches('.')), "{message}");
        assert_eq!(set.field("/status/conditions/0/status"), "False");
        let events = cluster.events(set);
        assert!(matches!(&events[..], [only] if only.warning && only.note == message), "{events:?}");
    }
    scene.assert_quiet();
    assert!(policies_in(cluster, &namespace).is_empty());
}

#[test]
fn a_set_that_is_invalid_suspended_or_terminating_keeps_its_policies() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let set = PolicySet::new(name).policy("deny", deny_all()).apply(cluster);
    wait_until_ready(&set);

    let renamed = PolicySet::new(name).policy("web", allow_port(80));
    let twice = renamed.clone().policy("web", allow_port(81));
    let cases = [
        (twice, "InvalidSpec", r#"spec.policies[1].name: "web" appears twice"#),
        (renamed.clone().with("suspend", json!(true)), "Suspended", "suspend is true"),
    ];
    for (manifest, reason, words) in cases {
        manifest.apply(cluster);
        assert!(wait_for_reason(&set, reason).contains(words));
    }
    set.patch(json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    set.delete();
    renamed.apply(cluster);
    scene.assert_quiet();
    set.patch(json!({"metadata": {"finalizers": null}}));
    assert_eq!(scene.policy_writes(), ["create deny"]);
    assert_eq!(policies_in(cluster, &namespace), ["deny"]);
}

#[test]
fn the_api_server_refuses_what_its_schema_can_see() {
    let Scene { cluster, name, .. } = &Scene::served();
    let set = || PolicySet::new(name);
    let many = |count| (0..count).fold(set(), |set, number| set.policy(&format!("p{number}"), deny_all()));
    let cases = [
        (set().with("namespaceSelector", json!({})), "an empty selector is refused"),
        (set().with("namespaceSelector", json!({"matchLabels": {}, "matchExpressions": null})), "an empty selector"),
        (set().with("namespaceSelector", json!({"tier": "app"})), "an empty selector"),
        (set().with("namespaceSelector", Value::Null), "either namespaceSelector or allNamespaces"),
        (set().with("allNamespaces", json!(true)), "either namespaceSelector or allNamespaces"),
        (set().with("policies", Value::Null), "spec.policies: Required"),
        (set().policy("dash", json!({"ingress": [null]})), "spec.policies[0].spec.ingress[0]"),
        (many(201), "at most 200"),
        (PolicySet::new(&"n".repeat(64)), "63"),
    ];
    for (set, words) in cases {
        let refusal = cluster.try_create(set.0).unwrap_err();
        assert!(refusal.message.contains(words), "{refusal:?}");
    }
    cluster.create_all([many(200).0, PolicySet::new(&format!("{name:n<63}")).0]);
    assert!(controller(cluster).check(&[]).iter().all(|finding| !finding.name.starts_with(name)));
}
