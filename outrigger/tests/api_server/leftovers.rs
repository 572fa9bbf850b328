//! The `leftovers` check, and the commands that it prints.

use testkit::{
    Cluster, Value,
    fixtures::{
        deletions::{api_service, permission, webhook},
        finalizers::{FINALIZER, Operator, finalizers},
    },
    json, tools, wait_eq,
};

use crate::{as_admin, each, read_json, run_line};

fn findings(cluster: &Cluster, flags: &[&str]) -> Value {
    let (finished, mut report) = read_json(&as_admin(cluster), &[&["check", "--only=leftovers"], flags].concat());
    assert!(finished.requests().iter().all(|request| request.resource != "secrets" || request.verb == "list"));
    report["clusters"][0]["findings"].take()
}

#[test]
fn one_uninstall_is_one_finding_whose_command_cleans_up_and_spares_the_bystanders() {
    let cluster = Cluster::fresh();
    let operator = Operator::new(&cluster, "default");
    let widgets = [operator.widget("blue", &[FINALIZER]), operator.widget("red", &["kubernetes.io/own", FINALIZER])];
    let [role, binding] = permission("gone", "apps", "deployments");
    let remains =
        [role, binding, api_service("gone"), webhook("gone", &operator.group(), "UPDATE")].map(|mut object| {
            object["metadata"]["annotations"] =
                json!({"meta.helm.sh/release-name": "widgets", "meta.helm.sh/release-namespace": "gone"});
            cluster.create(object)
        });
    // Its Service may be about to be created.
    let installing = cluster.create(webhook("default", "batch", "CREATE"));
    assert_eq!(each(&findings(&cluster, &[]), "name"), ["gone"]);

    // Only a dump can be checked as of a later time.
    let kinds = "ns,crd,widgets,clusterroles,clusterrolebindings,apiservices,validatingwebhookconfigurations";
    let dump = cluster.file("dump.json", &cluster.kubectl(&["get", kinds, "-A", "-o=json"]));
    let later = findings(&cluster, &["--from", &dump, "--assume-complete", "--as-of", &testkit::ago(-3600)]);
    assert_eq!(each(&later, "severity"), ["error", "error"]);
    let of_uninstall = later.as_array().unwrap().iter().find(|finding| finding["name"] == "gone").unwrap();
    run_line(&cluster, &of_uninstall["fix"]);
    assert_eq!(widgets.map(|widget| finalizers(&widget)), [vec![], vec!["kubernetes.io/own".to_owned()]]);
    assert!(installing.exists() && !remains.iter().any(testkit::Object::exists));
    wait_eq(|| findings(&cluster, &[]), json!([]));
}

#[test]
fn a_release_that_is_stuck_can_be_upgraded_after_the_printed_rollback() {
    let cluster = Cluster::shared();
    let (name, chart) = (cluster.namespace("ledger").name, tempfile::tempdir().unwrap());
    tools::write_chart(
        chart.path(),
        &[json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})],
        &[],
    );
    let upgrade = ["upgrade", "--install", "ledger", chart.path().to_str().unwrap(), "-n", &name];
    cluster.helm(&upgrade);
    // Helm waits for a claim that nothing binds, and is killed meanwhile.
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "a"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    tools::write_chart(chart.path(), &[claim], &[]);
    let mut killed = cluster.helm_command(&upgrade).arg("--wait").spawn().unwrap();
    wait_eq(|| cluster.names("v1", "PersistentVolumeClaim", &name).len(), 1);
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert!(tools::stdout(&mut cluster.helm_command(&upgrade), "").unwrap_err().contains("in progress"));

    let stuck = || {
        findings(&cluster, &["-n", &name])
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] == "Secret")
            .cloned()
            .collect::<Value>()
    };
    assert_eq!(stuck(), json!([]));
    let labels = json!({"createdAt": "1767225600", "modifiedAt": "1767225600"});
    cluster
        .object("v1", "Secret", &name, "sh.helm.release.v1.ledger.v2")
        .patch(json!({"metadata": {"labels": labels}}));
    run_line(&cluster, &stuck()[0]["fix"]);
    cluster.helm(&upgrade);
    assert_eq!(stuck(), json!([]));
}
