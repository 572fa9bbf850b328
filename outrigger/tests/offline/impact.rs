//! `outrigger impact` on the snapshot `shop`.

use std::{collections::BTreeSet, fs};

use testkit::{
    Value,
    fixtures::network_policies::{PolicySet, allow_port, deny_all, policy_manifest},
    json, tools,
};

use crate::{Ran, command, folder, list, run};

/// `more` is added to the snapshot.
pub fn impact_with(more: &[Value], proposed: &[Value], flags: &[&str]) -> Ran {
    let shop = fs::read_to_string(tools::repo("outrigger/tests/snapshots/shop/cluster.yaml")).unwrap();
    let files =
        [("from/shop.yaml", shop), ("from/more.json", list(more.to_vec())), ("new.json", list(proposed.to_vec()))];
    let folder = folder(&files);
    run(command(&["impact", "--from=from", "-f=new.json"]).current_dir(folder.path()).args(flags))
}

pub fn report(more: &[Value], proposed: &[Value]) -> Value {
    let ran = impact_with(more, proposed, &["-o=json", "--assume-complete"]);
    assert_eq!(ran.stderr, "");
    serde_json::from_str(&ran.stdout).unwrap()
}

pub fn warnings(more: &[Value], proposed: &[Value]) -> Vec<String> {
    let report = report(more, proposed);
    report["warnings"].as_array().unwrap().iter().map(|it| it["reason"].as_str().unwrap().to_owned()).collect()
}

pub fn pod(namespace: &str, name: &str, labels: &Value, host_network: bool) -> Value {
    let metadata = json!({"namespace": namespace, "name": name, "labels": labels});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"hostNetwork": host_network}})
}

fn default_deny() -> Value {
    let example = fs::read_to_string(tools::repo("netpol-ctl/examples/tenant-default-deny.yaml")).unwrap();
    tools::yaml(&example).remove(0)
}

#[test]
fn an_edited_policy_gives_one_row_and_the_exit_code_that_is_asked_for() {
    let db = |ports: Value| {
        let rule = json!({"from": [{"podSelector": {"matchLabels": {"app": "web"}}}], "ports": ports});
        [policy_manifest("shop", "db", json!({"podSelector": {"matchLabels": {"app": "db"}}, "ingress": [rule]}))]
    };
    let expected = json!([{
        "sources": [{"namespace": "shop", "kind": "Deployment", "name": "web"}],
        "destinations": [{"namespace": "shop", "kind": "StatefulSet", "name": "db"}],
        "before": [{"protocol": "TCP", "port": 5432, "endPort": 5432}],
        "after": [{"protocol": "TCP", "port": 5432, "endPort": 5440}],
        "policies": [{"namespace": "shop", "name": "db", "direction": "Ingress"}],
        "dependsOnPlugin": [],
    }]);
    let (same, wider, other) =
        (json!([{"port": 5432}]), json!([{"port": 5432, "endPort": 5440}]), json!([{"port": 1}]));
    assert_eq!(report(&[], &db(wider.clone()))["changes"], expected);
    for (ports, codes) in [(same, [0, 0, 0, 0]), (wider, [0, 1, 1, 0]), (other, [1, 1, 1, 0])] {
        let flags: [&[&str]; 4] = [&[], &["--fail-on=opens"], &["--fail-on=any"], &["--fail-on=never"]];
        assert_eq!(flags.map(|flags| impact_with(&[], &db(ports.clone()), flags).code), codes, "{ports}");
    }
}

#[test]
fn each_warning_goes_away_with_the_rule_that_answers_it() {
    let deny = policy_manifest("shop", "deny", deny_all());
    let all = ["DnsBlocked", "WebhookBlocked", "MonitoringBlocked", "IngressBlocked"];
    assert_eq!(warnings(&[], std::slice::from_ref(&deny)), all);
    let from = |namespace: &str, ports: Value| {
        let peer = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}});
        json!({"ingress": [{"from": [peer], "ports": ports}]})
    };
    let answers = [
        json!({"policyTypes": ["Egress"], "egress": [{"ports": [{"protocol": "UDP", "port": 53}]}]}),
        json!({"podSelector": {"matchLabels": {"app": "hook"}}, "ingress": [{"ports": [{"port": "https"}]}]}),
        from("monitoring", json!([{"port": 9090}])),
        from("ingress", json!([{"port": 8080}])),
    ];
    for (answered, spec) in all.into_iter().zip(answers) {
        let left: Vec<_> = all.into_iter().filter(|reason| *reason != answered).collect();
        assert_eq!(warnings(&[], &[deny.clone(), policy_manifest("shop", "allow", spec)]), left);
    }
    // These are the ports of the Services, and a policy sees those of the pods.
    let near_misses = [443, 80].map(|port| policy_manifest("shop", &format!("allow-{port}"), allow_port(port)));
    assert_eq!(warnings(&[], &[&[deny], &near_misses[..]].concat()), all);
}

