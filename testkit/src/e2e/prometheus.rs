//! The alerts, the dashboard and each `/metrics`, against the real Prometheus and promtool.

use std::{collections::BTreeSet, fmt::Write, process::Command};

use serde_json::{Value, json};

use super::install::Installer;
use crate::{
    Cluster, DEPLOYABLE,
    control_plane::free_port,
    docs, overlay_namespace,
    process::{Process, Scratch},
    running::http_get,
    tools, wait_eq,
};

const METRIC_PREFIXES: [&str; 5] =
    ["outrigger_", "controller_runtime_", "rest_client_", "leader_election_", "process_"];

/// Each controller's group of rules, as the monitoring component renders it.
fn rule_groups() -> Vec<Value> {
    let group = |controller| {
        let folder = tools::kustomization(&format!("overlays/{controller}"), "any", &["monitoring"]);
        let rule = tools::render(folder.path()).into_iter().find(|object| object["kind"] == "PrometheusRule");
        rule.expect("a PrometheusRule")["spec"]["groups"][0].clone()
    };
    DEPLOYABLE.map(group).to_vec()
}

fn rules(group: &Value) -> &[Value] {
    group["rules"].as_array().expect("a group has rules")
}

fn promtool(args: &[&str], input: &str) {
    let output = tools::output(Command::new("promtool").args(args), input.as_bytes());
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

pub(super) fn test_alerts() {
    let (scratch, groups, tests) = (Scratch::new(), rule_groups(), include_str!("alerts.yaml"));
    let runbook = std::fs::read_to_string(tools::repo("docs/runbook.md")).expect("the runbook");
    for (controller, group) in DEPLOYABLE.into_iter().zip(&groups) {
        let own = &docs::metrics_in(controller) | &docs::metrics_in("common");
        for rule in rules(group) {
            let (alert, expression) =
                (rule["alert"].as_str().expect("a name"), rule["expr"].as_str().expect("a query"));
            assert!(
                tests.contains(alert) && runbook.contains(&format!("## {alert}\n")),
                "{alert} lacks a test or a runbook entry"
            );
            assert!(
                docs::words(expression, "outrigger_").all(|metric| own.contains(&metric)),
                "{alert} is not {controller}'s"
            );
        }
    }
    scratch.write("rules.json", &json!({"groups": groups}).to_string());
    promtool(&["test", "rules", scratch.write("tests.yaml", tests).to_str().expect("a plain path")], "");
}

/// Reaches the pods through the API server, as their addresses are out of reach on most clusters.
pub(super) fn scrape_all(cluster: &Cluster, installer: &Installer) {
    for controller in DEPLOYABLE {
        promtool(&["check", "metrics"], &installer.metrics(controller).0);
    }
    let scratch = Scratch::new();
    let [proxy_port, port] = [free_port(), free_port()];
    let mut proxy = tools::command("kubectl");
    proxy
        .envs(std::env::vars_os())
        .arg("--kubeconfig")
        .arg(cluster.kubeconfig())
        .args(["proxy", &format!("--port={proxy_port}")]);
    let _proxy = Process::spawn(&mut proxy, &scratch.path("proxy.log"));
    let (proxy, address) = (format!("127.0.0.1:{proxy_port}"), format!("127.0.0.1:{port}"));
    crate::wait_until("kubectl proxy", || http_get(&proxy, "/version").is_ok());

    let mut prometheus = Command::new("prometheus");
    prometheus.arg("--config.file").arg(scratch.write("prometheus.json", &configuration(cluster, &proxy).to_string()));
    prometheus.arg("--storage.tsdb.path").arg(scratch.path("data")).args(["--web.listen-address", &address]);
    let _prometheus = Process::spawn(&mut prometheus, &scratch.path("prometheus.log"));
    let series = |query: &str| {
        query_prometheus(&address, query).map(|answer| answer["data"]["result"].as_array().map_or(0, Vec::len))
    };
    wait_eq(|| series("sum by (job) (up) == 1"), Some(DEPLOYABLE.len()));

    let queries = queries();
    for query in &queries {
        assert_eq!(query_prometheus(&address, query).expect("an answer")["status"], "success", "{query}");
    }
    let metrics: BTreeSet<_> =
        queries.iter().flat_map(|query| METRIC_PREFIXES.iter().flat_map(|prefix| docs::words(query, prefix))).collect();
    wait_eq(|| metrics.iter().filter(|metric| series(metric) == Some(0)).cloned().collect::<Vec<_>>(), [""; 0]);
    println!("   {} queries ran, and their {} metrics exist", queries.len(), metrics.len());
}

/// Debian builds Prometheus without Kubernetes discovery, so this follows the annotations itself.
fn configuration(cluster: &Cluster, proxy: &str) -> Value {
    let job = |controller| {
        let namespace = overlay_namespace(controller);
        let annotations = cluster.object("v1", "Service", &namespace, controller).field("/metadata/annotations");
        assert_eq!(annotations["prometheus.io/scrape"], "true");
        let slice = cluster.list("discovery.k8s.io/v1", "EndpointSlice", &namespace).remove(0);
        let [pod, port] = [&slice["endpoints"][0]["targetRef"]["name"], &annotations["prometheus.io/port"]]
            .map(|text| text.as_str().expect("a pod and a port"));
        let path = format!("/api/v1/namespaces/{namespace}/pods/{pod}:{port}/proxy/metrics");
        json!({"job_name": controller, "scrape_interval": "2s", "metrics_path": path, "static_configs": [{"targets": [proxy]}]})
    };
    json!({"scrape_configs": DEPLOYABLE.map(job)})
}

/// Those of the alerts and of the dashboard.
fn queries() -> Vec<String> {
    let dashboard = std::fs::read_to_string(tools::repo("kustomize/dashboard/outrigger.json")).expect("the dashboard");
    let dashboard: Value = serde_json::from_str(&dashboard).expect("the dashboard is JSON");
    let panels = dashboard["panels"].as_array().expect("panels");
    let groups = rule_groups();
    let holders =
        panels.iter().filter_map(|panel| panel["targets"].as_array()).flatten().chain(groups.iter().flat_map(rules));
    let expressions = holders.map(|holder| holder["expr"].as_str().expect("a query"));
    expressions.map(|query| query.replace("$__rate_interval", "1m").replace("$controller", ".+")).collect()
}

fn query_prometheus(address: &str, query: &str) -> Option<Value> {
    let path = query.bytes().fold("/api/v1/query?query=".to_owned(), |mut path, byte| {
        let _ = write!(path, "%{byte:02X}");
        path
    });
    serde_json::from_str(&http_get(address, &path).ok()?.1).ok()
}
