//! Exit codes, folding, colour and escaping.

use testkit::{ago, fixtures::jobs::Job};

use crate::{check, check_jobs, command, folder, list, namespace, old_job, run};

#[test]
fn a_finding_decides_the_exit_code_before_a_gap_does() {
    let now = format!("--as-of={}", ago(0));
    let jobs = |count| (0..count).map(|number| old_job(&format!("build-{number}"))).collect::<Vec<_>>();
    let (pile, few, early) = (jobs(101), jobs(100), vec![Job::new("ci", "early").succeeded(60).0]);
    let cases = [
        (&pile, "jobs", "warning", 1),
        (&pile, "jobs", "error", 0),
        (&pile, "jobs", "never", 0),
        (&few, "jobs", "warning", 0),
        (&early, "jobs", "warning", 0),
        (&early, "jobs", "info", 1),
        (&pile, "jobs,olm", "warning", 1),
        (&pile, "jobs,olm", "never", 2),
    ];
    // The jobs check reads these kinds too.
    let others =
        ["v1 Pod", "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "batch/v1 CronJob"].map(|kind| {
            let (api_version, kind) = kind.split_once(' ').unwrap();
            testkit::json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "ci", "name": "web"}})
        });
    for (jobs, only, fail_on, code) in cases {
        let dump =
            folder(&[("dump.json", list([namespace("ci")].into_iter().chain(jobs.clone()).chain(others.clone())))]);
        let ran = check(dump.path(), &[&now, "--only", only, "--fail-on", fail_on]);
        assert_eq!(ran.code, code, "--only {only} --fail-on {fail_on}:\n{}", ran.stdout);
    }
}

#[test]
fn similar_findings_share_a_row_unless_verbose() {
    let jobs = (0..5000).map(|number| old_job(&format!("build-{number}")));
    let dump = folder(&[("dump.json", list(jobs.chain([namespace("ci")])))]);
    let folded = check(dump.path(), &["--only=jobs"]).stdout;
    assert!(folded.contains("5000 × Job") && folded.matches("FinishedWithoutTtl").count() == 1, "{folded}");
    assert_eq!(check(dump.path(), &["--only=jobs", "-v"]).stdout.matches("FinishedWithoutTtl").count(), 5000);
}

#[test]
fn text_from_the_cluster_stays_text() {
    let name = "a|b\n<img>[x](y)`\u{1b}[2J";
    let dump = folder(&[("dump.json", list([namespace("ci"), old_job(name)]))]);
    assert_eq!(check_jobs(dump.path(), &[]).1["findings"][0]["name"], name);
    let table = check(dump.path(), &["--only=jobs"]).stdout;
    assert!(table.contains(r"job/a|b\n<img>[x](y)`\u{1b}[2J"), "{table}");
    let markdown = check(dump.path(), &["--only=jobs", "-o=markdown"]).stdout;
    assert!(markdown.contains(r"job/a\|b\\n&lt;img&gt;\[x\](y)\`") && !markdown.contains("<img"), "{markdown}");
}

#[test]
fn colour_needs_a_terminal_or_a_request_and_no_color_wins() {
    let has_colour = |variables: &[&str]| {
        let mut check = command(&["check", "--from=must-gather"]);
        run(check.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\u{1b}')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}
