//! Files from different times or clusters are never merged.

use testkit::json;

use crate::{check, check_jobs, folder, list, namespace, old_job, with};

/// One line of a `timestamp` file, from a run that had lasted `seconds`.
fn line(time: &str, seconds: u32) -> String {
    format!("2026-03-{time}:00.5 +0000 UTC m=+{seconds}.25\n")
}

fn jobs(name: &str) -> String {
    json!({"apiVersion": "batch/v1", "kind": "JobList", "items": [old_job(name)]}).to_string()
}

fn ci(uid: &str) -> String {
    with(namespace("ci"), "metadata.uid", uid).to_string()
}

#[test]
fn the_folders_of_several_images_are_one_gather() {
    let mut files = vec![
        ("mg/a-sha256-1/timestamp", line("01 12:01", 0) + &line("01 12:40", 0)),
        ("mg/a-sha256-1/namespaces/ci/batch/jobs.yaml", jobs("build")),
        ("mg/a-sha256-1/namespaces/ci/ci.yaml", ci("1")),
        ("mg/b-sha256-2/timestamp", line("01 12:02", 0)),
        ("mg/b-sha256-2/namespaces/ci/ci.yaml", ci("1")),
    ];
    assert_eq!(check_jobs(folder(&files).path(), &[]).1["asOf"], "2026-03-01T12:01:00.5Z");
    files.push(("mg/timestamp", line("01 12:00", 0) + &line("01 15:00", 3 * 3600)));
    files.push(("mg/b-sha256-2/late/timestamp", line("01 14:50", 0)));
    let (_, cluster) = check_jobs(folder(&files).path(), &[]);
    assert_eq!([&cluster["asOf"], &cluster["findings"][0]["name"]], ["2026-03-01T12:00:00.5Z", "build"]);
}

#[test]
fn several_snapshots_are_refused_by_name() {
    let version = |version: &str| list([with(old_job("build"), "metadata.resourceVersion", version)]);
    let cases = [
        (
            vec![
                ("before/timestamp", line("01 12:00", 0)),
                ("before/image/namespaces/ci/batch/jobs.yaml", jobs("a")),
                ("after/timestamp", line("01 12:10", 0)),
                ("after/image/namespaces/ci/batch/jobs.yaml", jobs("b")),
            ],
            "2 snapshots (after/, before/)",
        ),
        (
            vec![("eu/cluster-resources/jobs/ci.json", jobs("a")), ("us/cluster-resources/jobs/ci.json", jobs("b"))],
            "2 snapshots (eu/, us/)",
        ),
        (
            vec![
                ("timestamp", [("01 12:00", 0), ("01 12:05", 300), ("03 09:00", 0)].map(|(a, b)| line(a, b)).concat()),
                ("image/namespaces/ci/batch/jobs.yaml", jobs("a")),
            ],
            "started at 2026-03-01T12:00:00Z and at 2026-03-03T09:00:00Z",
        ),
        (
            vec![("a-sha256-1/namespaces/ci/ci.yaml", ci("1")), ("b-sha256-2/namespaces/ci/ci.yaml", ci("2"))],
            "in a-sha256-1/namespaces/ci/ci.yaml and in b-sha256-2/namespaces/ci/ci.yaml differ",
        ),
        (
            vec![("mg/namespaces/ci/batch/jobs.yaml", jobs("a")), ("today.json", jobs("b"))],
            "today.json is not part of the snapshot in mg/",
        ),
        (
            vec![("monday.json", version("7")), ("tuesday.json", version("9"))],
            "jobs.batch/build in monday.json and in tuesday.json differ",
        ),
    ];
    for (files, words) in cases {
        check(folder(&files).path(), &[]).assert_refused(words);
    }
    let overlapping = folder(&[("all.json", version("7")), ("jobs.json", version("7"))]);
    assert_eq!(check_jobs(overlapping.path(), &[]).1["findings"].as_array().unwrap().len(), 1);
}