#[test]
fn the_example_keeps_dns_on_openshift_and_with_a_node_local_cache() {
    let servers = [
        pod("openshift-dns", "dns", &json!({"dns.operator.openshift.io/daemonset-dns": "default"}), false),
        pod("kube-system", "cache", &json!({"k8s-app": "node-local-dns"}), true),
    ];
    assert!(!warnings(&servers, &[default_deny()]).contains(&"DnsBlocked".to_owned()));
    let service = json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"namespace": "kube-system", "name": "kube-dns"},
        "spec": {"clusterIP": "172.20.0.10"},
    });
    let elsewhere = report(&[servers[1].clone(), service], &[default_deny()]);
    assert!(elsewhere["warnings"][0]["message"].as_str().unwrap().contains("DNSCache at 172.20.0.10"), "{elsewhere}");
    let dns = json!({"egress": [{"to": [{"namespaceSelector": {}}], "ports": [{"protocol": "UDP", "port": 53}]}]});
    for server in servers {
        assert_eq!(warnings(&[server], &[policy_manifest("shop", "dns", dns.clone())])[0], "DnsBlocked");
    }
}

#[test]
fn it_says_what_depends_on_the_plugin_and_what_it_does_not_model() {
    let admin = json!({"apiVersion": "policy.networking.k8s.io/v1alpha1", "kind": "AdminNetworkPolicy", "metadata": {"name": "a"}});
    let more =
        [admin, pod("cni", "agent", &json!({"k8s-app": "cilium"}), true), pod("ours", "netpol-ctl", &json!({}), false)];
    let by_address = json!({"ingress": [{"from": [{"ipBlock": {"cidr": "10.244.0.0/16"}}]}]});
    let proposed = ["cni", "ours"].map(|namespace| policy_manifest(namespace, "p", by_address.clone()));
    let table = impact_with(&more, &proposed, &[]).stdout;
    let sentences = [
        "in cni, where the network plugin runs",
        "in ours, where Outrigger runs",
        "1 object of kind AdminNetworkPolicy",
        "hostNetwork are treated as ordinary pods: cni/agent",
        "An ipBlock in p in 2 namespaces may cover pods",
        "0.0.0.0/0 (except 10.244.0.0/16), ::/0",
        "depends on the network plugin",
        "The snapshot is assumed to be complete",
    ];
    for sentence in sentences {
        assert!(table.contains(sentence), "{sentence}\n{table}");
    }
}

#[test]
fn a_change_that_has_no_effect_by_mistake_says_why() {
    let set = || PolicySet::new("tenant").policy("deny", deny_all());
    let cases = [
        (policy_manifest("shpo", "deny", deny_all()), "No workload is selected by shpo/deny"),
        (PolicySet::new("tenatn").policy("deny", deny_all()).0, "NetworkPolicySet tenatn selects no namespace"),
        (set().with("suspend", json!(true)).0, "its policies stay as they are"),
        (
            PolicySet::new("tenant").policy("db", deny_all()).0,
            "shop/db: NetworkPolicySet tenant declares this policy, but it exists already, and no set manages it",
        ),
    ];
    for (proposed, cause) in cases {
        let report = report(&[], &[proposed]);
        assert!(report["changes"] == json!([]) && report["notes"].to_string().contains(cause), "{report}");
    }
}

#[test]
fn a_policy_that_leaves_its_set_opens_what_it_denied() {
    let mut deny = policy_manifest("shop", "deny", deny_all());
    deny["metadata"]["labels"] = json!({"outrigger.dev/policy-set": "tenant"});
    deny["metadata"]["annotations"] = json!({"outrigger.dev/managed-as": "tenant/shop/deny"});
    let live = [deny, PolicySet::new("tenant").policy("deny", deny_all()).0];
    let deselecting = PolicySet::new("tenant")
        .policy("deny", deny_all())
        .with("namespaceSelector", json!({"matchLabels": {"kubernetes.io/metadata.name": "idle"}}));
    let code = |more: &[Value], set: PolicySet| impact_with(more, &[set.0], &["--fail-on=opens"]).code;
    let idle = [&live[..], &[crate::namespace("idle")]].concat();
    assert_eq!(code(&live, PolicySet::new("tenant")), 1);
    assert_eq!(code(&idle, deselecting.clone()), 0, "onDeselect is Keep");
    assert_eq!(code(&idle, deselecting.with("onDeselect", json!("Delete"))), 1);
    // Another set has been waiting for the name.
    let waiting = PolicySet::new("other")
        .policy("deny", deny_all())
        .with("namespaceSelector", json!({"matchLabels": {"tier": "tenant"}}));
    assert_eq!(code(&[&live[..], &[waiting.0]].concat(), PolicySet::new("tenant")), 0);
}

