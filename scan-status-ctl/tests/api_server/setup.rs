//! Scans that never start, and a controller that may not read why.

use testkit::{
    fixtures::compliance::{
        binding, bundle, check_count, create_all, deployment, install_setup_crds, parser, results, scan, scan_setting,
        tailored_profile,
    },
    json, wait_eq,
};

use crate::{Tenant, summary};

fn stage() -> Tenant {
    let tenant = Tenant::new();
    let Tenant { cluster, name: ns } = &tenant;
    install_setup_crds(cluster);
    let objects = [
        binding(ns, "b", &[("Profile", "ocp4-ciss")]),
        scan_setting(ns, &["worker"]),
        bundle(ns, "rhcos4", "PENDING"),
        parser(ns, "rhcos4").crashing("pauser", "Error", 900),
        tailored_profile(ns, "t", "ERROR").status("errorMessage", "no such rule"),
        scan(ns, "pending").in_phase("PENDING"),
        deployment(ns, "compliance-operator", 0),
    ];
    create_all(cluster, objects);
    tenant
}

#[test]
fn what_keeps_scans_from_starting_is_named_and_counted() {
    let tenant = stage();
    let running = tenant.controller().run(&["--stall-after=0s"]);
    wait_eq(|| running.metrics().get("outrigger_scan_setup_blocked", &[]), Some(3.0));
    let found = tenant.controller().check(&["--stall-after=0s"]);
    let expected = [
        ("BindingNotReady", "ocp4-ciss does not exist"),
        ("ProfileBundleNotValid", "rhcos4-pp-x keeps failing"),
        ("TailoredProfileNotReady", "no such rule"),
        ("OperatorUnavailable", "is scaled to zero"),
    ];
    for (reason, words) in expected {
        assert!(found.iter().any(|it| it.reason == reason && it.message.contains(words)), "{reason}: {found:#?}");
    }
    assert_eq!((found.len(), running.repairs()), (4, vec![]));
}

#[test]
fn without_permission_for_bindings_and_deployments_it_repairs_and_says_what_it_cannot_see() {
    let tenant @ Tenant { cluster, name: ns } = &stage();
    let (group, core) = ("compliance.openshift.io", ["nodes", "pods", "configmaps", "persistentvolumeclaims"]);
    let account = cluster.account_with_cluster_role(json!([
        {"apiGroups": [group], "resources": ["compliancescans"], "verbs": ["get", "list", "watch", "patch"]},
        {"apiGroups": [group], "resources": ["compliancesuites"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": [group], "resources": ["compliancesuites/status"], "verbs": ["patch"]},
        {"apiGroups": [group], "resources": ["compliancecheckresults"], "verbs": ["list", "watch"]},
        {"apiGroups": [""], "resources": core, "verbs": ["list", "watch"]},
        {"apiGroups": ["events.k8s.io"], "resources": ["events"], "verbs": ["create"]},
    ]));
    let limited = tenant.controller().account(account);
    create_all(cluster, results(ns, "a", 2));
    let uncounted = scan(ns, "a").create(cluster);
    let finished = limited.once(&["--settle=0s"]);
    assert_eq!((finished.code, check_count(&uncounted)), (0, json!("2")));
    assert!(finished.stderr.contains("a binding that creates no scans is not reported"));
    assert_eq!(summary(&limited.check(&[])), [("pending", "NoProgress", None)]);
    limited.run(&[]).stop();
}
