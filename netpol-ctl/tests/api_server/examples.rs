//! What we ship: the CRD and the examples.

use testkit::{
    fixtures::network_policies::{policies_in, tenant},
    tools, wait_for,
};

use crate::{example, scene::Scene};

#[test]
fn the_committed_crd_is_the_generated_one() {
    let printed = tools::stdout(std::process::Command::new(env!("CARGO_BIN_EXE_netpol-ctl")).arg("crd"), "").unwrap();
    let path = "kustomize/base/netpol-ctl/crd.yaml";
    assert!(printed == std::fs::read_to_string(tools::repo(path)).unwrap(), "run: netpol-ctl crd > {path}");
}

#[test]
fn the_docs_name_the_flags_and_metrics_that_exist() {
    testkit::docs::assert_current(env!("CARGO_BIN_EXE_netpol-ctl"));
}

#[test]
fn the_tenant_example_works_with_kubectl_wait_get_and_explain() {
    let Scene { cluster, .. } = &Scene::served();
    let namespace = tenant(cluster, "tenant").name;
    let apply = ["apply", "--server-side", "-f", "-", "-o", "jsonpath={.status}"];
    assert_eq!(
        cluster.try_kubectl(&apply, &example("tenant-default-deny")).unwrap(),
        r#"{"leftoverPolicies":0,"observedGeneration":-1}"#
    );

    cluster.kubectl(&["wait", "--for=condition=Ready", "--timeout=90s", "netpolset/tenant-default-deny"]);
    assert_eq!(policies_in(cluster, &namespace), ["allow-dns", "default-deny"]);
    let row = cluster.kubectl(&["get", "netpolset", "tenant-default-deny", "--no-headers"]);
    assert_eq!(row.split_whitespace().collect::<Vec<_>>()[1..7], ["True", "Reconciled", "1", "2", "0", "0"]);
    // The API server publishes a new CRD's schema a little later.
    let explain = || cluster.try_kubectl(&["explain", "netpolset.spec.policies.spec.ingress.from"], "").ok();
    // An old kubectl reads OpenAPI v2, which leaves out a part of the schema.
    if testkit::tools::minor_version() >= 27 {
        assert!(wait_for("kubectl explain", explain).contains("An empty list allows all"));
    }
}
