//! `outrigger serve`, with the role of its overlay.

use std::{collections::BTreeSet, fs};

use testkit::{Cluster, Value, docs, fixtures::jobs::Job, tools, wait_eq};

use crate::{BINARY, each};

#[test]
fn the_metrics_follow_the_cluster_and_the_settings_and_nothing_is_written() {
    let cluster = Cluster::fresh();
    let settings = cluster.file("outrigger.yaml", "");
    let serve = cluster.controller(BINARY).run(&["--interval=1s", "--config", &settings]);
    let with_status = |status| serve.metrics().get("outrigger_check_status", &[("status", status)]);
    let warnings = || {
        serve.metrics().get(
            "outrigger_check_findings",
            &[("check", "jobs"), ("reason", "InvalidKeepFor"), ("severity", "warning")],
        )
    };
    assert_eq!((with_status("Checked"), with_status("NotChecked")), (Some(3.0), Some(0.0)), "{}", serve.log_text());
    assert_eq!((warnings(), serve.page("/report.json").0), (None, 404));

    Job::new("default", "typo").annotation("outrigger.dev/keep-for", "soon").succeeded(60).create(&cluster);
    wait_eq(warnings, Some(1.0));
    serve.wait_for_log("job/typo in namespace default");
    let exported: BTreeSet<_> = docs::words(&serve.metrics().0, "outrigger_check").collect();
    let page = fs::read_to_string(tools::repo("docs/guides/check-every-day.md")).unwrap();
    assert_eq!(exported, docs::words(&page, "outrigger_check").collect());

    fs::write(&settings, "ignore: [{name: typo, note: Known}]").unwrap();
    wait_eq(|| (warnings(), serve.metrics().get("outrigger_check_ignored_findings", &[])), (None, Some(1.0)));
    fs::write(&settings, "ignore: everything").unwrap();
    wait_eq(|| with_status("NotChecked"), Some(6.0));
    serve.wait_for_log("ignore must be a list");
    assert_eq!(serve.writes(), []);
    serve.stop();
}

#[test]
fn the_report_is_served_on_request() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("serve").name;
    Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let serve = cluster.controller(BINARY).run(&["--serve-report", "--only=jobs", "-n", &namespace]);
    let report: Value = serde_json::from_str(&serve.page("/report.json").1).unwrap();
    assert_eq!(each(&report["clusters"][0]["findings"], "name"), ["old"]);
}
