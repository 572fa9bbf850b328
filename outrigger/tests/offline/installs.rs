//! `check` judges by the flags of the controllers that are installed.

use testkit::{
    Value,
    fixtures::{jobs::Job, network_policies::policy_manifest},
    json,
};

use crate::{check, folder, list, namespace, object, old_job, with};

/// A Deployment in `shop`, with a container beside the controller's.
fn install(controller: &str, container: Value) -> Value {
    let container =
        with(with(container, "name", "sidecar"), "image", format!("registry.example:5000/ops/{controller}@sha256:0"));
    let containers =
        json!([{"name": "main", "image": "example.invalid/main", "args": ["--keep-succeeded=0s"]}, container]);
    with(object("apps/v1", "Deployment", controller), "spec.template.spec.containers", containers)
}

fn findings(only: &str, objects: Vec<Value>) -> Vec<Value> {
    let dump = folder(&[("dump.json", list(objects.into_iter().chain(["ci", "shop"].map(namespace))))]);
    let ran = check(dump.path(), &["--only", only, "-o=json", "--assume-complete", "--as-of", &testkit::ago(0)]);
    serde_json::from_value(serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0]["findings"].take())
        .unwrap()
}

/// What is said of one Job that finished a month ago.
fn verdict(others: Vec<Value>) -> String {
    let job = with(old_job("old"), "metadata.labels.team", "data");
    let findings = findings("jobs", [vec![job], others].concat());
    let verdicts = findings.iter().map(|finding| {
        let deletes = finding["fix"].as_str().unwrap().contains("kubectl delete");
        format!("{}{}", finding["severity"].as_str().unwrap(), if deletes { " delete" } else { "" })
    });
    verdicts.collect()
}

