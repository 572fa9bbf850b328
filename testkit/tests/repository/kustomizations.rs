//! What the kustomizations render.

use std::collections::BTreeSet;

use testkit::{
    CONTROLLERS, DEPLOYABLE, json,
    tools::{self, kustomizations_in, of_kind, render},
};

#[test]
fn overlays_share_no_object_and_bases_hold_no_namespace() {
    let mut seen = BTreeSet::new();
    for controller in CONTROLLERS {
        assert_eq!(of_kind(&render(&tools::repo(&format!("kustomize/base/{controller}"))), "Namespace").count(), 0);
        let overlay = render(&tools::repo(&format!("kustomize/overlays/{controller}")));
        for object in &overlay {
            let identity =
                json!([object["kind"], object["metadata"]["namespace"], object["metadata"]["name"]]).to_string();
            assert!(seen.insert(identity.clone()), "{identity} is in two overlays");
        }
        let pod = &of_kind(&overlay, "Deployment").next().unwrap()["spec"]["template"]["spec"];
        assert_eq!(
            pod["containers"][0]["image"],
            format!("localhost/outrigger/{controller}:{}", env!("CARGO_PKG_VERSION"))
        );
        assert_eq!(pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
        assert!(!pod.to_string().contains("runAsUser"), "OpenShift refuses a fixed user id");
    }
    assert_eq!(render(&tools::repo("kustomize/overlays/all")).len(), seen.len());
}

#[test]
fn the_role_of_serve_only_reads() {
    let objects = render(&tools::repo("kustomize/overlays/outrigger"));
    let rules: Vec<_> = of_kind(&objects, "ClusterRole").flat_map(|role| role["rules"].as_array().unwrap()).collect();
    assert!(!rules.is_empty() && rules.iter().all(|rule| rule["verbs"] == json!(["get", "list"])));
}

#[test]
fn the_single_namespace_variants_have_nothing_cluster_scoped() {
    for folder in kustomizations_in("examples/single-namespace") {
        assert!(render(&folder).iter().all(|object| object["metadata"]["namespace"].is_string()), "{folder:?}");
    }
}

#[test]
fn every_rule_has_a_comment_and_none_has_a_wildcard_or_secrets() {
    let mut rules = 0;
    for file in tools::files_in(&tools::repo("kustomize"))
        .iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "yaml"))
    {
        let text = std::fs::read_to_string(file).unwrap();
        for object in
            tools::yaml(&text).iter().filter(|object| object["kind"] == "Role" || object["kind"] == "ClusterRole")
        {
            let granted = object["rules"].to_string();
            assert!(!granted.contains('*') && !granted.contains("secrets"), "{file:?}: {granted}");
        }
        // A preset's role is generated, and its one rule is the guard's list of resources.
        let lines: Vec<_> =
            text.lines().map(str::trim).filter(|_| !file.iter().any(|part| part == "presets")).collect();
        for pair in lines.windows(2).filter(|pair| pair[1].starts_with("- apiGroups")) {
            assert!(pair[0].starts_with('#'), "{file:?}: no comment on {}", pair[1]);
            rules += 1;
        }
    }
    assert!(rules > 20);
}

#[test]
fn no_example_owns_a_namespace() {
    for folder in kustomizations_in("examples") {
        assert_eq!(of_kind(&render(&folder), "Namespace").count(), 0, "{folder:?}");
    }
    for file in ["argocd.yaml", "flux.yaml"] {
        let text = std::fs::read_to_string(tools::repo("kustomize/examples/gitops").join(file)).unwrap();
        assert!(text.contains("kustomize/base/") && !text.contains("kustomize/overlays/"), "{file}");
    }
}

#[test]
fn controllers_that_share_a_namespace_each_get_their_own_monitoring() {
    let objects = render(&tools::repo("kustomize/examples/shared-namespace"));
    for kind in ["Deployment", "ServiceMonitor", "PrometheusRule"] {
        let names =
            of_kind(&objects, kind).map(|object| json!([object["metadata"]["namespace"], object["metadata"]["name"]]));
        assert_eq!(names.collect::<Vec<_>>(), [json!(["platform", "job-ttl-ctl"]), json!(["platform", "netpol-ctl"])]);
    }
    for binding in of_kind(&objects, "ClusterRoleBinding") {
        assert_eq!(binding["subjects"][0]["namespace"], "platform");
    }
}

#[test]
fn every_alert_keeps_the_namespace_and_links_to_its_runbook_entry() {
    let runbook = std::fs::read_to_string(tools::repo("docs/runbook.md")).unwrap();
    for controller in DEPLOYABLE {
        let objects = render(tools::kustomization(&format!("base/{controller}"), "platform", &["monitoring"]).path());
        for rule in
            of_kind(&objects, "PrometheusRule").next().unwrap()["spec"]["groups"][0]["rules"].as_array().unwrap()
        {
            let [alert, expression] = ["alert", "expr"].map(|field| rule[field].as_str().unwrap());
            let groupings: Vec<_> = expression.split(" by (").skip(1).collect();
            let grouped = !groupings.is_empty() && groupings.iter().all(|labels| labels.starts_with("namespace,"));
            assert!(grouped || rule["labels"]["namespace"] == "platform", "write {alert} with `by (namespace, …)`");

            let entry = format!("docs/runbook.md#{}", alert.to_lowercase());
            let url = format!("https://git.example.com/platform/outrigger/blob/main/{entry}");
            assert!(rule["annotations"]["runbook_url"] == url, "give {alert} the annotation `runbook_url: {url}`");
            assert!(runbook.contains(&format!("## {alert}\n")), "add `## {alert}` to docs/runbook.md");
        }
    }
}

#[test]
fn the_monitoring_examples_fit_their_prometheus() {
    for example in ["kube-prometheus-stack", "openshift"] {
        let objects = render(&tools::repo(&format!("kustomize/examples/monitoring/{example}")));
        let text = json!(objects).to_string();
        assert!(!text.contains("prometheus-k8s") && !text.contains(".prometheus\""), "{example}");
        assert!(
            text.contains("https://docs.example.com/outrigger/runbook#outriggerdown") && !text.contains("git.example")
        );
        for kind in ["ServiceMonitor", "PrometheusRule"] {
            let labels = &of_kind(&objects, kind).next().unwrap()["metadata"]["labels"];
            assert_eq!(labels["release"] == example, example == "kube-prometheus-stack");
        }
    }
}
