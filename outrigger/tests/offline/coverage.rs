//! What a snapshot lacks is never called healthy.

use testkit::json;

use crate::{check, check_jobs, command, deleted, folder, list, namespace, object, old_job, run, with};

const CI: (&str, &str) = ("namespaces/ci/ci.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: ci}}");
const JOBS: &str = "namespaces/ci/batch/jobs.yaml";
const NO_PODS: (&str, &str) = ("namespaces/ci/core/pods.yaml", "{apiVersion: v1, items: [], kind: PodList}");
const NO_CRONJOBS: (&str, &str) =
    ("namespaces/ci/batch/cronjobs.yaml", "{apiVersion: batch/v1, items: [], kind: CronJobList}");
const WARNINGS: &str = "Warning: v1 ComponentStatus is deprecated in v1.19+\n\
    Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice\n\
    W0301 12:00:00.123456    4242 warnings.go:70] a: b: c\n";
const NO_JOBS: &str = "{apiVersion: batch/v1, items: [], kind: JobList}";

#[test]
fn an_empty_list_is_checked_and_a_missing_one_is_not() {
    let (code, cluster) = check_jobs(folder(&[CI, (JOBS, NO_JOBS), NO_PODS, NO_CRONJOBS]).path(), &[]);
    assert_eq!((code, &cluster["checks"][0]["status"]), (0, &json!("Checked")));
    assert_eq!(cluster["checks"][0]["namespaces"], json!(["ci"]));

    let (code, cluster) = check_jobs(folder(&[CI, (JOBS, NO_JOBS)]).path(), &[]);
    assert!(code == 2 && cluster["checks"][0]["message"].as_str().unwrap().contains("finished pods are not reported"));
    assert!(cluster["checks"][0]["message"].as_str().unwrap().contains("CronJobs are not reported"));

    let without = folder(&[CI]);
    let (code, cluster) = check_jobs(without.path(), &[]);
    assert_eq!((code, &cluster["checks"][0]["status"]), (2, &json!("NotChecked")));
    assert!(cluster["checks"][0]["message"].as_str().unwrap().starts_with("the snapshot has no jobs.batch"));
    assert_eq!(check_jobs(without.path(), &["--assume-complete"]).0, 0);
}

#[test]
fn nothing_is_called_not_installed_without_the_list_of_crds() {
    let report = check(folder(&[CI]).path(), &["-o=json"]).stdout;
    assert_eq!(report.matches("NotChecked").count(), 6, "{report}");
}

#[test]
fn a_namespace_that_the_snapshot_lacks_is_not_checked() {
    let (code, cluster) = check_jobs(folder(&[CI, (JOBS, NO_JOBS)]).path(), &["-n", "ci", "-n", "shop"]);
    assert_eq!(code, 2);
    assert!(cluster["checks"][0]["message"].as_str().unwrap().contains("from namespace shop"), "{cluster}");
}

#[test]
fn a_namespace_of_which_only_another_kind_was_collected_is_not_checked() {
    let other = ("namespaces/shop/core/configmaps.yaml", "{apiVersion: v1, items: [], kind: ConfigMapList}");
    let (code, cluster) = check_jobs(folder(&[CI, (JOBS, NO_JOBS), other]).path(), &[]);
    let message = cluster["checks"][0]["message"].as_str().unwrap();
    assert!(code == 2 && message.contains("jobs.batch from namespace shop"), "{cluster}");
}

