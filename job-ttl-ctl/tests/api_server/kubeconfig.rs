//! A kubeconfig that kubectl accepts either works, or is refused in one line that names the cause.

use std::process::Command;

use testkit::{Cluster, Finished, Value, json, tools};

use crate::{controller, setup};

/// Nothing listens there, so a request that goes to this proxy fails.
const DEAD_PROXY: &str = "http://127.0.0.1:1";

fn admins(cluster: &Cluster) -> Value {
    serde_json::from_str(&std::fs::read_to_string(cluster.kubeconfig()).unwrap()).unwrap()
}

fn with(cluster: &Cluster, part: &str, mut fields: Value) -> String {
    let mut config = admins(cluster);
    let target = config[format!("{part}s")][0][part].as_object_mut().unwrap();
    target.append(fields.as_object_mut().unwrap());
    target.retain(|_, value| !value.is_null());
    cluster.file("kubeconfig", &config.to_string())
}

fn check(cluster: &Cluster, namespace: &str, kubeconfig: &str) -> Finished {
    controller(cluster)
        .env("KUBECONFIG", kubeconfig)
        .env("HTTPS_PROXY", DEAD_PROXY)
        .env("NO_PROXY", "corp.example,")
        .output(&["check", "-n", namespace])
}

fn plugin(command: &str, script: &str) -> Value {
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "command": command, "args": ["-c", script],
        "interactiveMode": "Never", "installHint": "Get it from\nyour platform team.",
    });
    json!({"token": null, "exec": exec})
}

#[test]
fn these_work() {
    let (cluster, namespace) = setup();
    let (config, path) = (admins(&cluster), cluster.kubeconfig().display().to_string());
    let token = config["users"][0]["user"]["token"].as_str().unwrap();
    let server = config["clusters"][0]["cluster"]["server"].as_str().unwrap();
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}});
    let authority = config["clusters"][0]["cluster"]["certificate-authority"].as_str().unwrap();
    let wrapped = tools::stdout(Command::new("openssl").args(["base64", "-in", authority]), "").unwrap();
    let kubeconfigs = [
        format!("/no/such/file:{path}"),
        format!(
            "{}:{path}",
            cluster.file("first", "apiVersion: v1\nkind: Config\ncurrent-context: \"\"\nusers: null\n")
        ),
        format!("{}::{path}", cluster.file("empty", "")),
        with(&cluster, "cluster", json!({"server": server.trim_start_matches("https://")})),
        with(&cluster, "cluster", json!({"server": format!("{server}/"), "tls-server-name": "", "proxy-url": ""})),
        with(&cluster, "context", json!({"namespace": ""})),
        with(&cluster, "user", json!({"token": format!("{token}\n")})),
        with(&cluster, "user", json!({"token": "", "tokenFile": cluster.file("token", &format!("{token}\r\n"))})),
        with(&cluster, "user", json!({"token": "stale", "tokenFile": cluster.file("fresh", token)})),
        with(
            &cluster,
            "user",
            json!({"client-certificate": "", "client-key": "", "client-key-data": "", "tokenFile": ""}),
        ),
        with(&cluster, "cluster", json!({"certificate-authority": "", "certificate-authority-data": wrapped})),
        with(&cluster, "user", plugin("/bin/sh", &format!("echo '{credential}'"))),
    ];
    for kubeconfig in kubeconfigs {
        let finished = check(&cluster, &namespace, &kubeconfig);
        assert_eq!((finished.code, &*finished.stdout), (0, "No findings.\n"), "{kubeconfig}");
    }
}

#[test]
fn these_are_refused_with_their_cause_and_no_secret() {
    let (cluster, namespace) = setup();
    let cases: [(String, &[&str]); 10] = [
        ("/no/such/file".to_owned(), &["/no/such/file"]),
        (cluster.file("broken", "users:\n- user: {token: s3cret\n"), &["broken", "line"]),
        (with(&cluster, "cluster", json!({"server": "ftp://127.0.0.1"})), &["not an https:// or http:// URL"]),
        (with(&cluster, "cluster", json!({"server": "/api"})), &["not an https:// or http:// URL"]),
        (with(&cluster, "cluster", json!({"proxy-url": DEAD_PROXY})), &["cannot reach the API server"]),
        (with(&cluster, "user", json!({"token": "s3cret\nmore"})), &["token contains a line break"]),
        (with(&cluster, "user", json!({"token": null, "tokenFile": "/no/token"})), &["tokenFile", "No such file"]),
        (with(&cluster, "user", plugin("no-such-plugin", "")), &["no-such-plugin", "Get it from your platform team."]),
        (with(&cluster, "user", plugin("/bin/sh", "echo s3cret; exit 3")), &["credential plugin \"/bin/sh\"", "3"]),
        (with(&cluster, "user", plugin("/bin/sh", "echo s3cret")), &["did not print an ExecCredential"]),
    ];
    for (kubeconfig, words) in cases {
        let finished = check(&cluster, &namespace, &kubeconfig);
        finished.assert_refused(words);
        assert!(!finished.stderr.contains("s3cret"));
    }
}

#[test]
fn a_password_in_a_url_is_in_no_log() {
    let (cluster, namespace) = setup();
    let server = admins(&cluster)["clusters"][0]["cluster"]["server"].take();
    let with_password = |url: &str| url.replace("://", "://ann:s3cret@");
    let cases = [
        (json!({"server": with_password(server.as_str().unwrap())}), 0),
        (json!({"server": with_password(DEAD_PROXY)}), 2),
        (json!({"proxy-url": with_password(DEAD_PROXY)}), 2),
        (json!({"proxy-url": with_password("socks5://127.0.0.1:1")}), 2),
    ];
    for (fields, code) in cases {
        let launcher = controller(&cluster).env("KUBECONFIG", &with(&cluster, "cluster", fields));
        let finished = launcher.output(&["check", "-n", &namespace, "--log-level=trace"]);
        assert!(finished.code == code && !finished.stderr.contains("s3cret"), "{}", finished.stderr);
    }
}

#[test]
fn a_credential_plugin_that_fails_to_renew_a_token_is_not_quoted() {
    let (cluster, namespace) = setup();
    let status = json!({"token": "expired", "expirationTimestamp": "2001-01-01T00:00:00Z"});
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    // kube runs it three times to build a client.
    let runs = cluster.file("runs", "");
    let script =
        format!("echo >>{runs}; [ $(/usr/bin/wc -l <{runs}) -gt 3 ] && echo s3cret && exit 3; echo '{credential}'");
    let finished = check(&cluster, &namespace, &with(&cluster, "user", plugin("/bin/sh", &script)));
    finished.assert_refused(&["the credential plugin ended with"]);
    assert!(!finished.stderr.contains("s3cret"));
}
