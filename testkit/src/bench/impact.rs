//! `outrigger impact` where grouping can't help, because each workload has a policy of its own.

use std::process::Command;

use super::{
    Bench,
    cli::time_and_peak,
    table::{Target, row},
};
use crate::{
    Value,
    fixtures::network_policies::{PolicySet, deny_all, deployment_manifest, namespace_manifest, policy_manifest},
    json,
    process::Scratch,
};

const WORKLOADS_IN_A_NAMESPACE: usize = 10;

pub(super) fn run(bench: &mut Bench) {
    let scratch = Scratch::new();
    // Each namespace loses every other one, and the addresses outside.
    let own_namespace = json!({"policyTypes": ["Egress"], "egress": [{"to": [{"podSelector": {}}]}]});
    let set = PolicySet::new("tenant").policy("deny", deny_all()).policy("own-namespace", own_namespace);
    let file = scratch.write("set.json", &set.0.to_string());
    let [small, large] = [50, 500].map(|namespaces| {
        let items: Vec<_> = (0..namespaces).flat_map(|number| namespace(number, namespaces)).collect();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        let snapshot = scratch.write(&format!("{namespaces}.json"), &list);
        bench.medians(|| {
            let mut command = Command::new(bench.binaries.join("outrigger"));
            command.args(["impact", "-o=json", "--assume-complete", "--from"]).arg(&snapshot).arg("-f").arg(&file);
            time_and_peak(&mut command, &scratch.path("report"), "{\n  \"changes\": [\n")
        })
    });
    row("outrigger impact -o json, 5,000 workloads and policies in 500 namespaces", large[0], "s", Target::Under(5.0));
    row("The same: peak RSS", large[1], "MiB", Target::Under(300.0));
    row("The same, with a tenth of each", small[0], "s", Target::None);
}

/// Each workload takes traffic from its neighbour and from one in the next namespace. The first is open to all.
fn namespace(number: usize, namespaces: usize) -> impl Iterator<Item = Value> {
    let [name, next] = [number, (number + 1) % namespaces].map(|number| format!("tenant-{number:03}"));
    let app = |number: usize| format!("app-{}", number % WORKLOADS_IN_A_NAMESPACE);
    let manifest = namespace_manifest(&name, "tenant");
    let objects = (0..WORKLOADS_IN_A_NAMESPACE).flat_map(move |workload| {
        let pods = |number| json!({"matchLabels": {"app": app(number)}});
        let remote = json!({"matchLabels": {"kubernetes.io/metadata.name": next}});
        let peers =
            json!([{"podSelector": pods(workload + 1)}, {"namespaceSelector": remote, "podSelector": pods(workload)}]);
        let rule = json!({"from": (workload > 0).then_some(peers), "ports": [{"port": 8000 + workload}]});
        let spec = json!({"podSelector": pods(workload), "ingress": [rule]});
        [deployment_manifest(&name, &app(workload)), policy_manifest(&name, &app(workload), spec)]
    });
    std::iter::once(manifest).chain(objects)
}