#[test]
fn a_policy_in_a_subfolder_is_previewed_or_reported_as_not_read() {
    let shop = fs::read_to_string(tools::repo("outrigger/tests/snapshots/shop/cluster.yaml")).unwrap();
    let harmless = json!({"podSelector": {"matchLabels": {"app": "none"}}});
    let folder = folder(&[
        ("from/shop.yaml", shop),
        ("policies/harmless.json", policy_manifest("shop", "harmless", harmless).to_string()),
        ("policies/shop/deny.json", policy_manifest("shop", "deny", deny_all()).to_string()),
    ]);
    let args = ["impact", "--from=from", "--assume-complete", "-f=policies", "-o=markdown", "--fail-on=closes"];
    for (flags, code, is_reported) in [(&[][..], 2, true), (&["-R"], 1, false), (&["-f=policies/shop"], 1, false)] {
        let ran = run(command(&args).current_dir(folder.path()).args(flags));
        assert_eq!((ran.code, ran.stdout.contains("pass -R")), (code, is_reported), "{}", ran.stdout);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_field() {
    let policy = |spec| policy_manifest("shop", "p", spec);
    let reference = json!({"ingress": [{"from": [{"podSelector": {"matchLabels": {"a": "$(namespace.name)"}}}]}]});
    let cases = [
        (vec![policy(json!({"ingress": [{"form": []}]}))], r#""shop/p": spec.ingress[0].form: unknown field"#),
        (
            vec![policy(json!({"egress": [{"to": [{"ipBlock": {"cidr": "10.0.0.1"}}]}]}))],
            "spec.egress[0].to[0].ipBlock.cidr",
        ),
        (vec![policy(reference)], "only in the peers of a set's policy"),
        (vec![policy(deny_all()), policy(deny_all())], "appears twice"),
        (vec![policy(deny_all()), PolicySet::new("tenant").policy("p", deny_all()).0], "declares it too"),
        (vec![json!({"apiVersion": "v1", "kind": "ConfigMap"})], "holds no NetworkPolicySet"),
    ];
    for (proposed, cause) in cases {
        impact_with(&[], &proposed, &[]).assert_refused(cause);
    }
}

#[test]
fn a_template_has_the_labels_that_kubernetes_adds_to_its_pods() {
    let spec = json!({"replicas": 2, "template": {"spec": {}}});
    let controller = |api_version: &str, kind: &str, name: &str, spec: &Value| json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "new", "name": name}, "spec": spec});
    let job = json!({"template": {"spec": {}}});
    let more = [
        crate::namespace("new"),
        controller("batch/v1", "CronJob", "nightly", &json!({"jobTemplate": {"spec": job}})),
        controller("batch/v1", "Job", "once", &job),
        controller("apps/v1", "StatefulSet", "queue", &spec),
        controller("apps/v1", "Deployment", "site", &spec),
    ];
    let exists = |key: &str| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]});
    let cases = [
        (exists("batch.kubernetes.io/job-name"), vec!["nightly", "once"]),
        (json!({"matchLabels": {"job-name": "once"}}), vec!["once"]),
        (json!({"matchLabels": {"statefulset.kubernetes.io/pod-name": "queue-1"}}), vec!["queue-1"]),
        (exists("apps.kubernetes.io/pod-index"), vec!["queue"]),
        (exists("pod-template-hash"), vec!["site"]),
    ];
    for (selector, expected) in cases {
        let report = report(&more, &[policy_manifest("new", "p", json!({"podSelector": selector}))]);
        let ends = report["changes"].as_array().unwrap().iter().flat_map(|it| it["destinations"].as_array().unwrap());
        let names: BTreeSet<_> = ends.map(|it| it["name"].as_str().unwrap()).collect();
        assert_eq!(Vec::from_iter(names), expected, "{selector}");
    }
}

#[test]
fn keeping_dns_does_not_hide_the_loss_of_every_other_port() {
    let udp = json!({"protocol": "UDP", "port": 53});
    let more = [crate::namespace("new"), pod("new", "plain", &json!({}), false)];
    for ports in [json!([udp]), json!([udp, {"port": 53}])] {
        let only_dns = |namespace| policy_manifest(namespace, "p", json!({"ingress": [{"ports": ports}]}));
        assert_eq!(warnings(&more, &[only_dns("new")]), ["MonitoringBlocked"], "{ports}");
        assert!(warnings(&more, &[only_dns("ingress")]).contains(&"IngressBlocked".to_owned()), "{ports}");
    }
}

#[test]
fn a_cidr_that_a_later_api_server_refuses_gets_a_warning_in_a_policy_and_in_a_set() {
    for (cidr, expected) in
        [("10.20.30.5/24", &["AmbiguousCidr"][..]), ("010.0.0.0/8", &["AmbiguousCidr"]), ("10.0.0.0/8", &[])]
    {
        let spec = json!({"podSelector": {"matchLabels": {"app": "db"}}, "ingress": [{"from": [{"ipBlock": {"cidr": cidr}}]}]});
        for proposed in
            [policy_manifest("shop", "office", spec.clone()), PolicySet::new("none").policy("office", spec).0]
        {
            assert_eq!(warnings(&[], &[proposed]), expected, "{cidr}");
        }
    }
}
