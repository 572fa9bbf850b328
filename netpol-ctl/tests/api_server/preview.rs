//! `check -f`.

use testkit::{
    Cluster,
    fixtures::network_policies::{PolicySet, allow_port, deny_all, tenant, wait_until_ready},
    json, tools,
};

use crate::{controller, example, scene::Scene};

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_needs_no_crd() {
    let cluster = Cluster::fresh_with("");
    tenant(&cluster, "tenant");
    let laptop = controller(&cluster).as_admin();
    let preview = |text: &str| -> Vec<_> {
        let findings = laptop.check(&["-f", &cluster.file("set.yaml", text)]).into_iter();
        findings.map(|finding| (finding.name, finding.reason, finding.detail)).collect()
    };
    let clean = example("tenant-default-deny");
    let expected = preview(&clean);
    assert_eq!(expected.iter().map(|(name, ..)| name).collect::<Vec<_>>(), ["allow-dns", "default-deny"]);
    assert!(expected[1].2.contains(&r#"+ spec.policyTypes: ["Ingress","Egress"]"#.to_owned()));

    let objects = tools::yaml(&clean);
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("---\n# nothing\n---\napiVersion: v1\nkind: ConfigMap\n---\n{clean}\n---\n{}", example("cert-manager")),
        format!("{:#}", objects[0]),
        json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
    ];
    for variant in variants {
        assert_eq!(preview(&variant), expected, "{variant}");
    }
}

#[test]
fn a_file_takes_the_place_of_the_live_set_and_shows_each_change() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    scene.tenant();
    let live = PolicySet::new(name).policy("old", deny_all()).policy("web", allow_port(80));
    let set = live.apply(cluster);
    wait_until_ready(&set);
    PolicySet::new(&format!("{name}-unrelated")).policy("typo", json!({"form": []})).apply(cluster);
    let preview = |text: String| controller(cluster).stdin(text).check(&["-f", "-"]);
    assert_eq!(preview(cluster.kubectl(&["get", "netpolset", &set.name, "-o", "yaml"])), []);

    let findings = preview(PolicySet::new(name).policy("new", deny_all()).policy("web", allow_port(443)).0.to_string());
    let actions: Vec<_> = findings.iter().map(|it| (&*it.name, it.action.as_deref().unwrap())).collect();
    assert_eq!(actions, [("new", "create"), ("old", "delete"), ("web", "update")]);
    assert_eq!(findings[2].detail, ["- spec.ingress[0].ports[0].port: 80", "+ spec.ingress[0].ports[0].port: 443"]);
}

#[test]
fn a_switch_that_is_on_in_the_cluster_and_not_in_the_file_is_pointed_out() {
    let Scene { cluster, name, .. } = &Scene::served();
    let reasons = |set: PolicySet| -> Vec<_> {
        let findings = controller(cluster).stdin(set.0.to_string()).check(&["-f", "-"]);
        findings.into_iter().map(|finding| finding.reason).collect()
    };
    let plain = || PolicySet::new(name);
    assert!(reasons(plain()).is_empty());
    let switches =
        [("onDeselect", json!(["Delete", "Keep"])), ("adopt", json!([true, false])), ("suspend", json!([true, false]))];
    for (field, values) in switches {
        plain().with(field, values[0].clone()).apply(cluster);
        assert_eq!(reasons(plain()), ["FieldOmitted"], "{field}");
        assert!(reasons(plain().with(field, values[1].clone())).is_empty(), "{field}");
    }
}

#[test]
fn a_folder_previews_as_kubectl_reads_it_or_is_refused() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    scene.tenant();
    let folder = cluster.file("sets", "") + ".d";
    std::fs::create_dir(&folder).unwrap();
    let save = |port: &str| {
        let set = format!(
            "apiVersion: outrigger.dev/v1alpha1\nkind: NetworkPolicySet\nmetadata: {{name: {name}}}\nspec:\n  \
             namespaceSelector: {{matchLabels: {{tier: {name}}}}}\n  policies:\n  - name: web\n    spec:\n      \
             podSelector: {{matchLabels: {{on: a}}}}\n      ingress: [{{ports: [&dns {{port: 53, protocol: UDP}}, {port}]}}]\n"
        );
        std::fs::write(format!("{folder}/set.yaml"), set).unwrap();
    };
    for port in ["{<<: *dns, port: 5353}", "{<<: [{port: 80}, *dns]}", "{port: 0443}"] {
        save(port);
        let by_kubectl = cluster.kubectl(&["apply", "--dry-run=server", "-o", "json", "-f", &folder]);
        let [ours, theirs] =
            [&folder, "-"].map(|path| controller(cluster).stdin(by_kubectl.clone()).check(&["-f", path]));
        assert_eq!(ours[0].detail, theirs[0].detail, "{port}");
    }
    save("{port: 5353, <<: *dns}");
    controller(cluster)
        .output(&["check", "-f", &folder])
        .assert_refused(&["set.yaml: line 10", r#"overwrite the "port""#]);
}

#[test]
fn an_error_names_the_file_and_the_field() {
    let cluster = Cluster::shared();
    let set = || PolicySet::new("bad");
    let with = |spec| set().policy("p", spec);
    let entry = |field: &str, value| set().with("policies", json!([{"name": "p", "spec": {}, field: value}]));
    let mut misindented = set();
    misindented.0["metadata"]["suspend"] = true.into();
    let cases = [
        (misindented, r#"metadata: unknown field "suspend""#),
        (with(json!({"ingress": [{"form": []}]})), "spec.policies[0].spec.ingress[0].form: unknown field"),
        (with(json!({"podSelector": {"app": "web"}})), "spec.policies[0].spec.podSelector.app: unknown field"),
        (with(json!({"podSelector": []})), "spec.policies[0].spec.podSelector: expected a map"),
        (with(json!({"podSelector": {"matchLabels": {"app": null}}})), "podSelector.matchLabels.app: has no value"),
        (with(json!({"ingress": [null]})), "spec.policies[0].spec.ingress[0]: invalid type: null"),
        (with(json!({"egress": [{"ports": [{"port": "80"}]}]})), "spec.policies[0].spec.egress[0].ports[0].port:"),
        (set().policy("Deny_All", deny_all()), "spec.policies[0].name:"),
        (entry("labels", json!({"outrigger.dev/policy-set": "x"})), "labels.outrigger.dev/policy-set:"),
        (entry("annotations", json!({"a": "x".repeat(200_000)})), "limit of 128 KiB"),
        (set().with("namespaceSelector", json!({})), "spec.namespaceSelector: an empty selector"),
        ((0..201).fold(set(), |set, number| set.policy(&format!("p{number}"), deny_all())), "the limit is 200"),
        (PolicySet::new(&"n".repeat(64)), "at most 63"),
    ];
    for (set, words) in cases {
        let file = cluster.file("bad.yaml", &set.0.to_string());
        controller(&cluster).output(&["check", "-f", &file]).assert_refused(&[&file, words]);
    }
}
