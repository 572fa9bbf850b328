//! What stops a guard, and what it says then.

use std::net::TcpListener;

use testkit::{
    Cluster, Object,
    fixtures::finalizers::{FINALIZER, finalizers, grant, set_finalizers, wait_for_phase},
    json, wait_eq, wait_until,
};

use crate::{Scene, readiness, wait_until_blocked};

/// The address of a webhook that hangs up on every caller.
fn dead_webhook() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    url
}

/// An admin's `check` has every permission and tries no write, so it meets no obstacle itself.
#[track_caller]
fn assert_check_reports(scene: &Scene, guard: &Object, reason: &str, words: &str) {
    let findings = scene.controller.clone().as_admin().check(&[]);
    let finding = findings.iter().find(|finding| finding.name == guard.name);
    assert!(finding.is_some_and(|it| it.reason == reason && it.message.contains(words)), "{findings:?}");
}

#[test]
fn a_dead_admission_webhook_is_named_and_retried_and_does_not_keep_the_hold() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let guard = scene.guarded(json!({"hold": true}));
    let webhook = scene.cluster.create(json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": scene.namespace},
        "webhooks": [{
            "name": "validate.example.com", "clientConfig": {"url": dead_webhook()},
            "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "rules": [{"apiGroups": [scene.group()], "apiVersions": ["*"], "resources": ["*"], "operations": ["UPDATE"]}],
        }],
    }));
    wait_until("the webhook to take effect", || stuck.try_patch(json!({})).is_err());
    wait_eq(|| finalizers(&scene.workload), [scene.hold()]);
    scene.uninstall();
    wait_until_blocked(
        &guard,
        "WebhookFailing",
        &format!("kubectl delete validatingwebhookconfigurations.admissionregistration.k8s.io/{}", webhook.name),
    );
    assert_check_reports(&scene, &guard, "WebhookFailing", "validate.example.com");
    webhook.delete();
    stuck.wait_until_gone();
    wait_for_phase(&guard, "Released");
}

/// A CRD that can't be converted stalls the garbage collector, so this has a cluster of its own.
#[test]
fn a_dead_conversion_webhook_blocks_only_when_stored_versions_are_mixed() {
    let scene = Scene::on(Cluster::fresh_with("clusterrole-aggregation-controller"));
    let (old, url) = (scene.stuck_widget("old"), dead_webhook());
    let store_at = |storage: &str| {
        let versions = ["v2", "v1"].map(|name| {
            let mut version = scene.crd.field("/spec/versions/0");
            (version["name"], version["storage"]) = (json!(name), json!(name == storage));
            version
        });
        let webhook = json!({"clientConfig": {"url": url}, "conversionReviewVersions": ["v1"]});
        scene
            .crd
            .patch(json!({"spec": {"versions": versions, "conversion": {"strategy": "Webhook", "webhook": webhook}}}));
    };
    store_at("v2");
    wait_until("the webhook to take effect", || old.try_patch(json!({})).is_err());
    let guard = scene.guard(json!({"assumeInstalled": true}));
    let _running = scene.controller.run(&[]);
    wait_until_blocked(&guard, "WebhookFailing", &url);

    store_at("v1");
    wait_for_phase(&guard, "Released");
    assert!(!old.exists());
}

#[test]
fn a_missing_permission_is_named_until_it_is_granted() {
    let scene = Scene::served();
    scene.cluster.install_crd(scene.cluster.minimal_crd(&scene.api_version(), "Gadget", false));
    let mut gadget = scene.widget_manifest("stuck", &[FINALIZER]);
    gadget["kind"] = json!("Gadget");
    let gadget = scene.cluster.create(gadget);
    gadget.delete();
    let resources = json!([{"group": scene.group(), "resource": "gadgets", "finalizers": [FINALIZER]}]);
    let guard = scene.guard(json!({"resources": resources, "assumeInstalled": true}));
    for verbs in [&["get", "list", "watch"][..], &["patch"]] {
        let rule = format!("resources: [gadgets], verbs: [{}]", verbs.join(", "));
        wait_for_phase(&guard, "Blocked");
        wait_until(&rule, || readiness(&guard).1.contains(&rule));
        assert_eq!(readiness(&guard).0, "MissingRight");
        assert_check_reports(&scene, &guard, "MissingRight", &rule);
        assert_eq!(scene.running().probe("/readyz"), 200);
        let rule = json!({"apiGroups": [scene.group()], "resources": ["gadgets"], "verbs": verbs});
        grant(&scene.cluster, &scene.controller.install(), rule);
    }
    gadget.wait_until_gone();
}

