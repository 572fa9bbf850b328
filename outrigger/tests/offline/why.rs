//! The causes of a stuck deletion, other than an operator.

use testkit::{
    Value,
    fixtures::deletions::{dead_node, pod_on, webhook},
    json,
};

use crate::{DELETED, causes, check, command, deleted, folder, list, namespace, object, run, why, with};

#[track_caller]
fn assert_causes(target: &str, objects: &[Value], expected: &[&str]) {
    let tree = why(target, objects, &["--assume-complete"]);
    assert_eq!(causes(&tree), expected, "{tree:#}");
}

fn terminating_shop() -> Value {
    with(namespace("shop"), "metadata.deletionTimestamp", DELETED)
}

#[test]
fn a_pod_waits_for_its_grace_period_and_then_for_its_node() {
    let pod = |until| {
        let pod = with(pod_on("worker", "shop", "db"), "metadata.deletionGracePeriodSeconds", 30);
        with(pod, "metadata.deletionTimestamp", until)
    };
    let ready = with(dead_node("worker"), "status.conditions.0.status", "True");
    assert_causes("po/db", &[pod("2026-03-01T13:00:10Z"), dead_node("worker")], &["InGracePeriod"]);
    assert_causes("po/db", &[pod(DELETED), dead_node("worker")], &["GracePeriodOver", "NodeNotReady"]);
    assert_causes("po/db", &[pod(DELETED), ready], &["GracePeriodOver", "PodNotStopping"]);
    assert_causes("po/db", &[pod(DELETED)], &["GracePeriodOver", "NodeMissing"]);
}

#[test]
fn a_volume_waits_for_its_claim_and_a_claim_for_a_pod_that_has_a_node() {
    let claim = deleted(object("v1", "PersistentVolumeClaim", "data"), "kubernetes.io/pvc-protection");
    let volume = deleted(
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "disk"}}),
        "kubernetes.io/pv-protection",
    );
    let volume = with(volume, "spec.claimRef", json!({"namespace": "shop", "name": "data"}));
    let pod = pod_on("worker", "shop", "db");
    assert_causes("pv/disk", &[volume, claim.clone(), pod.clone()], &["VolumeBound", "ClaimInUse", "NotDeleted"]);
    assert_causes("pvc/data", &[claim, with(pod, "spec.nodeName", Value::Null)], &["ControllerManagerPending"]);
}

#[test]
fn kubernetes_own_finalizers_are_never_blamed_on_a_missing_controller() {
    let cases = [
        ("service.kubernetes.io/load-balancer-cleanup", "KubernetesFinalizer"),
        ("kubernetes.io/not-invented-yet", "KubernetesFinalizer"),
        ("orphan", "ControllerManagerPending"),
        ("guard.outrigger.dev/acme", "GuardHold"),
    ];
    for (finalizer, cause) in cases {
        let service = with(object("v1", "Service", "web"), "spec.type", "LoadBalancer");
        assert_causes("svc/web", &[deleted(service, finalizer)], &[cause]);
    }
}

#[test]
fn owners_that_wait_for_each_other_end_the_tree() {
    let owned = |name, owner| {
        let map = deleted(object("v1", "ConfigMap", name), "foregroundDeletion");
        with(map, "metadata.ownerReferences", json!([{"uid": owner, "blockOwnerDeletion": true}]))
    };
    assert_causes(
        "cm/a",
        &[owned("a", "b"), owned("b", "a")],
        &["DependentsRemain", "DependentsRemain", "OwnershipCycle"],
    );
}

#[test]
fn a_webhook_blocks_only_what_it_matches_and_only_while_it_has_no_endpoint() {
    let (map, dead) = (object("v1", "ConfigMap", "a"), webhook("shop", "", "DELETE"));
    let service = object("v1", "Service", "webhook");
    let slice = with(
        object("discovery.k8s.io/v1", "EndpointSlice", "x"),
        "endpoints",
        json!([{"conditions": {"ready": true}}]),
    );
    let slice = with(slice, "metadata.labels", json!({"kubernetes.io/service-name": "webhook"}));
    assert_causes("cm/a", &[map.clone(), dead.clone()], &["WebhookUnavailable"]);
    assert_causes("cm/a", &[map.clone(), dead.clone(), service.clone()], &["WebhookUnavailable"]);
    assert_causes("cm/a", &[map.clone(), dead.clone(), service, slice], &[]);
    let misses = [
        ("failurePolicy", json!("Ignore")),
        ("rules.0.operations", json!(["CREATE", "UPDATE"])),
        ("rules.0.resources", json!(["configmaps/status", "secrets"])),
        ("rules.0.apiGroups", json!(["apps"])),
        ("rules.0.scope", json!("Cluster")),
        ("namespaceSelector", json!({"matchLabels": {"tier": "web"}})),
        ("objectSelector", json!({"matchExpressions": [{"key": "a", "operator": "Exists"}]})),
        ("matchConditions", json!([{"name": "a", "expression": "false"}])),
    ];
    for (field, value) in misses {
        assert_causes("cm/a", &[map.clone(), with(dead.clone(), &format!("webhooks.0.{field}"), value)], &[]);
    }
}

