//! The controllers, `outrigger check` and a dump all give the same findings.

use std::{collections::BTreeSet, path::Path};

use testkit::{
    Cluster, Value,
    chaos::{
        Scenario,
        scenarios::{
            compliance::Scans, finalizers::Finalizers, jobs::Jobs, network_policies::NetworkPolicies,
            olm::Subscriptions,
        },
    },
    json,
};

use crate::{BINARY, as_admin, each, read_json, roles::with_printed_role};

/// Stages the faults of one controller. Returns its own findings, by name and reason.
fn stage<S: Scenario>(cluster: &Cluster) -> BTreeSet<(String, String)> {
    let binary = Path::new(BINARY).with_file_name(S::CONTROLLER);
    assert!(binary.exists(), "{} is missing: run `make build` first", binary.display());
    let controller = cluster.controller(binary);
    controller.install();
    let own_flags = S::stage(cluster, &controller).flags();
    let flags = match S::CONTROLLER {
        "job-ttl-ctl" => vec!["--stalled-after=1h", "--keep-pods=24h"],
        _ => own_flags.iter().map(String::as_str).filter(|flag| flag.starts_with("--operator-namespace=")).collect(),
    };
    let findings = controller.as_admin().check(&flags);
    assert!(!findings.is_empty(), "{} finds nothing", S::CONTROLLER);
    findings.into_iter().map(|finding| (finding.name, finding.reason)).collect()
}

/// Leaves out what depends on the moment of the check, and the `--context` of a command.
fn comparable(report: &Value) -> Vec<Value> {
    let findings = report["clusters"][0]["findings"].as_array().unwrap().iter();
    let findings = findings.map(|finding| {
        let fields = ["check", "severity", "apiVersion", "kind", "namespace", "name", "reason", "action"];
        let without_numbers = finding["message"].as_str().unwrap().replace(char::is_numeric, "");
        let texts = ["fix", "detail"].map(|field| finding[field].to_string().replace(" --context=testkit", ""));
        json!([fields.map(|field| &finding[field]), without_numbers, texts])
    });
    findings.collect()
}

#[test]
fn every_scenario_gives_the_same_findings_live_and_from_a_dump() {
    let cluster = Cluster::fresh();
    let unguarded = cluster.controller(Path::new(BINARY).with_file_name("finalizer-guard")).output(&["check"]);
    assert!(unguarded.code == 0 && unguarded.stdout.contains("nothing to look at. To find every stuck deletion"));
    drop(unguarded);
    let stages = [stage::<Finalizers>, stage::<NetworkPolicies>, stage::<Subscriptions>, stage::<Scans>, stage::<Jobs>];
    let theirs: BTreeSet<_> = stages.into_iter().flat_map(|stage| stage(&cluster)).collect();

    let outrigger = as_admin(&cluster);
    let (finished, live) = read_json(&outrigger, &["check"]);
    let (checks, findings) = (&live["clusters"][0]["checks"], &live["clusters"][0]["findings"]);
    assert_eq!((finished.code, each(checks, "status")), (1, vec!["Checked"; 6]));
    // The controller leaves a condition alone that has only just become stale, and the CLI shows it as info.
    let is_shared = |it: &&Value| it["reason"] != "StaleCondition" || it["severity"] != "info";
    let shared: Value = findings.as_array().unwrap().iter().filter(is_shared).cloned().collect();
    let ours = each(&shared, "name").into_iter().zip(each(&shared, "reason"));
    assert_eq!(ours.map(|(name, reason)| (name.to_owned(), reason.to_owned())).collect::<BTreeSet<_>>(), theirs);

    let (_, limited) = read_json(&with_printed_role(&cluster, &[]), &["check"]);
    assert_eq!(each(&limited["clusters"][0]["checks"], "status"), ["Checked"; 6], "{limited}");
    let but_deletions =
        |report| comparable(report).into_iter().filter(|it| it[0][0] != "deletions").collect::<Vec<_>>();
    assert_eq!(but_deletions(&limited), but_deletions(&live));

    let resources = cluster.kubectl(&["api-resources", "--verbs=list", "-o=name"]).trim().replace('\n', ",");
    for format in ["yaml", "json"] {
        let dump = cluster.kubectl(&["get", &resources, "-A", "--show-managed-fields", "-o", format]);
        let path = cluster.file(&format!("dump.{format}"), &dump);
        let now = testkit::ago(0);
        let (finished, dumped) =
            read_json(&outrigger, &["check", "--from", &path, "--assume-complete", "--as-of", &now]);
        assert_eq!(finished.requests(), []);
        assert_eq!((&dumped["clusters"][0]["checks"], comparable(&dumped)), (checks, comparable(&live)));
    }
}
