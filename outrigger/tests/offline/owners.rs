//! A controller is missing only if every lookup succeeded, and none found it or left a doubt.

use testkit::{
    Value,
    fixtures::{deletions::permission, finalizers::workload},
    json,
};

use crate::{NOW, causes, deleted, namespace, object, why, with};

const FINALIZER: &str = "acme.example.com/cleanup";

fn widget() -> Value {
    deleted(object("acme.example.com/v1", "Widget", "blue"), FINALIZER)
}

fn ready(name: &str) -> Value {
    with(workload("Deployment", "tools", name, 1), "status.readyReplicas", 1)
}

fn added_by(manager: &str, time: &str) -> Value {
    let fields = json!({"f:metadata": {"f:finalizers": {format!("v:\"{FINALIZER}\""): {}}}});
    with(widget(), "metadata.managedFields", json!([{"manager": manager, "time": time, "fieldsV1": fields}]))
}

fn lease(holder: &str, renewed: &str) -> Value {
    let lease = with(object("coordination.k8s.io/v1", "Lease", "1f2e.example.com"), "metadata.namespace", "tools");
    with(lease, "spec", json!({"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": renewed}))
}

fn crd(metadata: &Value) -> Value {
    let spec = json!({"scope": "Namespaced", "names": {"kind": "Widget"}, "versions": [{"name": "v1"}]});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec});
    with(crd, "metadata.name", "widgets.acme.example.com")
}

#[track_caller]
fn assert_owners<const N: usize>(cases: [(&str, Vec<Value>, &str); N]) {
    for (case, objects, expected) in cases {
        let target = format!("{}/blue", objects[0]["kind"].as_str().unwrap());
        let tree = why(&target, &objects, &["--assume-complete"]);
        let blockers = tree["blockers"].as_array().unwrap().iter().map(|blocker| blocker["cause"].as_str().unwrap());
        assert_eq!(blockers.collect::<Vec<_>>(), [format!("Controller{expected}")], "{case}: {tree:#}");
    }
}

#[test]
fn rbac_finds_a_renamed_install_and_broad_roles_find_nothing() {
    let [role, binding] = permission("tools", "acme.example.com", "widgets");
    let with_role = |role: &Value, other: Value| vec![widget(), role.clone(), binding.clone(), other];
    let wildcard = with(role.clone(), "rules", json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "tools", "name": "bare"}});
    let elsewhere = with(with(binding.clone(), "kind", "RoleBinding"), "metadata.namespace", "tools");
    let user = with(binding.clone(), "subjects", json!([{"kind": "User", "name": "eks:widgets"}]));
    let image = "spec.template.spec.containers.0.image";
    assert_owners([
        ("nothing", vec![widget(), ready("other")], "Missing"),
        ("renamed", with_role(&role, ready("renamed")), "Running"),
        ("scaled to zero", with_role(&role, workload("StatefulSet", "tools", "renamed", 0)), "Down"),
        ("a bare pod", with_role(&role, pod.clone()), "Unknown"),
        ("a pod that ended", with_role(&role, with(pod, "status.phase", "Succeeded")), "Missing"),
        (
            "another account",
            with_role(&role, with(ready("other"), "spec.template.spec.serviceAccountName", "x")),
            "Missing",
        ),
        ("read-only", with_role(&with(role.clone(), "rules.0.verbs", json!(["list"])), ready("other")), "Missing"),
        ("finalizer-guard", with_role(&role, with(ready("guard"), image, "localhost/finalizer-guard:1")), "Missing"),
        ("a GitOps tool", with_role(&wildcard, ready("gitops")), "Missing"),
        ("an admin with its name", with_role(&wildcard, ready("acme-manager")), "Unknown"),
        ("its binding is elsewhere", vec![widget(), role.clone(), elsewhere, ready("renamed")], "Unknown"),
        ("a user", vec![widget(), with(role, "rules.0.resources.0", "widgets/status"), user], "Unknown"),
    ]);
}