#[test]
fn assume_complete_does_not_override_a_sign_that_collecting_failed() {
    let namespaces = ("cluster-resources/namespaces.json", list([namespace("ci")]));
    let signs = [
        ("cluster-resources/jobs-errors.json", r#"{"ci": "forbidden"}"#, "jobs"),
        ("cluster-resources/custom-resource-definitions-errors.json", r#"["forbidden"]"#, "olm"),
        ("all-jobs.yaml", "", "jobs"),
    ];
    for (path, content, only) in signs {
        let snapshot = folder(&[namespaces.clone(), (path, content.to_owned())]);
        let ran = check(snapshot.path(), &["--assume-complete", "--only", only, "-o=json"]);
        assert!(ran.code == 2 && ran.stdout.contains(path), "{}", ran.stdout);
    }
}

#[test]
fn a_file_that_is_damaged_is_named_even_with_assume_complete() {
    let bomb = (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |text, level| {
        text + &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)
    });
    let damaged = [
        "items: [",
        "",
        "error: You must be logged in to the server",
        "apiVersion: batch/v1\nitems:\n- {apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: ci}}\n",
        "{apiVersion: batch/v1, kind: JobList, metadata: {continue: abc}, items: []}",
        "{apiVersion: batch/v1, kind: 'Job ', metadata: {name: a, namespace: ci}}",
        &"[".repeat(100_000),
        &bomb,
    ];
    for content in damaged {
        for path in [JOBS, "jobs.yaml"] {
            let (code, cluster) = check_jobs(folder(&[CI, (path, content)]).path(), &["--assume-complete"]);
            let message = cluster["checks"][0]["message"].as_str().unwrap_or_default();
            assert!(code == 2 && message.contains(&format!("cannot parse {path}")), "{content:.40}: {cluster}");
        }
    }
}

#[test]
fn an_error_from_kubectl_in_one_file_leaves_the_kinds_of_the_others_incomplete() {
    let widget = deleted(object("example.com/v1", "Widget", "blue"), "example.com/cleanup");
    let whole = list([namespace("shop"), widget]);
    let answer = |other: &str| {
        let files = folder(&[("shop.json", &*whole), ("jobs.yaml", other)]);
        run(command(&["why", "widget/blue", "-n=shop", "--assume-complete", "--from"]).arg(files.path())).stdout
    };
    assert!(answer(NO_JOBS).contains("whose controller is missing"));
    assert!(!answer(&format!("{NO_JOBS}\nError from server (Forbidden): no\n")).contains("is missing"));
}

#[test]
fn a_file_gives_the_same_findings_however_it_was_saved() {
    let objects = [namespace("ci"), old_job("build")];
    let yaml = objects.iter().map(|object| serde_saphyr::to_string(object).unwrap()).collect::<Vec<_>>().join("---\n");
    let utf16: Vec<_> = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        ("dump.json", list(objects.clone()).into_bytes()),
        ("dump.JSON", format!("\u{feff}{}\n{}\n", objects[0], objects[1]).into_bytes()),
        ("dump", list(objects.clone()).into_bytes()),
        ("dump.yml", format!("---\n# Taken on Monday.\n{yaml}---\n").replace('\n', "\r\n").into_bytes()),
        ("powershell.yaml", utf16),
        ("warnings.yaml", format!("{WARNINGS}{yaml}").into_bytes()),
        ("warnings.json", format!("{WARNINGS}{}", list(objects.clone())).into_bytes()),
        (
            "commit.yaml",
            yaml.replace("  name: build", "  name: build\n  labels: {commit: 7e91234, a: oN}").into_bytes(),
        ),
    ];
    for (name, content) in forms {
        let (code, cluster) = check_jobs(&folder(&[(name, content)]).path().join(name), &["--as-of", &testkit::ago(0)]);
        assert_eq!((code, &cluster["findings"][0]["name"]), (2, &json!("build")), "{name}: {cluster}");
    }
}

#[test]
fn an_object_that_was_fetched_by_name_or_was_redacted_leaves_the_check_incomplete() {
    let job = with(old_job("build"), "spec.ttlSecondsAfterFinished", 60);
    let redacted = with(job.clone(), "metadata.annotations.token", "***HIDDEN***");
    let cases =
        [(list([job.clone()]), 0, "assumed"), (job.to_string(), 2, "no list"), (list([redacted]), 2, "redacted")];
    for (dump, expected, words) in cases {
        let (code, cluster) = check_jobs(folder(&[CI, NO_PODS, NO_CRONJOBS, ("dump.json", &dump)]).path(), &[]);
        assert!(code == expected && cluster["checks"][0]["message"].as_str().unwrap().contains(words), "{cluster}");
    }
}

#[test]
fn input_that_is_not_a_snapshot_of_one_cluster_is_refused() {
    check("no-such-folder".as_ref(), &[]).assert_refused("cannot read no-such-folder");
    check(folder(&[("values.yaml", "replicas: 3")]).path(), &[]).assert_refused("holds no Kubernetes objects");
    let [one, other] = ["1", "2"].map(|uid| {
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "uid": uid}}).to_string()
    });
    check(folder(&[("eu/all.json", one), ("us/all.json", other)]).path(), &[]).assert_refused("several clusters");
    check(folder(&[(&("a/".repeat(40) + "jobs.yaml"), NO_JOBS)]).path(), &[]).assert_refused("limit of 32");
}
