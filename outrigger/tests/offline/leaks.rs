//! No output has a password from a URL, and no error has a value from a file.

use std::net::TcpListener;

use testkit::{Value, json};

use crate::{Ran, check, command, deleted, folder, list, namespace, object, run, with};

const SECRET: &str = "hunter2";

#[track_caller]
fn assert_hidden(ran: &Ran, words: &str) {
    let output = format!("{}{}", ran.stdout, ran.stderr);
    assert!(output.contains(words) && !output.contains(SECRET), "{output}");
}

fn with_kubeconfig(text: &str, flags: &[&str]) -> Ran {
    let folder = folder(&[("config", text)]);
    run(command(&["check", "--only=jobs", "--kubeconfig"]).arg(folder.path().join("config")).args(flags))
}

fn kubeconfig(cluster: &Value, user: &Value) -> String {
    let config = json!({
        "current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": cluster}], "users": [{"name": "a", "user": user}],
    });
    config.to_string()
}

#[test]
fn a_password_in_the_url_of_a_server_or_a_proxy_is_not_printed() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let (server, unreachable) = (format!("http://{closed}"), format!("cannot reach the API server at {closed}"));
    let url = |scheme: &str| format!("{scheme}ann:{SECRET}@{closed}");
    let cases = [
        (json!({"server": url("http://")}), &*unreachable),
        (json!({"server": url("")}), &unreachable),
        (json!({"server": format!("http://ann:{SECRET}/{SECRET}@{closed}")}), &unreachable),
        (json!({"server": url("ftp://")}), "not an https:// or http:// URL"),
        (json!({"server": server, "proxy-url": url("http://")}), &unreachable),
        (json!({"server": server, "proxy-url": url("socks5://")}), &unreachable),
        (json!({"server": server, "proxy-url": url("socks4://")}), "must start with http://"),
        (json!({"server": server, "proxy-url": url("")}), "must start with http://"),
    ];
    for (cluster, words) in cases {
        assert_hidden(&with_kubeconfig(&kubeconfig(&cluster, &json!({})), &[]), words);
    }
    assert_hidden(&with_kubeconfig("", &["--server", &url("http://"), "-o=json"]), &format!("\"name\": \"{server}\""));
}

#[test]
fn an_error_in_a_kubeconfig_does_not_quote_it() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let user = |user| kubeconfig(&json!({"server": format!("https://{closed}")}), &user);
    let cases = [
        (format!("users:\n- user: {SECRET}\n"), "line 2"),
        (format!("{SECRET}: 1\n{SECRET}: 2\n"), "a key appears twice"),
        (user(json!({"exec": {"interactiveMode": SECRET}})), "expected one of"),
        (user(json!({"tokenFile": SECRET})), "tokenFile"),
        (user(json!({"client-certificate-data": "YQ==", "client-key": SECRET})), "client-key"),
    ];
    for (text, words) in cases {
        assert_hidden(&with_kubeconfig(&text, &[]), words);
    }
}

#[test]
fn an_error_in_a_snapshot_does_not_quote_it() {
    let wrong = |path| list([namespace("shop"), with(deleted(object("v1", "Secret", "a"), "a/b"), path, SECRET)]);
    let cases = [
        (format!("kind: Secret\ndata: {{{SECRET}: a, {SECRET}: b}}"), "line 2"),
        (format!("kind: Secret\ndata: [{SECRET}"), "line 2"),
        (format!("apiVersion: v1\nkind: Secret\n  {SECRET}\nmetadata: {{name: a}}"), "not a valid name"),
        (wrong("metadata.labels"), "invalid type: string, expected"),
        (wrong("metadata.finalizers"), "invalid type: string, expected"),
        (wrong("metadata.deletionTimestamp"), "does not parse"),
    ];
    for (text, words) in cases {
        assert_hidden(&check(folder(&[("dump.yaml", text)]).path(), &["--assume-complete"]), words);
    }
}

#[test]
fn an_error_in_a_manifest_does_not_quote_it() {
    let policy = with(object("networking.k8s.io/v1", "NetworkPolicy", "a"), "spec.ingress", SECRET);
    for (text, words) in [(policy.to_string(), "spec.ingress: invalid type"), (format!("a: b: {SECRET}"), "line 1")] {
        let files = folder(&[("policy.yaml", text)]);
        assert_hidden(&run(command(&["impact", "--from=shop", "-f"]).arg(files.path())), words);
    }
}