#[test]
fn a_controller_that_exists_in_an_unusual_form_is_not_missing() {
    let [role, binding] = permission("tools", "acme.example.com", "widgets");
    let with_role = |other: Value| vec![widget(), role.clone(), binding.clone(), other];
    let containers = json!([{"name": "main", "image": "renamed:1"}, {"name": "jobs", "image": "job-ttl-ctl:1"}]);
    let cron_job = with(object("batch/v1", "CronJob", "sweeper"), "metadata.namespace", "tools");
    let cron_job = with(cron_job, "spec.jobTemplate.spec.template.spec.containers", json!([{"name": "main"}]));
    let of_another_account = with(cron_job.clone(), "spec.jobTemplate.spec.template.spec.serviceAccountName", "x");
    let group = with(binding.clone(), "subjects", json!([{"kind": "Group", "name": "widget-controllers"}]));
    let short = deleted(object("adm.io/v1", "Gizmo", "blue"), "adm.io/cleanup");
    assert_owners([
        ("our sidecar", with_role(with(ready("a"), "spec.template.spec.containers", containers)), "Unknown"),
        ("a CronJob", with_role(cron_job), "Unknown"),
        ("another CronJob", with_role(of_another_account), "Missing"),
        ("a group", vec![widget(), with(role.clone(), "rules.0.resources.0", "widgets/status"), group], "Unknown"),
        ("its binding is gone", vec![widget(), ready("widget-operator")], "Unknown"),
        (
            "an application",
            vec![widget(), with(ready("widget-shop"), "spec.template.spec.containers", json!([{"name": "web"}]))],
            "Missing",
        ),
        ("a short name", vec![short.clone(), ready("adm-operator")], "Unknown"),
        ("a part of a word", vec![short, ready("admission-controller")], "Missing"),
    ]);
}

