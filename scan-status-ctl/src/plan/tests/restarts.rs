//! Restarts that are no crash loop.

use testkit::{Value, ago, fixtures::compliance::Manifest, json};

use super::{n1_scanner, running};

/// A container that has run for `minutes` since its second restart, before which it ran for `attempt` minutes.
fn restarted(name: &str, reason: &str, attempt: i64, minutes: i64) -> Value {
    let (started, ended) = (ago((minutes + attempt) * 60), ago(minutes * 60));
    let exit = json!({"exitCode": 1, "reason": reason, "startedAt": started, "finishedAt": ended});
    json!({"name": name, "restartCount": 2, "state": {"running": {"startedAt": ended}}, "lastState": {"terminated": exit}})
}

fn scanner_with(containers: &[Value; 2]) -> Manifest {
    n1_scanner().working(20000).status("containerStatuses", json!(containers))
}

#[test]
fn restarts_long_ago_or_after_long_runs_are_no_crash_loop() {
    let steady = |name| json!({"name": name, "state": {"running": {}}});
    let finished = |age| json!({"name": "scanner", "state": {"terminated": {"exitCode": 0, "finishedAt": ago(age)}}});
    let collector = |attempt, minutes| restarted("log-collector", "Error", attempt, minutes);
    let cases = [
        ([collector(60, 54), steady("scanner")], None),
        ([collector(60, 0), steady("scanner")], None),
        ([collector(60, 54), finished(10)], None),
        ([collector(1, 54), finished(10)], None),
        ([collector(1, 54), finished(9000)], Some("UploadStuck")),
        ([steady("log-collector"), restarted("scanner", "Error", 11, 1)], None),
        ([steady("log-collector"), restarted("scanner", "Error", 9, 1)], Some("ContainerCrashLooping")),
        ([steady("log-collector"), restarted("scanner", "OOMKilled", 11, 1)], Some("ContainerOOMKilled")),
        ([collector(1, 0), restarted("scanner", "OOMKilled", 1, 54)], Some("ContainerCrashLooping")),
    ];
    for (number, (containers, reason)) in cases.into_iter().enumerate() {
        assert_eq!(running([scanner_with(&containers)]).reasons(), reason.as_slice(), "case {number}");
    }
}
