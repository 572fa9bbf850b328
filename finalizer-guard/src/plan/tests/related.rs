use std::time::Duration;

use outrigger_common::{Context, Mode, Name, kinds};
use serde_json::{Value, json};

use super::world::{HOLD, LISTED, NOW, World, change, metadata, widgets};
use crate::{
    api::{GUARDS, Phase},
    plan::{plan, timers},
    state::{Event, Key, Origin, RelatedChange},
};

/// The operator is gone, and nobody has deleted its one object. With `failure`, the namespace is terminating.
fn released(failure: Option<&str>) -> World {
    let mut world = World::new();
    world.guard("a", &json!({"assumeInstalled": true}));
    world.widget("alive", metadata(&[LISTED], false));
    let mut namespace = metadata(&[], failure.is_some()).unwrap();
    namespace["metadata"]["labels"] = json!({"team": "shop"});
    namespace["status"] =
        json!({"conditions": [{"type": "NamespaceDeletionContentFailure", "status": "True", "message": failure}]});
    world.see(Event::Related(RelatedChange::Namespace(change(GUARDS, Name::cluster("ns"), Some(namespace)))));
    world
}

fn address() -> Value {
    json!({"service": {"namespace": "ns", "name": "webhook"}})
}

fn add_service(world: &mut World) {
    let service = change(GUARDS, Name::namespaced("ns", "webhook"), metadata(&[], false));
    world.see(Event::Related(RelatedChange::Service(service)));
}

fn add_webhook(world: &mut World, field: &str, value: Value) {
    let rule =
        json!({"operations": ["DELETE"], "apiGroups": ["example.com"], "apiVersions": ["*"], "resources": ["widgets"]});
    let mut webhook = json!({"name": "check.example.com", "clientConfig": address(), "rules": [rule]});
    match field.strip_prefix("rule.") {
        Some(field) => webhook["rules"][0][field] = value,
        None => webhook[field] = value,
    }
    let [mutating, _] = kinds::webhook::CONFIGURATIONS;
    let configuration = change(mutating, Name::cluster("acme"), Some(json!({"metadata": {}, "webhooks": [webhook]})));
    world.see(Event::Related(RelatedChange::Configuration(configuration)));
}

#[test]
fn a_webhook_without_its_service_blocks_only_if_it_certainly_fails_a_delete() {
    let cases = [
        ("failurePolicy", json!("Fail"), true),
        ("failurePolicy", json!("Ignore"), false),
        ("clientConfig", json!({"url": "https://example.com"}), false),
        ("namespaceSelector", json!({"matchLabels": {"team": "shop"}}), true),
        ("namespaceSelector", json!({"matchLabels": {"team": "bank"}}), false),
        ("objectSelector", json!({}), true),
        ("objectSelector", json!({"matchLabels": {"a": "b"}}), false),
        ("matchConditions", json!([{"name": "a", "expression": "false"}]), false),
        ("rule.operations", json!(["*"]), true),
        ("rule.operations", json!(["CREATE", "UPDATE"]), false),
        ("rule.apiGroups", json!([""]), false),
        ("rule.apiVersions", json!(["v9"]), false),
        ("rule.resources", json!(["*/*"]), true),
        ("rule.resources", json!(["widgets/status", "gadgets"]), false),
        ("rule.scope", json!("Cluster"), false),
    ];
    for (field, value, blocks) in cases {
        let (mut world, context) = (released(None), Context::at(NOW));
        add_webhook(&mut world, field, value.clone());
        let (reason, message) = world.report(&context);
        assert_eq!(reason, if blocks { "WebhookFailing" } else { "Released" }, "{field}: {value}");
        assert_eq!(
            message.ends_with("kubectl delete mutatingwebhookconfigurations.admissionregistration.k8s.io/acme"),
            blocks
        );
        add_service(&mut world);
        assert_eq!(world.report(&context).0, "Released");
    }
}

#[test]
fn a_namespaces_condition_counts_only_while_the_webhook_is_configured_and_an_object_is_not_deleted() {
    let (mut world, context) = (released(Some("failed calling webhook \"check.example.com\": EOF")), Context::at(NOW));
    add_service(&mut world);
    assert_eq!(world.report(&context).0, "Released");
    add_webhook(&mut world, "failurePolicy", json!("Fail"));
    assert_eq!(world.report(&context).0, "WebhookFailing");
    world.widget("alive", metadata(&[LISTED], true));
    assert_eq!(world.report(&context).0, "Releasing");
}

#[test]
fn a_conversion_webhook_blocks_if_a_namespace_says_so_or_the_preferred_version_needs_its_missing_service() {
    let failure = "conversion webhook for example.com/v1, Kind=Widget failed: EOF";
    let cases = [
        ("v1", false, None, true),
        ("v2", false, None, false),
        ("v1", true, None, false),
        ("v1", true, Some(failure), true),
        ("v1", true, Some(&*failure.replace("Widget", "Gadget")), false),
    ];
    for (storage, has_service, failure, blocks) in cases {
        let mut world = released(failure);
        let versions = ["v1", "v2"].map(|name| json!({"name": name, "served": true, "storage": name == storage}));
        let conversion = json!({"webhook": {"clientConfig": address()}});
        let spec =
            json!({"names": {"kind": "Widget"}, "scope": "Namespaced", "versions": versions, "conversion": conversion});
        world.see(Event::Crd(change(GUARDS, widgets().crd_name(), Some(json!({"metadata": {}, "spec": spec})))));
        if has_service {
            add_service(&mut world);
        }
        let (_, message) = world.report(&Context::at(NOW));
        assert_eq!(
            message.contains("kubectl patch customresourcedefinitions.apiextensions.k8s.io/widgets.example.com"),
            blocks,
            "{storage} {failure:?}: {message}"
        );
    }
}

#[test]
fn a_rescue_gives_a_namespace_time_to_finish_and_check_does_not() {
    let mut world = released(Some("it failed"));
    let guard = world.0.guards.get_mut("a").unwrap();
    (guard.origin, guard.phase) = (Origin::File, Some(Phase::Released));
    world.widget("alive", metadata(&[LISTED], true));
    world.widget("alive", None);
    for (mode, seconds, says_so) in [(Mode::Run, 14, false), (Mode::Run, 15, true), (Mode::Check, 0, true)] {
        let (key, context) =
            (Key::Report("a".into()), Context::at(NOW).with_mode(mode).with_age(Duration::from_secs(seconds)));
        assert_eq!(plan(&world.0, &key, &context).iter().any(|it| it.reason == "StillTerminating"), says_so);
        assert_eq!(timers(&world.0, &key, &context).len(), usize::from(mode == Mode::Run));
    }
}

#[test]
fn the_namespace_flag_leaves_other_objects_and_holds_alone_and_does_not_shorten_a_hold() {
    for (scope, grace, due) in [("ns", "0s", "unhold a"), ("ns", "1h", ""), ("other", "0s", "")] {
        let mut world = World::new();
        world.0.scope.only = vec![scope.into()];
        world.guard("a", &json!({"hold": true, "gracePeriod": grace}));
        world.operator("a", metadata(&[HOLD], true));
        for name in [Name::namespaced("shop", "stuck"), Name::cluster("stuck")] {
            world.see(Event::Object(widgets(), change(GUARDS, name, metadata(&[LISTED], true))));
        }
        assert_eq!(world.due(&Context::at(NOW)), due, "{scope} {grace}");
    }
}
