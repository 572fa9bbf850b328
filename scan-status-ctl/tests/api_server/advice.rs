//! The commands in a finding's detail work as they are printed.

use testkit::{
    fixtures::compliance::{RESCAN, create_all, node, raw_result, scan, scanner, suite},
    json,
};

use crate::{Tenant, summary};

#[test]
fn the_printed_commands_change_the_scan_its_suite_and_its_pod() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let nodes = [1, 2].map(|number| node(&tenant.node(number), ns));
    create_all(cluster, nodes.into_iter().chain([raw_result(ns, "joined", Some(&tenant.node(1)))]));
    let joined = scan(ns, "joined").on_pool(ns).in_phase("AGGREGATING").create(cluster);
    let killed = scan(ns, "killed").in_phase("RUNNING").create(cluster);
    let pod = scanner(ns, "killed", None).crashing("scanner", "OOMKilled", 900).create(cluster);
    let slow = scan(ns, "slow").in_phase("PENDING").spec("timeout", "1d").create(cluster);
    let scans = [("killed", "NOT-AVAILABLE"), ("slow", "NOT-AVAILABLE")];
    let suite = suite(ns, "s", "NOT-AVAILABLE", &scans).status("phase", "PENDING").create(cluster);

    let found = tenant.controller().check(&["--stall-after=0s"]);
    let expected = [("joined", "ResultConfigMapMissing"), ("killed", "ContainerOOMKilled"), ("slow", "InvalidSetting")];
    assert_eq!(summary(&found), expected.map(|(name, reason)| (name, reason, None)));
    for command in found.iter().flat_map(|finding| &finding.detail) {
        // No word has a space, and only a patch has quotes.
        cluster.kubectl(&command.split(' ').skip(1).map(|word| word.trim_matches('\'')).collect::<Vec<_>>());
    }
    let limits = json!({"memory": "1000Mi"});
    assert_eq!([killed.field("/spec/scanLimits"), suite.field("/spec/scans/0/scanLimits")], [limits.clone(), limits]);
    assert_eq!([slow.field("/spec/timeout"), suite.field("/spec/scans/1/timeout")], ["24h"; 2]);
    assert_eq!([joined.field("/status/phase"), joined.field("/metadata/annotations")[RESCAN].clone()], ["DONE", ""]);
    assert!(!pod.exists());
}
