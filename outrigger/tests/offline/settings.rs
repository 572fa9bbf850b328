//! `outrigger.yaml`, and `--exclude-namespace`.

use testkit::{Value, json};

use crate::{NOW, Ran, command, deleted, folder, list, namespace, object, run, with};

/// Three stuck ConfigMaps. The two that share a finalizer are one finding.
fn check(settings: &str, flags: &[&str]) -> Ran {
    let stuck = [("legacy", "old", "a.example/x"), ("legacy", "one", "b.example/x"), ("shop", "two", "b.example/x")];
    let stuck = stuck.map(|(home, name, finalizer)| {
        with(deleted(object("v1", "ConfigMap", name), finalizer), "metadata.namespace", home)
    });
    let dump = list(["legacy", "shop"].map(namespace).into_iter().chain(stuck));
    let files = folder(&[("dev-1", dump.as_str()), ("outrigger.yaml", settings)]);
    let mut check = command(&["check", "--from=dev-1", "--assume-complete", "--as-of", NOW]);
    run(check.current_dir(files.path()).args(flags))
}

fn report(settings: &str, flags: &[&str]) -> Value {
    let ran = check(settings, &[&["--only=deletions", "-o=json"], flags].concat());
    assert_eq!(ran.stderr, "");
    serde_json::from_str(&ran.stdout).unwrap()
}

fn names(report: &Value, list: &str) -> Vec<String> {
    let findings = report["clusters"][0][list].as_array().into_iter().flatten();
    findings.map(|finding| finding["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_rule_sets_aside_only_the_findings_that_it_matches_whole() {
    let cases: [(&str, &[&str], &str); 12] = [
        ("namespace: legacy", &["old"], ""),
        ("namespace: shop", &[], "hides nothing"),
        ("namespace: shop, note: Known}, {namespace: legacy", &["old", "one"], ""),
        ("namespace: '*'", &["old", "one"], ""),
        ("name: one", &[], "hides nothing"),
        ("name: 'o*'", &["old"], ""),
        ("cluster: 'dev-*', check: deletions, kind: configmap, reason: 'Controller*'", &["old", "one"], ""),
        ("cluster: 'prod-*', check: deletions", &[], "matches no finding"),
        ("check: jobs", &[], ""),
        ("namespace: of-another-check", &[], ""),
        ("check: deletions, until: 2999-01-01", &["old", "one"], ""),
        ("check: deletions, until: 2020-01-01", &[], "expired on 2020-01-01"),
    ];
    for (fields, ignored, mention) in cases {
        let report = report(&format!("ignore: [{{{fields}, note: Known}}]"), &[]);
        assert_eq!(names(&report, "ignored"), ignored, "{fields}");
        assert_eq!(names(&report, "findings").len(), 2 - ignored.len(), "{fields}");
        assert!(
            report["notes"].to_string().contains(&format!("(Known) {mention}")) != mention.is_empty(),
            "{fields}: {report}"
        );
    }
}

#[test]
fn an_ignored_finding_is_counted_changes_no_exit_code_and_shows_with_verbose() {
    let settings = "only: deletions\nignore:\n- {kind: ConfigMap, note: Retired in March}\n";
    let (brief, verbose) = (check(settings, &[]), check(settings, &["-v"]));
    assert_eq!((check("only: deletions", &[]).code, brief.code, verbose.code), (1, 0, 0));
    assert!(brief.stdout.contains("2 ignored") && !brief.stdout.contains("configmap/old"), "{}", brief.stdout);
    assert!(verbose.stdout.contains("configmap/old") && verbose.stdout.contains("(ignored: Retired in March)"));
}

#[test]
fn an_excluded_namespace_hides_no_cause_that_also_affects_another() {
    assert_eq!(names(&report("", &["--exclude-namespace=leg*"]), "findings"), ["two"]);
    assert_eq!(names(&report("exclude-namespace: [legacy]", &["--exclude-namespace=shop"]), "findings"), [""; 0]);
    assert_eq!(names(&report("exclude-namespace: [legacy]", &["-n=legacy"]), "findings"), ["old", "one"]);
}

#[test]
fn the_command_line_wins_over_the_file() {
    let settings =
        "\u{feff}---\r\nfail-on: never\r\noutput: json\r\nnamespace: [shop]\r\nonly: [deletions]\r\nverbose: false\r\n";
    let parsed = |ran: &Ran| serde_json::from_str::<Value>(&ran.stdout).unwrap();
    let (from_file, overridden) = (check(settings, &[]), check(settings, &["--fail-on=error", "-A"]));
    assert_eq!((from_file.code, names(&parsed(&from_file), "findings")), (0, vec!["two".to_owned()]));
    assert_eq!((overridden.code, names(&parsed(&overridden), "findings").len()), (1, 2));
    assert_eq!(parsed(&from_file)["clusters"][0]["findings"][0]["since"], json!(crate::DELETED));
}

#[test]
fn a_mistake_in_the_file_is_refused_by_name() {
    let cases = [
        ("server: https://elsewhere", "can't choose a cluster or credentials"),
        ("context: prod", "unknown key \"context\""),
        ("failOn: error", "fail-on"),
        ("fail-on: fatal", "invalid value 'fatal'"),
        ("timeout: {a: b}", "timeout must be a string"),
        ("ignore: {namespace: a}", "must be a list"),
        ("ignore: [legacy]", "ignore rule 1: it must be a map"),
        ("ignore: [{namespace: a}]", "needs a note"),
        ("ignore: [{note: a}]", "needs something to match"),
        ("ignore: [{check: jobs, note: a}, {namspace: a, note: a}]", "ignore rule 2: namspace: unknown field"),
        ("ignore: [{check: jobs, namespace: , note: a}]", "namespace: it must not be empty"),
        ("ignore: [{check: job, note: a}]", "choose from jobs"),
        ("ignore: [{check: jobs, note: a, until: March}]", "is not a date"),
        ("only: jobs\n---\nonly: olm", "several YAML documents"),
        ("only: [jobs", "outrigger.yaml: "),
    ];
    for (settings, words) in cases {
        check(settings, &[]).assert_refused(words);
    }
    check("", &["--config=missing.yaml"]).assert_refused("missing.yaml: No such file");
}

#[test]
fn a_rule_for_one_object_hides_no_other_with_the_same_fault() {
    let volume = with(object("v1", "PersistentVolume", "data"), "metadata.namespace", Value::Null);
    for other in [volume, object("v1", "Service", "payments")] {
        let is_namespaced = other["kind"] == "Service";
        let stuck = [object("v1", "ConfigMap", "known"), other].map(|it| deleted(it, "a.example/x"));
        let rule = if is_namespaced { "kind: ConfigMap, name: known" } else { "namespace: shop" };
        let settings = format!("ignore: [{{{rule}, note: Known}}]");
        let files =
            folder(&[("dump.json", list(stuck.into_iter().chain([namespace("shop")]))), ("outrigger.yaml", settings)]);
        let mut check =
            command(&["check", "--only=deletions", "--from=dump.json", "--assume-complete", "--as-of", NOW]);
        assert_eq!(run(check.current_dir(files.path())).code, 1, "{rule}");
    }
}
