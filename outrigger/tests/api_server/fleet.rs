//! Several contexts, and kubectl's ways to connect.

use std::{fs, net::TcpListener};

use testkit::{Cluster, Value, fixtures::jobs::Job, json};

use crate::{as_admin, each, read_json};

/// The admin's kubeconfig, with a context for each of these servers and users.
fn kubeconfig(cluster: &Cluster, contexts: &[(&str, Option<String>, Option<Value>)]) -> String {
    let admin: Value = serde_json::from_str(&fs::read_to_string(cluster.kubeconfig()).unwrap()).unwrap();
    let (mut clusters, mut users, mut named) = (Vec::new(), Vec::new(), Vec::new());
    for (name, server, user) in contexts {
        let mut endpoint = admin["clusters"][0]["cluster"].clone();
        endpoint["server"] = server.clone().map_or(endpoint["server"].clone(), Value::from);
        clusters.push(json!({"name": name, "cluster": endpoint}));
        users.push(json!({"name": name, "user": user.as_ref().unwrap_or(&admin["users"][0]["user"])}));
        named.push(json!({"name": name, "context": {"cluster": name, "user": name}}));
    }
    cluster.file("kubeconfig", &json!({"clusters": clusters, "users": users, "contexts": named}).to_string())
}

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
    let url = |listener: &TcpListener| Some(format!("https://{}", listener.local_addr().unwrap()));
    let (silent, closed) = (listen(), url(&listen()));
    let contexts = [
        ("token", None, None),
        ("plugin", None, Some(plugin("/bin/echo", &[&credential.to_string()]))),
        ("refuses", closed, None),
        ("hangs", url(&silent), None),
        ("expired", None, Some(json!({"token": "expired"}))),
        ("no-plugin", None, Some(plugin("/no/such/plugin", &[]))),
    ];
    let file = kubeconfig(&cluster, &contexts);

    let flags = ["check", "--kubeconfig", &file, "-n", &namespace, "--only=jobs"];
    let (finished, report) =
        read_json(&as_admin(&cluster), &[&flags[..], &["--all-contexts", "--timeout=5s"]].concat());
    let clusters = report["clusters"].as_array().unwrap();
    assert_eq!(each(&report["clusters"], "name"), contexts.each_ref().map(|context| context.0));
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