#[test]
fn a_guard_that_can_not_work_says_why_and_strips_nothing() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let guard = scene.guard(json!({"assumeInstalled": true, "gracePeriod": "0"}));
    wait_until_blocked(&guard, "InvalidSpec", "spec.gracePeriod");
    assert!(stuck.exists());
}

#[test]
fn a_typo_that_would_widen_a_guard_makes_it_invalid_however_it_is_applied() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    let mut manifest = scene.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
    let typos = [
        ("/spec/resources/0", "namespace", json!("shop"), "did you mean spec.resources[].namespaces?"),
        ("/spec/resources/0", "namespaces", json!(null), "namespaces: has no value"),
        ("", "namespaces", json!(["shop"]), "the top level: unknown field `namespaces`"),
    ];
    for (index, (parent, key, value, words)) in typos.into_iter().enumerate() {
        let mut typed = manifest.clone();
        typed.pointer_mut(parent).unwrap()[key] = value;
        let laptop = scene.controller.clone().stdin(typed.to_string());
        laptop.once(&["-f", "-"]).assert_refused(&["InvalidSpec", words]);
        for server_side in [false, true] {
            typed["metadata"]["name"] = json!(format!("{}-{index}-{server_side}", scene.namespace));
            let apply = ["apply", &format!("--server-side={server_side}"), "-f", "-"];
            scene.cluster.try_kubectl(&apply, &typed.to_string()).unwrap();
            let guard = scene.cluster.object_of(&typed);
            wait_until_blocked(&guard, "InvalidSpec", words);
            guard.delete();
        }
    }

    // This fix changes only kubectl's annotation, and so not the generation.
    manifest["spec"]["resources"][0]["namespaces"] = json!(null);
    scene.cluster.try_kubectl(&["apply", "-f", "-"], &manifest.to_string()).unwrap();
    wait_until_blocked(&scene.cluster.object_of(&manifest), "InvalidSpec", "has no value");
    assert!(stuck.exists());
    manifest["spec"]["resources"][0].as_object_mut().unwrap().remove("namespaces");
    scene.cluster.try_kubectl(&["apply", "-f", "-"], &manifest.to_string()).unwrap();
    stuck.wait_until_gone();
}

#[test]
fn an_operator_that_still_runs_is_noticed_even_if_nothing_was_stripped() {
    let scene = Scene::served();
    let guard = scene.guarded(json!({}));
    scene.uninstall();
    wait_for_phase(&guard, "Released");
    let widget = scene.widget("new", &[]);
    set_finalizers(&widget, &[FINALIZER]);
    widget.delete();
    wait_until_blocked(&guard, "FinalizerPutBack", "/new");
    wait_eq(|| guard.field("/status/terminating"), 1);

    scene.install();
    wait_for_phase(&guard, "Guarding");
    assert!(widget.exists());
}

#[test]
fn a_namespace_in_the_metadata_of_a_file_is_not_taken_for_every_namespace() {
    let scene = Scene::alone();
    let stuck = scene.stuck_widget("stuck");
    for (key, value) in [("namespace", json!("shop")), ("namespaces", json!(["shop"]))] {
        let mut manifest = scene.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
        manifest["metadata"][key] = value;
        let laptop = scene.controller.clone().stdin(manifest.to_string());
        laptop.once(&["-f", "-"]).assert_refused(&["InvalidSpec", "cluster-scoped"]);
        assert_eq!((laptop.once(&["-f", "-", "-n", "default"]).code, stuck.exists()), (0, true));
    }
}

#[test]
fn a_rescue_fails_while_an_invalid_guard_in_the_cluster_protects_its_object() {
    let scene = Scene::alone();
    let stuck = scene.stuck_widget("stuck");
    let mut invalid = scene.guard_manifest(json!({"gracePeriod": "0"}));
    invalid["metadata"]["name"] = json!(format!("{}-invalid", scene.namespace));
    scene.cluster.create(invalid);
    let finished = scene.rescue(|_| {}).once(&["-f", "-"]);
    assert!(finished.code == 1 && finished.stderr.contains("is invalid") && stuck.exists());
}
