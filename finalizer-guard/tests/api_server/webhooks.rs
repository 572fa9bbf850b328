//! Webhooks that an uninstall leaves behind.

use testkit::{
    Cluster, Object, Value,
    fixtures::finalizers::{FINALIZER, wait_for_phase},
    json, wait_until,
};

use crate::{Scene, readiness, wait_until_blocked};

/// A webhook whose Service does not exist. The fields of `more` replace the defaults.
fn leave_webhook(scene: &Scene, more: &Value) -> Object {
    let mut webhook = json!({
        "name": format!("validate.{}", scene.group()), "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"service": {"namespace": scene.namespace, "name": "webhook"}},
        "rules": [{
            "apiGroups": [scene.group()], "apiVersions": ["*"], "resources": ["widgets"], "operations": ["UPDATE", "DELETE"],
        }],
    });
    webhook.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    scene.cluster.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": scene.namespace}, "webhooks": [webhook],
    }))
}

#[test]
fn a_webhook_that_fails_the_deletion_of_a_namespace_is_named() {
    let scene = Scene::served();
    let widget = scene.widget("one", &[FINALIZER]);
    // We can't evaluate this, so only the namespace's condition shows the failure.
    let webhook = leave_webhook(&scene, &json!({"matchConditions": [{"name": "always", "expression": "true"}]}));
    wait_until("the webhook to take effect", || widget.try_patch(json!({})).is_err());
    scene.cluster.object("v1", "Namespace", "", &scene.namespace).delete();
    let guard = scene.guard(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
    let fix = format!("kubectl delete validatingwebhookconfigurations.admissionregistration.k8s.io/{}", webhook.name);
    wait_until_blocked(&guard, "WebhookFailing", &fix);
    let finished = scene.rescue(|_| ()).once(&["-f", "-"]);
    assert_eq!((finished.code, finished.stderr.contains(&fix)), (1, true));

    webhook.delete();
    widget.wait_until_gone();
    wait_for_phase(&guard, "Released");
}

#[test]
fn check_foresees_that_a_webhook_like_cert_managers_refuses_the_strips() {
    let scene = Scene::on(Cluster::shared());
    let stuck = scene.stuck_widget("stuck");
    let exempt = json!({"key": "cert-manager.io/disable-validation", "operator": "NotIn", "values": ["true"]});
    let rule = json!({"apiGroups": [scene.group()], "apiVersions": ["v1"], "resources": ["*/*"], "operations": ["CREATE", "UPDATE"]});
    let webhook = leave_webhook(&scene, &json!({"rules": [rule], "namespaceSelector": {"matchExpressions": [exempt]}}));
    wait_until("the webhook to take effect", || stuck.try_patch(json!({})).is_err());
    let laptop = scene.rescue(|_| ());
    let is_blocked = || {
        laptop.check(&["-f", "-"]).iter().any(|it| it.reason == "WebhookFailing" && it.message.ends_with(&webhook.name))
    };
    assert!(is_blocked());

    let namespace = scene.cluster.object("v1", "Namespace", "", &scene.namespace);
    namespace.patch(json!({"metadata": {"labels": {"cert-manager.io/disable-validation": "true"}}}));
    assert!(!is_blocked());
    assert_eq!((laptop.once(&["-f", "-"]).code, stuck.exists()), (0, false));
    webhook.delete();
}

#[test]
fn without_the_optional_permissions_the_guard_strips_and_says_what_it_could_not_read() {
    let scene = Scene::alone();
    let (stuck, alive) = (scene.stuck_widget("stuck"), scene.widget("alive", &[FINALIZER]));
    let running = scene.controller.clone().account(scene.account_without_related_objects()).run(&[]);
    let guard = scene.guarded(json!({"gracePeriod": "0s"}));
    assert_eq!(running.logged("WARN"), [] as [Value; 0]);
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    assert_eq!((stuck.exists(), alive.exists(), running.probe("/readyz")), (false, true, 200));
    let unread = "cannot be read: mutatingwebhookconfigurations, namespaces, validatingwebhookconfigurations";
    assert!(readiness(&guard).1.ends_with(unread), "{:?}", readiness(&guard));
    running.wait_for_log("resources: [namespaces]");
}
