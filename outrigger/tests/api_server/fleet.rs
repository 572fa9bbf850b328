//! Several contexts, and kubectl's ways to connect.

use std::net::TcpListener;

use testkit::{
    Cluster, Value,
    fixtures::{
        jobs::Job,
        kubeconfig::{Context, kubeconfig},
    },
    json,
};

use crate::{as_admin, each, read_json};

fn plugin(command: &str, args: &[&str]) -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": command, "args": args}})
}

#[test]
fn clusters_that_fail_or_hang_are_not_checked_and_the_others_are() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("fleet").name;
    Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let token = cluster.kubectl(&["config", "view", "--raw", "-o=jsonpath={.users[0].user.token}"]);
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}});
    let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
    let (silent, closed) = (listen(), listen().local_addr().unwrap());
    let contexts = [
        Context::new("token"),
        Context::new("plugin").user(plugin("/bin/echo", &[&credential.to_string()])),
        Context::new("refuses").server(&closed),
        Context::new("hangs").server(&silent.local_addr().unwrap()),
        Context::new("expired").user(json!({"token": "expired"})),
        Context::new("no-plugin").user(plugin("/no/such/plugin", &[])),
    ];
    let file = kubeconfig(&cluster, &contexts);

    let flags = ["check", "--kubeconfig", &file, "-n", &namespace, "--only=jobs"];
    let (finished, report) =
        read_json(&as_admin(&cluster), &[&flags[..], &["--all-contexts", "--timeout=5s", "--fail-on=info"]].concat());
    let clusters = report["clusters"].as_array().unwrap();
    assert_eq!(each(&report["clusters"], "name"), contexts.each_ref().map(|context| &context.name));
    for (checked, context) in clusters.iter().zip(["token", "plugin"]) {
        let fix = format!("kubectl delete jobs.batch/old -n {namespace} --kubeconfig={file} --context={context}");
        assert_eq!(each(&checked["findings"], "fix"), [fix]);
    }
    let causes = ["cannot reach", "timed out after 5s", "did not accept our credentials", "/no/such/plugin"];
    for (failed, cause) in clusters[2..].iter().zip(causes) {
        assert_eq!(each(&failed["checks"], "status"), ["NotChecked"]);
        assert!(each(&failed["checks"], "message")[0].contains(cause), "{failed}");
    }
    assert!(finished.code == 1 && finished.stderr.contains("Finished 6 of 6"));

    let two = ["--context=token", "--context=misspelt", "--fail-on=error"];
    let (finished, report) = read_json(&as_admin(&cluster), &[&flags[..], &two].concat());
    assert_eq!(each(&report["clusters"][1]["checks"], "message"), [r#"the kubeconfig has no context "misspelt""#]);
    assert_eq!(finished.code, 2);
}

#[test]
fn a_printed_command_names_the_server_without_its_password() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("password").name;
    Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let server = cluster.kubectl(&["config", "view", "-o=jsonpath={.clusters[0].cluster.server}"]);
    let flag = format!("--server={}", server.replace("://", "://ann:hunter2@"));
    let (finished, report) = read_json(&as_admin(&cluster), &["check", "--only=jobs", "-n", &namespace, &flag]);
    assert!(each(&report["clusters"][0]["findings"], "fix")[0].ends_with(&format!("--server={server}")), "{report}");
    assert!(!finished.stdout.contains("hunter2") && !finished.stderr.contains("hunter2"));
}

#[test]
fn a_pattern_selects_contexts_and_the_same_finding_in_each_is_one_row() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("pattern").name;
    Job::new(&namespace, "typo").annotation("outrigger.dev/keep-for", "soon").succeeded(7200).create(&cluster);
    let file = kubeconfig(&cluster, &["dev-1", "prod", "dev-2"].map(Context::new));
    let run = |args: &[&str]| as_admin(&cluster).output(&[args, &["--kubeconfig", &file, "-n", &namespace]].concat());

    let table = run(&["check", "--only=jobs", "--context=dev-*"]).stdout.clone();
    assert!(table.matches("InvalidKeepFor").count() == 1 && table.contains("in dev-1 and dev-2;"), "{table}");
    assert!(table.contains("2 clusters") && !table.contains("prod"), "{table}");
    assert_eq!(run(&["check", "--only=jobs", "--context=dev-*", "-v"]).stdout.matches("InvalidKeepFor").count(), 2);
    assert_eq!(run(&["check", "--context=stage-*"]).code, 2);
    run(&["unstick", "job/typo", "--context=pro*", "--yes"]).assert_refused(&["no context \"pro*\""]);
}
