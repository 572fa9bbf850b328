//! `outrigger impact` with more than policies in the files, and the changes that could pass for harmless.

use testkit::{
    Value,
    fixtures::network_policies::{PolicySet, allow_port, deny_all, policy_manifest},
    json,
};

use crate::{
    command, folder,
    impact::{impact_with, pod, report, warnings},
    list, namespace, run, with,
};

fn object(api_version: &str, kind: &str, name: &str, fields: &Value) -> Value {
    let mut object = fields.clone();
    (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
    (object["metadata"]["namespace"], object["metadata"]["name"]) = ("shop".into(), name.into());
    object
}

fn deployment(name: &str, app: &str, port: u16) -> Value {
    let spec = json!({"containers": [{"ports": [{"name": "http", "containerPort": port}]}], "initContainers": null});
    let template = json!({"metadata": {"labels": {"app": app}}, "spec": spec});
    object("apps/v1", "Deployment", name, &json!({"spec": {"replicas": 2, "template": template}}))
}

fn service(app: &str, target: impl Into<Value>) -> Value {
    let spec = json!({"selector": {"app": app}, "ports": [{"port": 80, "targetPort": target.into()}]});
    object("v1", "Service", "api", &json!({"spec": spec}))
}

fn policy_for(app: &str, mut spec: Value) -> Value {
    spec["podSelector"] = json!({"matchLabels": {"app": app}});
    policy_manifest("shop", app, spec)
}

#[track_caller]
fn assert_outcome(more: &[Value], proposed: &[Value], code: i32, words: &str) {
    let ran = impact_with(more, proposed, &["--assume-complete"]);
    assert!(ran.code == code && ran.stdout.contains(words), "{}: {}{}", ran.code, ran.stdout, ran.stderr);
}

#[test]
fn a_first_install_is_compared_with_itself_under_todays_policies() {
    let hook = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "hook-"}});
    let no_egress = policy_for("cache", json!({"policyTypes": ["Egress"]}));
    let chart = [deployment("cache", "cache", 80), hook.clone(), hook, no_egress];
    assert_outcome(&[], &chart, 1, "shop/cache can no longer reach DNS");
    assert_outcome(&[], &chart[..1], 0, "The files create shop/cache");
}

#[test]
fn what_is_new_behind_a_deny_that_exists_gets_its_warnings() {
    let (live, api) = ([policy_for("api", deny_all())], deployment("api", "api", 8080));
    let subjects = json!({"subjects": [{"kind": "ServiceAccount", "name": "default"}]});
    let backend = json!({"spec": {"defaultBackend": {"service": {"name": "api", "port": {"number": 80}}}}});
    let webhooks =
        json!({"webhooks": [{"clientConfig": {"service": {"namespace": "shop", "name": "api", "port": 80}}}]});
    let chart = [
        api,
        service("api", "http"),
        object("rbac.authorization.k8s.io/v1", "RoleBinding", "api", &subjects),
        object("networking.k8s.io/v1", "Ingress", "api", &backend),
        object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "api", &webhooks),
    ];
    assert_eq!(warnings(&live, &chart), ["DnsBlocked", "ApiServerBlocked", "WebhookBlocked", "IngressBlocked"]);
    assert_outcome(&live, &chart, 1, "will not be able to reach Service shop/api");
    assert_eq!(warnings(&[], &chart), [""; 0]);
}

