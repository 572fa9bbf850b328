//! Whole reports, as users see them. `UPDATE_GOLDEN=1` writes the expected files again.

use std::fs;

use testkit::tools;

use crate::{command, run};

/// The time of a report and our version differ from run to run.
fn stable(report: &str) -> String {
    let time = ["Reported at ", r#""generatedAt": ""#].iter().find_map(|lead| report.split_once(lead)?.1.get(..20));
    let Some(time) = time else { return report.to_owned() };
    assert!(time.parse::<jiff::Timestamp>().is_ok(), "{time}");
    let version = env!("CARGO_PKG_VERSION");
    report
        .replace(time, "TIME")
        .replace(&format!("outrigger {version}"), "outrigger VERSION")
        .replace(&format!("\"{version}\""), "\"VERSION\"")
}

#[track_caller]
fn assert_golden(file: &str, args: &str, code: i32) {
    let ran = run(&mut command(&args.split(' ').collect::<Vec<_>>()));
    assert_eq!(ran.code, code, "{}", ran.stderr);
    tools::assert_golden(&tools::repo("outrigger/tests/golden").join(file), &stable(&ran.stdout));
}

#[test]
fn a_must_gather_in_each_format() {
    assert_golden("must-gather.txt", "check --from must-gather", 1);
    assert_golden("must-gather.json", "check --from must-gather -o json", 1);
    assert_golden("must-gather.md", "check --from must-gather -o markdown", 1);
}

#[test]
fn a_support_bundle_with_a_file_that_redaction_broke() {
    assert_golden("support-bundle.txt", "check --from support-bundle --fail-on error", 2);
}

#[test]
fn a_namespace_with_many_causes() {
    let from = "--from stuck-namespace.yaml --assume-complete --as-of 2026-03-04T12:00:00Z";
    assert_golden("why.txt", &format!("why ns/shop {from}"), 0);
    assert_golden("why.json", &format!("why pvc data -n shop {from} -o json"), 0);
    assert_golden("why-guard.yaml", &format!("why ns/shop {from} -o guard"), 0);
    assert_golden("stuck-namespace.txt", &format!("check --only deletions {from}"), 1);
}

#[test]
fn the_output_of_kubectl_get() {
    assert_golden("kubectl.txt", "check --from kubectl --assume-complete --as-of 2026-03-01T12:00:00Z -v", 1);
}

#[test]
fn the_impact_of_a_default_deny() {
    let args = "impact --from shop -f ../../../netpol-ctl/examples/tenant-default-deny.yaml";
    assert_golden("impact.txt", args, 1);
    assert_golden("impact.md", &format!("{args} -o markdown"), 1);
}

/// A case starts with a comment for each of its commands. `CASE.txt` has their output. The objects of one command are
/// the bystanders of the others.
fn assert_cases(folder: &str) {
    let mut cases = tools::files_in(&tools::repo("outrigger/tests").join(folder));
    cases.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    assert!(!cases.is_empty());
    for case in cases {
        let text = fs::read_to_string(&case).unwrap();
        let answers = text.lines().filter_map(|line| line.strip_prefix("# outrigger ")).map(|asked| {
            let mut command = command(&asked.split(' ').collect::<Vec<_>>());
            command.current_dir(case.parent().unwrap()).args(["--assume-complete", "--as-of", crate::NOW, "--from"]);
            let ran = run(command.arg(case.file_name().unwrap()));
            assert_ne!(ran.stdout, "", "{asked}: {}", ran.stderr);
            let code = if ran.code == 0 { String::new() } else { format!("(exit code {})\n", ran.code) };
            format!("$ outrigger {asked}\n{}{code}", stable(&ran.stdout))
        });
        tools::assert_golden(&case.with_extension("txt"), &answers.collect::<Vec<_>>().join("\n"));
    }
}

#[test]
fn each_case_of_why() {
    assert_cases("why");
}

#[test]
fn each_case_of_a_preview_or_a_leftover() {
    assert_cases("previews");
}