#[test]
fn a_namespace_is_explained_by_its_objects_and_only_then_by_its_conditions() {
    let reporting = |type_, status, message| {
        with(terminating_shop(), "status.conditions", json!([{"type": type_, "status": status, "message": message}]))
    };
    let map = object("v1", "ConfigMap", "a");
    let lying = reporting("NamespaceContentRemaining", "False", "All content successfully removed");
    assert_causes("ns/shop", &[lying, deleted(map.clone(), "example.com/a")], &["ControllerMissing"]);
    let denied = reporting("NamespaceDeletionContentFailure", "True", "admission webhook \"a\" denied the request");
    assert_causes("ns/shop", &[denied, map.clone()], &["AdmissionDenied"]);
    assert_causes("ns/shop", &[terminating_shop(), map], &["ControllerManagerPending"]);
    assert_causes(
        "ns/shop",
        &[with(terminating_shop(), "spec.finalizers", json!(["example.com/a"]))],
        &["ControllerMissing"],
    );
    let incomplete = why("ns/shop", &[terminating_shop()], &[]);
    assert!(causes(&incomplete) == ["Unknown"] && incomplete["notChecked"][0].is_string(), "{incomplete:#}");
}

#[test]
fn check_reports_a_deletion_after_five_minutes_and_one_operator_once() {
    let maps = (0..50).map(|number| deleted(object("v1", "ConfigMap", &format!("map-{number}")), "example.com/a"));
    let dump = folder(&[("dump.json", list(maps.chain([terminating_shop()])))]);
    let findings = |now| {
        let ran = check(dump.path(), &["--only=deletions", "--assume-complete", "-o=json", "--as-of", now]);
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0]["findings"].take()
    };
    assert_eq!(findings("2026-03-01T12:05:00Z"), json!([]));
    let late = findings("2026-03-01T12:05:01Z");
    assert_eq!((late.as_array().unwrap().len(), &late[0]["reason"]), (1, &json!("ControllerMissing")));
    assert!(late[0]["message"].as_str().unwrap().ends_with("this affects namespace/shop and 49 more"), "{late}");
}

#[test]
fn check_reports_a_stopped_controller_manager_once() {
    let claim = |name| deleted(object("v1", "PersistentVolumeClaim", name), "kubernetes.io/pvc-protection");
    let dump = folder(&[("dump.json", list([crate::namespace("shop"), claim("a"), claim("b")]))]);
    let ran = check(dump.path(), &["--only=deletions", "--assume-complete", "-o=json", "--as-of", crate::NOW]);
    let findings = serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0]["findings"].take();
    assert_eq!((findings.as_array().unwrap().len(), &findings[0]["reason"]), (1, &json!("ControllerManagerPending")));
}

#[test]
fn a_printed_command_names_one_resource_although_its_kind_is_the_plural_of_another() {
    let crd = |kind: &str, plural: &str| {
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.a.io")},
            "spec": {
                "group": "a.io", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": true, "storage": true}],
            },
        })
    };
    let stuck = deleted(object("a.io/v1", "Setting", "x"), "a.io/cleanup");
    let objects = [crd("Setting", "settings"), crd("Settings", "settingsets"), stuck];
    let tree = why("settings.a.io/x", &objects, &["--assume-complete"]).to_string();
    assert!(tree.contains("outrigger unstick settings.a.io/x -n shop"), "{tree}");
}

#[test]
fn a_type_or_a_name_that_does_not_select_exactly_one_object_is_refused() {
    let dump = folder(&[("dump.json", list(["a.io/v1", "b.io/v1"].map(|version| object(version, "Widget", "blue"))))]);
    let cases = [
        (&["widget/blue"][..], "one of widgets.a.io, widgets.b.io"),
        (&["Widgets.v1.a.io", "red"], "there is no widget/red in namespace default"),
        (&["gadget/blue"], "no resource type \"gadget\""),
        (&["namespace"], "TYPE/NAME"),
        (&["namespace/shop/finalize"], "not the name of an object"),
    ];
    for (args, words) in cases {
        run(command(&["why", "--assume-complete", "--from"]).arg(dump.path()).args(args)).assert_refused(words);
    }
}