#[test]
fn what_cannot_be_previewed_is_not_called_harmless() {
    let web =
        |path: &str, value: Value| [with(deployment("web", "web", 8080), &format!("spec.template.{path}"), value)];
    assert_outcome(&[], &web("metadata.labels.version", Value::Null), 0, "No connection opens or closes");
    assert_outcome(&[], &web("spec.hostNetwork", json!(true)), 2, "change of hostNetwork in shop/web");
    assert_outcome(&[], &web("metadata", json!({})), 2, "has no labels");
    assert_outcome(&[], &[deployment("replica", "db", 80)], 0, "already restrict shop/replica");

    let owner =
        json!([{"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "r", "uid": "1", "controller": true}]);
    let live = [with(pod("shop", "r-1", &json!({}), false), "metadata.ownerReferences", owner)];
    let files = [object("argoproj.io/v1alpha1", "Rollout", "r", &json!({})), deployment("web", "web", 8080)];
    assert_outcome(&live, &files, 2, r#"pods of kind "Rollout""#);
}

#[test]
fn a_workload_that_is_relabelled_loses_what_its_labels_gave_it() {
    assert_outcome(&[], &[deployment("web", "web", 8080)], 0, "No connection opens or closes");
    let relabelled = report(&[], &[deployment("web", "site", 8080)]);
    let [row] = &relabelled["changes"].as_array().unwrap()[..] else { panic!("{relabelled}") };
    assert_eq!(
        [&row["sources"][0]["name"], &row["destinations"][0]["name"], &row["policies"][0]["name"]],
        ["web", "db", "db"]
    );

    // An operator's label stays on the pods.
    let owner = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": "api", "uid": "1", "controller": true}]);
    let primary =
        with(pod("shop", "api-1", &json!({"app": "api", "role": "primary"}), false), "metadata.ownerReferences", owner);
    let by_role = policy_manifest("shop", "primary", json!({"podSelector": {"matchLabels": {"role": "primary"}}}));
    let live = [deployment("api", "api", 80), primary, by_role];
    assert_eq!(report(&live, &[deployment("api", "renamed", 80)])["changes"], json!([]));
}

#[test]
fn a_namespace_gets_the_labels_of_the_file_and_the_policies_that_sets_have_for_them() {
    let labelled = |labels: Value| with(namespace("clients"), "metadata.labels", labels);
    let from_team = json!({"ingress": [{"from": [{"namespaceSelector": {"matchLabels": {"team": "a"}}}]}]});
    let live = |clients| [clients, pod("clients", "client", &json!({}), false), policy_for("web", from_team.clone())];
    let member = labelled(json!({"team": "a"}));
    assert_outcome(&live(member.clone()), std::slice::from_ref(&member), 0, "No connection opens or closes");
    assert_outcome(&live(member.clone()), &[labelled(json!({"team": "b"}))], 1, "CLOSES  clients/client");
    assert_outcome(&live(member.clone()), &[namespace("clients")], 1, r#"they count as removed: "team""#);
    let last_applied = json!({"kubectl.kubernetes.io/last-applied-configuration": namespace("clients").to_string()});
    let labelled_by_hand = with(member.clone(), "metadata.annotations", last_applied);
    assert_outcome(&live(labelled_by_hand), &[namespace("clients")], 0, "No connection opens or closes");

    let set = PolicySet::new("locked").policy("deny", deny_all()).0;
    let joining = labelled(json!({"team": "a", "tier": "locked"}));
    assert_outcome(&[&live(member)[..], &[set]].concat(), &[joining], 1, "clients/client can no longer reach DNS");
}

#[test]
fn a_service_that_moves_to_a_closed_port_or_pod_loses_its_clients() {
    let live = |target: Value| {
        let closed = [deployment("next", "next", 8080), policy_for("next", json!({}))];
        [&[deployment("api", "api", 8080), policy_for("api", allow_port(8080)), service("api", target)], &closed[..]]
            .concat()
    };
    let lost = "can no longer reach Service shop/api";
    assert_outcome(&live(json!(8080)), &[service("api", "http")], 0, "No connection opens or closes");
    assert_outcome(&live(json!(8080)), &[service("api", 9090)], 1, lost);
    assert_outcome(&live(json!(8080)), &[service("next", 8080)], 1, lost);
    assert_outcome(&live(json!("http")), &[deployment("api", "api", 9090)], 1, lost);
    assert_outcome(&live(json!(8080)), &[with(service("api", 9090), "spec.ports", json!([{"port": 9090}]))], 1, lost);
    assert_outcome(&live(json!(8080)), &[service("typo", 8080)], 1, "will no longer have any pod");
}

#[test]
fn a_client_of_the_api_server_needs_its_real_address_and_port() {
    let slice = json!({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"namespace": "default", "name": "kubernetes", "labels": {"kubernetes.io/service-name": "kubernetes"}},
        "endpoints": [{"addresses": ["203.0.113.7"]}], "ports": [{"port": 6443}],
    });
    let binding = |account: &str| {
        let subjects = json!({"subjects": [{"kind": "ServiceAccount", "name": account}]});
        object("rbac.authorization.k8s.io/v1", "RoleBinding", "reader", &subjects)
    };
    let to = |cidr: &str, port: u16| {
        policy_for("web", json!({"egress": [{"to": [{"ipBlock": {"cidr": cidr}}], "ports": [{"port": port}]}]}))
    };
    let cases = [
        (vec![slice.clone(), binding("default")], vec![to("203.0.113.7/32", 6443)], false),
        (vec![slice.clone(), binding("default")], vec![to("203.0.113.7/32", 443)], true),
        (vec![slice.clone(), binding("default")], vec![to("10.96.0.1/32", 6443)], true),
        (vec![slice.clone(), binding("another")], vec![to("10.96.0.1/32", 443)], false),
        (vec![slice], vec![binding("default"), to("10.96.0.1/32", 443)], true),
        (vec![binding("default")], vec![to("198.51.100.1/32", 443)], false),
        (vec![binding("default")], vec![to("0.0.0.0/0", 80)], true),
    ];
    for (row, (live, proposed, expected)) in cases.into_iter().enumerate() {
        assert_eq!(warnings(&live, &proposed).contains(&"ApiServerBlocked".to_owned()), expected, "row {row}");
    }
}

#[test]
fn a_webhook_is_reached_from_konnectivity_and_may_be_a_sidecar() {
    let is_blocked =
        |live: &[Value], spec| warnings(live, &[policy_for("hook", spec)]).contains(&"WebhookBlocked".to_owned());
    let agent = [pod("kube-system", "agent", &json!({"k8s-app": "konnectivity-agent"}), false)];
    let outside = json!({"ingress": [{"from": [{"ipBlock": {"cidr": "0.0.0.0/0"}}, {"ipBlock": {"cidr": "::/0"}}]}]});
    assert_eq!([is_blocked(&[], outside.clone()), is_blocked(&agent, outside)], [false, true]);
    let inside = json!({"ingress": [{"from": [{"namespaceSelector": {}}]}]});
    assert_eq!([is_blocked(&[], inside.clone()), is_blocked(&agent, inside)], [true, false]);

    let webhooks =
        json!({"webhooks": [{"clientConfig": {"service": {"namespace": "shop", "name": "api", "port": 80}}}]});
    for (restart_policy, expected) in [(json!("Always"), true), (Value::Null, false)] {
        let init = json!([{"restartPolicy": restart_policy, "ports": [{"name": "tls", "containerPort": 8443}]}]);
        let chart = [
            with(pod("shop", "gate", &json!({"app": "gate"}), false), "spec.initContainers", init),
            service("gate", "tls"),
            object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "gate", &webhooks),
            policy_for("gate", json!({})),
        ];
        assert_eq!(warnings(&[], &chart).contains(&"WebhookBlocked".to_owned()), expected);
    }
}

#[test]
fn the_solver_of_a_certificate_has_to_stay_reachable() {
    let annotated = json!({"metadata": {"annotations": {"cert-manager.io/cluster-issuer": "acme"}}});
    let ingress = [object("networking.k8s.io/v1", "Ingress", "tls", &annotated)];
    let solver = |mut spec: Value| {
        spec["podSelector"] = json!({"matchLabels": {"acme.cert-manager.io/http01-solver": "true"}});
        [policy_manifest("shop", "solver", spec)]
    };
    assert_outcome(&ingress, &solver(allow_port(8080)), 1, "the pods that cert-manager starts in shop");
    assert_outcome(&ingress, &solver(allow_port(8089)), 0, "No connection opens or closes");
    assert_outcome(&[], &solver(allow_port(8080)), 0, "No connection opens or closes");
}

#[test]
fn an_ip_block_matches_a_pod_by_its_address_except_on_cilium() {
    let to_hook = [policy_for(
        "web",
        json!({"policyTypes": ["Egress"], "egress": [{"to": [{"ipBlock": {"cidr": "10.244.1.7/32"}}]}]}),
    )];
    let loses_hook = |live: &[Value]| report(live, &to_hook)["changes"].to_string().contains(r#""name":"hook""#);
    assert!(!loses_hook(&[]));
    assert!(loses_hook(&[pod("kube-system", "anetd", &json!({"k8s-app": "cilium"}), true)]));
}

#[test]
fn a_policy_of_another_kind_makes_the_result_incomplete() {
    let kinds = [
        ("networking.k8s.aws/v1alpha1", "ApplicationNetworkPolicy"),
        ("networking.k8s.aws/v1alpha1", "ClusterNetworkPolicy"),
        ("policy.networking.k8s.io/v1alpha2", "ClusterNetworkPolicy"),
        ("projectcalico.org/v3", "NetworkPolicy"),
        ("projectcalico.org/v3", "GlobalNetworkPolicy"),
    ];
    for (api_version, kind) in kinds {
        let other = [object(api_version, kind, "other", &json!({}))];
        assert_outcome(&other, &[deployment("web", "web", 8080)], 2, &format!("1 object of kind {kind}"));
        assert_outcome(&[], &other, 2, "the result is incomplete");
    }
}

#[test]
fn a_snapshot_without_policies_or_namespaces_is_not_checked() {
    let (web, policy) = (deployment("web", "web", 80), policy_for("none", json!({})));
    let cases = [
        (vec![web.clone()], "has no namespaces and no networkpolicies"),
        (vec![web.clone(), namespace("shop")], "has no networkpolicies"),
        (vec![web.clone(), policy.clone()], "has no namespaces"),
        (vec![web, policy.clone(), namespace("another")], "which the snapshot lacks: shop"),
    ];
    for (objects, words) in cases {
        let files = folder(&[("dump.json", list(objects)), ("new.json", policy.to_string())]);
        let impact = |flags: &[&str]| {
            run(command(&["impact", "--from=dump.json", "-f=new.json"]).current_dir(files.path()).args(flags))
        };
        let ran = impact(&[]);
        assert!(ran.code == 2 && (ran.stdout + &ran.stderr).contains(words), "{words}");
        assert_eq!(impact(&["--assume-complete"]).code, 0, "{words}");
    }
}