fn variable(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

#[test]
fn a_delete_is_printed_only_for_a_job_that_the_installed_controller_would_delete() {
    let from = |source: Value| json!([{"name": "OUTRIGGER_KEEP_SUCCEEDED", "valueFrom": source}]);
    let own_namespace =
        json!({"name": "OUTRIGGER_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}});
    let cases = [
        (json!({"args": ["run", "-A"]}), "warning delete"),
        (json!({"args": ["run", "-A", "--keep-succeeded", "forever"]}), ""),
        (json!({"command": ["/controller", "run"], "args": ["-A", "--keep-succeeded=60d"]}), "info"),
        (json!({"args": ["run", "-A", "--managed-label=team"]}), ""),
        (json!({"args": ["run", "-A", "--keep-last=1", "--group-by=team"]}), ""),
        (
            json!({"args": ["run", "-A", "--exclude-namespace=a"], "env": [variable("OUTRIGGER_EXCLUDE_NAMESPACE", "ci")]}),
            "",
        ),
        (json!({"args": ["run", "-A", "--keep-succeeded=$(KEEP)"], "env": [variable("KEEP", "forever")]}), ""),
        (
            json!({"args": ["run", "-A"], "envFrom": [{"prefix": "OUTRIGGER_", "configMapRef": {"name": "settings"}}]}),
            "",
        ),
        (
            json!({"args": ["run", "-A"], "env": from(json!({"configMapKeyRef": {"name": "settings", "key": "KEEP_SUCCEEDED"}}))}),
            "",
        ),
        (json!({"args": ["run", "-l", "team=data"]}), "warning delete"),
        (json!({"args": ["run", "-l", "team!=data"]}), "info"),
        // It works in another namespace, so the defaults apply.
        (json!({"args": ["run", "--keep-succeeded=forever"], "env": [own_namespace]}), "info delete"),
        (json!({"args": ["run", "-A", "--dry-run"]}), "info delete"),
        (json!({"args": ["run", "-A", "--bulk-delay=60d"]}), "info delete"),
        (json!({"args": ["run", "-n", "ci", "--keep-succeeded=forever"]}), ""),
        // Its flags are unknown.
        (
            json!({"args": ["run", "-A"], "env": from(json!({"secretKeyRef": {"name": "settings", "key": "keep"}}))}),
            "info",
        ),
        (json!({"args": ["run", "-A"], "envFrom": [{"configMapRef": {"name": "missing"}}]}), "info"),
        (json!({"args": ["run", "-A", "--flag-of-a-later-release"]}), "info"),
    ];
    let settings = with(object("v1", "ConfigMap", "settings"), "data.KEEP_SUCCEEDED", "forever");
    for (container, expected) in cases {
        assert_eq!(verdict(vec![install("job-ttl-ctl", container.clone()), settings.clone()]), expected, "{container}");
    }
}

#[test]
fn of_two_installs_the_one_that_keeps_the_job_decides() {
    for [first, second] in [["0s", "forever"], ["forever", "0s"]] {
        let keeping = |name: &str, keep: &str| {
            with(
                install("job-ttl-ctl", json!({"args": ["run", "-A", "--keep-succeeded", keep]})),
                "metadata.name",
                name,
            )
        };
        assert_eq!(verdict(vec![keeping("a", first), keeping("b", second)]), "");
    }
}

#[test]
fn a_job_outside_the_selector_is_still_reported_when_it_stalls() {
    let stalled = |hours: i64| {
        Job::new("ci", &format!("for-{hours}h")).status(json!({"startTime": testkit::ago(hours * 3600)})).0
    };
    let installed =
        install("job-ttl-ctl", json!({"args": ["run", "-l", "outrigger.dev/cleanup=true", "--stalled-after=6h"]}));
    let findings = findings("jobs", vec![installed, stalled(2), stalled(7)]);
    assert!(matches!(&findings[..], [only] if only["name"] == "for-7h"), "{findings:?}");
}

#[test]
fn no_policy_is_missing_in_the_namespace_of_netpol_ctl_and_the_fix_skips_it_too() {
    let policies = json!([{"name": "deny-all", "spec": {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}}]);
    let set = json!({
        "apiVersion": "outrigger.dev/v1alpha1", "kind": "NetworkPolicySet", "metadata": {"name": "everywhere"},
        "spec": {"allNamespaces": true, "policies": policies},
    });
    let findings = findings("policies", vec![set, install("netpol-ctl", json!({}))]);
    let found: Vec<_> = findings.iter().map(|it| [&it["namespace"], &it["fix"]]).collect();
    assert_eq!(found, [["ci", "netpol-ctl run --once --own-namespace=shop"]]);
}

#[test]
fn a_controller_is_found_in_a_daemon_set_and_whatever_its_flags_say() {
    let args = json!({"args": ["run", "-A", "--keep-succeeded=forever", "--exclude-namespace", "check"]});
    assert_eq!(verdict(vec![with(install("job-ttl-ctl", args), "kind", "DaemonSet")]), "");
}

#[test]
fn a_dump_with_an_error_from_kubectl_gets_no_delete() {
    let objects = list([namespace("ci"), old_job("old")]);
    let yaml = serde_saphyr::to_string(&serde_json::from_str::<Value>(&objects).unwrap()).unwrap();
    for (error, deletes) in [("", true), ("Error from server (Forbidden): deployments.apps is forbidden\n", false)] {
        let dump = folder(&[("dump.yaml", yaml.clone() + error)]);
        let ran = check(dump.path(), &["--only=jobs", "--assume-complete", "--as-of", &testkit::ago(0)]);
        assert_eq!(ran.stdout.contains("kubectl delete"), deletes, "{}", ran.stdout);
        assert_eq!(ran.stdout.contains("is an error from kubectl"), !deletes, "{}", ran.stdout);
    }
}

#[test]
fn impact_leaves_out_the_namespace_of_the_installed_controller() {
    let set = json!({
        "apiVersion": "outrigger.dev/v1alpha1", "kind": "NetworkPolicySet", "metadata": {"name": "all"},
        "spec": {"allNamespaces": true, "policies": [{"name": "deny", "spec": {"podSelector": {}}}]},
    });
    let files = folder(&[("set.json", set.to_string())]);
    for (program, code) in [("web", 1), ("netpol-ctl", 0)] {
        let dump = folder(&[("dump.json", list([namespace("shop"), install(program, json!({"args": ["run"]}))]))]);
        let paths = [files.path(), dump.path()].map(|path| path.to_str().unwrap());
        let ran = crate::run(&mut crate::command(&["impact", "-f", paths[0], "--assume-complete", "--from", paths[1]]));
        assert_eq!(ran.code, code, "{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn impact_warns_of_a_deletion_that_cuts_off_the_installed_controller() {
    let policy = |name, egress| {
        policy_manifest("shop", name, json!({"podSelector": {}, "policyTypes": ["Egress"], "egress": egress}))
    };
    for (program, warns) in [("web", false), ("netpol-ctl", true)] {
        // Only its image shows what it is.
        let controller = with(install(program, json!({"args": ["run"]})), "metadata.name", "host");
        let objects = [namespace("shop"), controller, policy("deny", json!([])), policy("allow", json!([{}]))];
        let dump = folder(&[("dump.json", list(objects))]);
        let deletion = ["impact", "--delete", "networkpolicy/allow", "-n=shop", "--assume-complete", "--from"];
        let ran = crate::run(crate::command(&deletion).arg(dump.path()));
        assert!(ran.stdout.contains("CLOSES"), "{}{}", ran.stdout, ran.stderr);
        assert_eq!(ran.stdout.contains("where Outrigger runs"), warns, "{}", ran.stdout);
    }
}

#[test]
fn a_controller_that_has_just_been_installed_is_not_late() {
    let new =
        with(install("job-ttl-ctl", json!({"args": ["run", "-A"]})), "metadata.creationTimestamp", testkit::ago(60));
    assert_eq!(verdict(vec![new]), "info delete");
}