#[test]
fn a_type_may_have_any_served_version_and_the_start_of_a_group() {
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.a.io"},
        "spec": {"scope": "Namespaced", "names": {"kind": "Widget"}, "versions": [{"name": "v1beta1"}, {"name": "v1"}]},
    });
    let objects = [crd, object("a.io/v1", "Widget", "x"), object("networking.k8s.io/v1", "Ingress", "x")];
    let cases = [
        ("ingress.networking", "ingresses.networking.k8s.io"),
        ("ing.v1.networking", "ingresses.networking.k8s.io"),
        ("widgets.v1.a.io", "widgets.a.io"),
        ("widget.v1beta1.a.io", "widgets.v1beta1.a.io"),
    ];
    for (typed, printed) in cases {
        let tree = why(&format!("{typed}/x"), &objects, &["--assume-complete"]);
        assert_eq!(tree["fix"], format!("kubectl describe {printed}/x -n shop"));
    }
}

#[test]
fn what_could_not_be_read_is_never_called_fine_or_missing() {
    let pending = with(pod_on("worker", "shop", "db"), "status.phase", "Pending");
    let deployment = with(object("apps/v1", "Deployment", "web"), "spec.selector.matchLabels.app", "web");
    let claim = with(object("v1", "PersistentVolumeClaim", "x"), "spec.storageClassName", "fast");
    let cases = [
        ("pod/db", pending, "ContainerNotStarted"),
        ("deploy/web", deployment, "Unknown"),
        ("pvc/x", claim, "Unknown"),
        ("job/x", object("batch/v1", "Job", "x"), "Unknown"),
        ("cronjob/x", object("batch/v1", "CronJob", "x"), "Unknown"),
    ];
    for (target, object, cause) in cases {
        let tree = why(target, &[object], &[]);
        assert!(tree["cause"] == cause && causes(&tree).is_empty() && tree["notChecked"][0].is_string(), "{tree:#}");
    }
}

#[test]
fn each_finding_of_check_is_in_the_answer_of_why() {
    let mut count = 0;
    for from in ["../why/jobs.yaml", "../why/holders.yaml", "../why/admission.yaml", "must-gather", "kubectl"] {
        let flags = ["--from", from, "--assume-complete", "--as-of", crate::NOW, "-o=json"];
        let report: Value = serde_json::from_str(&run(command(&["check"]).args(flags)).stdout).unwrap();
        for finding in report["clusters"][0]["findings"].as_array().unwrap() {
            let text = |field: &str| finding[field].as_str().unwrap_or("default");
            let message = text("message").split("; this affects").next().unwrap();
            let target = format!("{}/{}", text("kind"), text("name"));
            // A root cause is explained through the object that waits for it.
            if finding["check"] != "deletions" || text("message") == message {
                let answer = run(command(&["why", &target, "-n", text("namespace")]).args(flags)).stdout;
                let words = json!(message).to_string();
                assert!(
                    answer.contains(text("reason")) && answer.contains(words.trim_matches('"')),
                    "{finding}\n{answer}"
                );
                count += 1;
            }
        }
    }
    assert!(count >= 15, "{count}");
}

#[test]
fn no_removal_is_printed_for_a_controller_that_could_not_be_looked_for() {
    let tree = why("cm/a", &[deleted(object("v1", "ConfigMap", "a"), "example.com/a")], &[]);
    assert_eq!((causes(&tree), tree["blockers"][0].get("advice")), (vec!["ControllerUnknown"], None), "{tree:#}");
}

#[test]
fn a_refusal_whose_cause_has_gone_only_waits_for_a_retry() {
    let quota = with(object("v1", "ResourceQuota", "team"), "spec.hard.pods", "10");
    let cases = [
        ("exceeded quota: team, requested: pods=1, used: pods=10, limited: pods=10", "QuotaExceeded"),
        ("exceeded quota: team, requested: pods=1, used: pods=9, limited: pods=9", "InProgress"),
        ("serviceaccount \"gone\" not found", "ObjectMissing"),
        ("serviceaccount \"runner\" not found", "InProgress"),
    ];
    for (message, cause) in cases {
        let conditions = json!([{"type": "ReplicaFailure", "status": "True", "message": message}]);
        let deployment = with(object("apps/v1", "Deployment", "web"), "status.conditions", conditions);
        assert_causes(
            "deploy/web",
            &[deployment, quota.clone(), object("v1", "ServiceAccount", "runner")],
            &["PodsRefused", cause],
        );
    }
}