#[test]
fn managed_fields_leases_and_csvs_name_a_controller_and_a_release_only_a_suspect() {
    let long_ago = "2026-01-01T00:00:00Z";
    let helm = json!({"meta.helm.sh/release-name": "acme", "meta.helm.sh/release-namespace": "tools"});
    let olm = json!({"operators.coreos.com/acme.tools": ""});
    let csv = with(
        object("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "acme.v1"),
        "metadata.namespace",
        "tools",
    );
    let csv = with(csv, "spec.customresourcedefinitions.owned", json!([{"name": "widgets.acme.example.com"}]));
    let csv = with(csv, "spec.install.spec.deployments", json!([{"name": "renamed"}]));
    let running = |command| with(ready("renamed"), "spec.template.spec.containers.0.command", json!([command]));
    assert_owners([
        ("its binary", vec![added_by("widgetd", long_ago), running("/bin/widgetd")], "Running"),
        ("a name that many have", vec![added_by("manager", long_ago), running("/manager")], "Missing"),
        ("a write just now", vec![added_by("widgetd", NOW)], "Unknown"),
        ("a held Lease", vec![widget(), lease("renamed-5d-x_1", NOW), ready("renamed")], "Running"),
        ("a stale Lease", vec![widget(), lease("renamed-5d-x_1", long_ago), ready("renamed")], "Down"),
        ("a holder outside", vec![widget(), lease("laptop_1", NOW)], "Unknown"),
        ("a Lease that was left", vec![widget(), lease("renamed-5d-x_1", long_ago)], "Missing"),
        ("a CSV", vec![widget(), csv.clone(), ready("renamed")], "Running"),
        ("a CSV alone", vec![widget(), csv], "Down"),
        (
            "OLM's label",
            vec![widget(), crd(&json!({"labels": olm})), with(ready("a"), "metadata.labels", olm)],
            "Unknown",
        ),
        (
            "Helm",
            vec![widget(), crd(&json!({"annotations": helm})), with(ready("a"), "metadata.annotations", helm)],
            "Unknown",
        ),
    ]);
}

#[test]
fn the_catalogue_knows_default_installs_and_what_runs_outside() {
    let scaled = || deleted(object("keda.sh/v1alpha1", "ScaledObject", "blue"), "finalizer.keda.sh");
    let route = deleted(object("serving.knative.dev/v1", "Route", "blue"), "routes.serving.knative.dev");
    let service = |finalizer| deleted(object("v1", "Service", "blue"), finalizer);
    let granted = |group, resource| {
        [vec![service(FINALIZER), ready("other")], permission("tools", group, resource).to_vec()].concat()
    };
    assert_owners([
        ("uninstalled", vec![scaled()], "Missing"),
        ("in another namespace", vec![scaled(), ready("keda-operator")], "Running"),
        ("another controller", vec![route, ready("controller")], "Missing"),
        ("managed", vec![service("gke.networking.io/l4-ilb-v2")], "Unknown"),
        ("may be managed", vec![service("service.k8s.aws/resources")], "Unknown"),
        ("a built-in kind, by the finalizer's group", granted("acme.example.com", "*"), "Unknown"),
        ("a built-in kind that others update", granted("", "services"), "Missing"),
    ]);
}

#[test]
fn an_operator_is_named_before_a_workload_that_runs_its_program_as_a_sidecar() {
    let running = |name| with(ready(name), "spec.template.spec.containers.0.command", json!(["cluster-acme-operator"]));
    let objects =
        [added_by("cluster-acme-operator", "2026-01-01T00:00:00Z"), running("acme"), running("acme-operator")];
    let tree = why("widget/blue", &objects, &["--assume-complete"]);
    assert!(tree["blockers"][0]["evidence"][1].as_str().unwrap().starts_with("deployment/acme-operator "), "{tree:#}");
}

#[test]
fn a_lookup_that_fails_proves_nothing() {
    assert_eq!(causes(&why("widget/blue", &[widget()], &[])), ["ControllerUnknown"]);
}

/// A role with these rules, bound to the ServiceAccount `default` of `tools`.
fn granted(rules: Value) -> Vec<Value> {
    let [role, binding] = permission("tools", "", "");
    vec![with(role, "rules", rules), binding]
}

fn rule(group: &str, resources: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": ["patch"]})
}

#[test]
fn rbac_is_evaluated_as_the_authorizer_does() {
    let group = "acme.example.com";
    let limited = |name| granted(json!([with(rule(group, &["widgets"]), "resourceNames", json!([name]))]));
    let mut user = granted(json!([rule(group, &["widgets", "*/status"])]));
    user[1]["subjects"] = json!([{"kind": "User", "name": "hub"}]);
    let mut person = granted(json!([rule(group, &["widgets"])]));
    person[1]["subjects"] = json!([{"kind": "Group", "name": "developers"}]);
    let mut aggregated = granted(json!([]));
    let part = with(
        granted(json!([rule(group, &["widgets"])])).remove(0),
        "metadata",
        json!({"name": "part", "labels": {"a": "b"}}),
    );
    aggregated[0]["aggregationRule"] = json!({"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]});
    let case = |objects: &[Vec<Value>]| [vec![widget(), ready("renamed")], objects.concat()].concat();
    assert_owners([
        ("this name", case(&[limited("blue")]), "Running"),
        ("another name", case(&[limited("green")]), "Missing"),
        ("the status of every resource", case(&[user]), "Unknown"),
        ("people who edit Widgets", case(&[person]), "Missing"),
        (
            "another kind of the group",
            case(&[granted(json!([rule(group, &["gadgets", "gadgets/status"])]))]),
            "Missing",
        ),
        ("an aggregated role", case(&[aggregated.clone(), vec![part]]), "Running"),
        ("nothing to aggregate", case(&[aggregated]), "Missing"),
    ]);
}

#[test]
fn a_suspect_needs_permission_and_a_tie() {
    let admin = granted(json!([rule("*", &["*"])]));
    let own = granted(json!([rule("acme.example.com", &["widgets", "widgets/status"])]));
    let manager = with(ready("platform"), "spec.template.spec.containers.0.name", "manager");
    let added = |manager| vec![added_by(manager, "2026-01-01T00:00:00Z")];
    let of_kind =
        |version: &str, kind: &str, replicas| with(workload(kind, "tools", "new", replicas), "apiVersion", version);
    let done =
        with(of_kind("batch/v1", "Job", 1), "status.conditions", json!([{"type": "Complete", "status": "True"}]));
    assert_owners([
        ("an admin runs the program", [added("manager"), admin.clone(), vec![manager.clone()]].concat(), "Unknown"),
        ("an admin runs another", [added("widgetd"), admin, vec![manager]].concat(), "Missing"),
        ("a ReplicaSet", [vec![widget(), of_kind("apps/v1", "ReplicaSet", 1)], own.clone()].concat(), "Unknown"),
        ("an old revision", [vec![widget(), of_kind("apps/v1", "ReplicaSet", 0)], own.clone()].concat(), "Missing"),
        ("a Job", [vec![widget(), of_kind("batch/v1", "Job", 1)], own.clone()].concat(), "Unknown"),
        ("a finished Job", [vec![widget(), done], own].concat(), "Missing"),
    ]);
}

#[test]
fn only_the_implementation_that_the_object_chooses_is_its_controller() {
    let gateways = "gateway.networking.k8s.io";
    let class = deleted(
        object(&format!("{gateways}/v1"), "GatewayClass", "blue"),
        &format!("gateway-exists-finalizer.{gateways}"),
    );
    let volume = deleted(object("v1", "PersistentVolume", "blue"), "external-attacher/disk-acme-test");
    let ingress = deleted(object("networking.k8s.io/v1", "Ingress", "blue"), "acme.test/cleanup");
    let ingress_class =
        with(object("networking.k8s.io/v1", "IngressClass", "edge"), "spec.controller", "acme.test/ingress");
    let service = deleted(object("v1", "Service", "blue"), "acme.test/cleanup");
    let cluster_scoped = |object| with(object, "metadata.namespace", Value::Null);
    let cases = [
        (vec![cluster_scoped(with(class, "spec.controllerName", "acme.test/a"))], "--controller-name=acme.test/", "a"),
        (vec![cluster_scoped(with(volume, "spec.csi.driver", "disk.acme.test"))], "--drivername=", "disk.acme.test"),
        (
            vec![with(ingress, "spec.ingressClassName", "edge"), cluster_scoped(ingress_class)],
            "--ingress-class=",
            "edge",
        ),
        (vec![with(service, "spec.loadBalancerClass", "acme.test/a")], "--load-balancer-class=acme.test/", "a"),
    ];
    let role = granted(json!([
        rule(gateways, &["*"]),
        rule("", &["*"]),
        rule("networking.k8s.io", &["*"]),
        rule("acme.test", &["*"])
    ]));
    for (objects, flag, value) in cases {
        let serving = |workload, value: &str| {
            with(workload, "spec.template.spec.containers.0.args", json!([flag.to_owned() + value]))
        };
        let others = [objects, role.clone(), vec![serving(ready("theirs"), "other")]].concat();
        let beside = |ours| [others.clone(), vec![serving(ours, value)]].concat();
        assert_owners([
            (flag, beside(ready("ours")), "Running"),
            (flag, beside(workload("Deployment", "tools", "ours", 0)), "Down"),
            (flag, others.clone(), "Unknown"),
        ]);
    }
}

#[test]
fn the_advice_says_what_each_choice_does_and_what_the_garbage_collector_deletes() {
    let release = deleted(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "blue"), "finalizers.fluxcd.io");
    let owned = |kind, name, owners: &[&str]| {
        with(
            object("v1", kind, name),
            "metadata.ownerReferences",
            owners.iter().map(|uid| json!({"uid": uid})).collect::<Value>(),
        )
    };
    let dependents = [
        owned("Service", "web", &["blue"]),
        owned("PersistentVolumeClaim", "data", &["web"]),
        owned("Pod", "shared", &["blue", "other"]),
    ];
    let blocker = |more: &[Value]| {
        why("helmrelease/blue", &[std::slice::from_ref(&release), more].concat(), &["--assume-complete"])["blockers"][0]
            .take()
    };
    let plain = blocker(&dependents);
    assert_eq!(
        plain["evidence"][1],
        "Once it is gone, the garbage collector deletes persistentvolumeclaim/data and service/web."
    );
    let advice = plain["advice"].as_str().unwrap();
    assert!(advice.starts_with("Removing this finalizer keeps the Helm release"), "{advice}");
    assert!(advice.contains("Reinstalling the operator would delete the Helm release"), "{advice}");

    let crd = with(crd(&json!({})), "metadata.name", "helmreleases.helm.toolkit.fluxcd.io");
    let crd = with(with(crd, "spec.names.kind", "HelmRelease"), "spec.versions.0.name", "v2");
    for terminating in [crd, namespace("flux-system")] {
        let blocker = blocker(&[deleted(terminating, "a"), namespace("shop")]);
        let advice = blocker["advice"].as_str().unwrap();
        assert!(advice.contains("is terminating") && !advice.contains("Reinstalling"), "{advice}");
    }
}

#[test]
fn names_and_leftovers_neither_hide_a_controller_nor_make_one() {
    let group = "acme.example.com";
    let running = |name, program| {
        with(ready(name), "spec.template.spec.containers", json!([{"name": program, "image": program}]))
    };
    let added = |manager| vec![added_by(manager, "2026-01-01T00:00:00Z")];
    let [whole_group, status, plain] = [&["*"][..], &["widgets", "widgets/status"], &["widgets"]]
        .map(|resources| granted(json!([rule(group, resources)])));
    let two_groups = granted(json!([rule(group, &["*"]), rule("net.test", &["*"])]));
    let admin = granted(json!([rule("*", &["*"]), rule("net.test", &["gadgets/status"])]));
    let [role, binding] = permission("old", group, "widgets");
    let leftover = vec![
        role,
        with(binding, "subjects", json!([{"kind": "ServiceAccount", "namespace": "tools", "name": "widget-operator"}])),
    ];
    let secret = with(deleted(object("v1", "Secret", "blue"), "corp.test/revoke"), "metadata.namespace", "shop");
    let secrets = granted(json!([rule("", &["secrets", "secrets/finalizers"])]));
    assert_owners([
        (
            "a release named metrics",
            [vec![widget(), ready("metrics-widget-operator")], whole_group].concat(),
            "Running",
        ),
        ("the next install", [vec![widget(), ready("platform")], two_groups, leftover].concat(), "Unknown"),
        ("a namesake with two groups", [vec![widget(), ready("widget-operator")], admin].concat(), "Unknown"),
        ("a holder like another name", vec![widget(), lease("webers-laptop", NOW), ready("web")], "Unknown"),
        (
            "a Lease of a longer name",
            vec![widget(), lease("web-operator-5d-x", "2026-01-01T00:00:00Z"), running("web", "nginx")],
            "Missing",
        ),
        ("a user interface", [vec![widget(), running("widget-ui", "nginx")], status].concat(), "Unknown"),
        ("a client", [added("widgetd"), vec![running("backup-operator", "backup")], plain].concat(), "Unknown"),
        ("the finalizers of Secrets", [vec![secret, ready("vault-sync")], secrets].concat(), "Unknown"),
    ]);
}
