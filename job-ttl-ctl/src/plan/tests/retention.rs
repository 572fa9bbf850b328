//! When a Job is deleted, and which mistakes keep it.

use outrigger_common::{Cause, Error, Level, WatchStatus};
use serde_json::json;

use super::case::{
    Case, FINISH,
    Fate::{Goes, Stays},
    assert_fates,
};
use crate::objects::keys::{CLEANUP, KEEP_FOR};

#[test]
fn a_finished_job_is_deleted_after_the_retention_for_its_outcome() {
    assert_fates([
        (Case::succeeded(), Goes(3600)),
        (Case::ended("Failed"), Goes(86400)),
        (Case::succeeded().flags("--keep-succeeded 0s --keep-failed forever"), Goes(0)),
        (Case::ended("Failed").flags("--keep-succeeded 0s --keep-failed forever"), Stays("KeptForever")),
        (Case::succeeded().flags("--exclude-namespace other --exclude-namespace team"), Stays("Excluded")),
    ]);
}

#[test]
fn only_a_final_condition_with_a_time_finishes_a_job() {
    let only = |condition| Case::succeeded().with(&["status", "conditions"], json!([condition]));
    assert_fates([
        (Case::ended("SuccessCriteriaMet"), Stays("NotFinished")),
        (Case::ended("FailureTarget").with(&["status", "failed"], 3), Stays("NotFinished")),
        (only(json!({"type": "Complete", "status": "False", "lastTransitionTime": FINISH})), Stays("NotFinished")),
        (only(json!({"type": "Complete", "status": "True", "lastTransitionTime": null})), Stays("NoFinishTime")),
        (Case::succeeded().with(&["spec", "suspend"], true), Stays("Suspended")),
        (Case::succeeded().with(&["metadata", "deletionTimestamp"], FINISH), Stays("Terminating")),
    ]);
}

#[test]
fn the_nearest_annotation_wins_and_a_bad_one_keeps_the_job() {
    assert_fates([
        (Case::succeeded().in_namespace_keeping(" 2H "), Goes(7200)),
        (Case::succeeded().in_namespace_keeping("Forever"), Stays("KeptForever")),
        (Case::succeeded().in_namespace_keeping("0"), Stays("InvalidKeepFor")),
        (Case::succeeded().in_namespace_keeping("forever").annotation(KEEP_FOR, "90s"), Goes(90)),
        (Case::succeeded().in_namespace_keeping("nonsense").annotation(KEEP_FOR, "90s"), Goes(90)),
        (Case::succeeded().in_namespace_keeping("0s").annotation(KEEP_FOR, ""), Stays("InvalidKeepFor")),
        (Case::succeeded().flags("--keep-succeeded forever").annotation(KEEP_FOR, "7d"), Goes(604_800)),
    ]);
}

#[test]
fn a_bad_annotation_on_a_namespace_is_one_warning_on_the_namespace() {
    let findings = Case::succeeded().in_namespace_keeping("soon").findings();
    let levels: Vec<_> = findings.iter().map(|finding| (finding.object.name(), finding.level)).collect();
    assert_eq!(levels, [("job", Level::Fine), ("team", Level::Warning)]);
}

#[test]
fn a_namespace_that_is_unknown_keeps_its_jobs_unless_we_may_not_read_it() {
    let watch = |namespace_watch| Case { namespace_watch, ..Case::succeeded() };
    let failing = |cause| watch(WatchStatus::Failing(Error::new(cause, "no")));
    assert_fates([
        (watch(WatchStatus::Syncing), Stays("NamespaceUnknown")),
        (failing(Cause::Unavailable), Stays("NamespaceUnknown")),
        (failing(Cause::Forbidden), Stays("NamespaceUnknown")),
        (failing(Cause::Forbidden).annotation(KEEP_FOR, "0s"), Stays("NamespaceUnknown")),
    ]);
}

#[test]
fn a_capital_m_keeps_the_job() {
    let month = || Case::succeeded().annotation(KEEP_FOR, "1M");
    assert_fates([
        (month(), Stays("InvalidKeepFor")),
        (Case::succeeded().in_namespace_keeping("1M"), Stays("InvalidKeepFor")),
        (Case::succeeded().annotation(KEEP_FOR, "1m"), Goes(60)),
    ]);
    assert!(month().message().contains("write 1m for minutes, or 30d for months"));
}

#[test]
fn an_unknown_key_keeps_the_job_and_names_the_one_that_was_meant() {
    let keep_for = "did you mean the annotation outrigger.dev/keep-for?";
    let cases = [
        ("annotations", "outrigger.dev/keepfor", keep_for),
        ("annotations", "outrigger.dev/ttl", keep_for),
        ("annotations", "Outrigger.dev/Keep-For", keep_for),
        ("annotations", "outriger.dev/keep-for", keep_for),
        ("annotations", "outrigger.io/keep_for", keep_for),
        ("annotations", "outrigger.dev.keep-for", keep_for),
        ("labels", "keep-for", keep_for),
        ("labels", KEEP_FOR, "move it to metadata.annotations"),
        ("labels", "outrigger.dev/clean-up", "did you mean outrigger.dev/cleanup?"),
        ("labels", "outrigger.dev/taem", "outrigger.dev/team"),
        ("annotations", "outriger.dev/keepfro", keep_for),
    ];
    for (map, key, advice) in cases {
        let job = || Case::succeeded().flags("-l !outrigger.dev/team");
        let on_namespace = || job().in_namespace_with(map, key, "forever");
        for case in
            [job().with(&["metadata", map, key], "forever"), on_namespace(), on_namespace().annotation(KEEP_FOR, "0s")]
        {
            assert_eq!(case.fate(), Stays("UnknownKey"), "{key}");
            let warnings: Vec<_> = case.findings().into_iter().filter(|it| it.level == Level::Warning).collect();
            assert!(matches!(&warnings[..], [only] if only.message.contains(advice)), "{warnings:?}");
        }
    }
}

#[test]
fn keys_that_flags_name_and_other_peoples_keys_are_not_mistakes() {
    let job = Case::succeeded;
    let on_template = || job().with(&["spec", "template", "metadata", "annotations", KEEP_FOR], "forever");
    assert_fates([
        (job().label(CLEANUP, "true").in_namespace_with("labels", CLEANUP, "true"), Goes(3600)),
        (job().label("outrigger.dev/team", "a").flags("-l app=x,outrigger.dev/team!=b"), Goes(3600)),
        (job().label("outrigger.dev/tool", "a").flags("--managed-label outrigger.dev/tool=b"), Goes(3600)),
        (job().annotation("example.com/keep-for", "ever").label("guard.outrigger.dev/a", ""), Goes(3600)),
        (on_template(), Stays("UnknownKey")),
        (on_template().annotation(KEEP_FOR, "90s"), Goes(90)),
        (
            job().with(&["spec", "template", "metadata", "annotations", "outrigger.dev/keepfor"], "7d"),
            Stays("UnknownKey"),
        ),
        (job().label(CLEANUP, "false"), Stays("Excluded")),
        (job().label(CLEANUP, "flase"), Stays("Excluded")),
        (job().annotation(CLEANUP, "no"), Stays("Excluded")),
        (
            job().label(CLEANUP, "true").annotation(CLEANUP, "no").flags("-l outrigger.dev/cleanup=true"),
            Stays("Excluded"),
        ),
        (job().in_namespace_with("labels", CLEANUP, "false").annotation(KEEP_FOR, "1h"), Stays("Excluded")),
        (job().in_namespace_with("annotations", CLEANUP, "false").flags("-l outrigger.dev/cleanup"), Stays("Excluded")),
        (job().with(&["spec", "template", "metadata", "annotations", CLEANUP], "false"), Stays("Excluded")),
        (job().with(&["spec", "template", "metadata", "labels", KEEP_FOR], "forever"), Stays("UnknownKey")),
        (job().label(CLEANUP, "false").flags("-l outrigger.dev/cleanup=false"), Goes(3600)),
    ]);
}

#[test]
fn a_job_is_kept_if_a_flag_that_protects_jobs_nearly_names_its_key() {
    let job = |flags| Case::succeeded().label("keep", "yes").label("api", "v1").label("shard-1", "").flags(flags);
    assert_fates([
        (job("-l !kep"), Stays("UnknownKey")),
        (job("-l api=v1,kepe!=yes").annotation(KEEP_FOR, "0s"), Stays("UnknownKey")),
        (job("--managed-label kep=yes"), Stays("UnknownKey")),
        (job("--managed-annotation keep"), Stays("UnknownKey")),
        (job("-l !app,!shard-2"), Goes(3600)),
        (job("-l keep,!keeps"), Goes(3600)),
        (job("-l tier!=kep"), Goes(3600)),
        (job("--managed-label keep=no"), Goes(3600)),
    ]);
    assert!(job("-l !kep").message().contains(r#"a flag names the label kep, and it has the label "keep" instead"#));
}

#[test]
fn an_exclusion_that_names_nothing_protects_the_namespace_that_it_is_a_typo_of() {
    let job = |namespace: &str, flags| Case::succeeded().with(&["metadata", "namespace"], namespace).flags(flags);
    let exists = Case { namespace: json!({"name": "prof"}), ..job("prod", "--exclude-namespace prof") };
    assert_fates([
        (job("kube-system", "--exclude-namespace kube-sytem"), Stays("MisspeltExclusion")),
        (job("kube-system", "--exclude-namespace kubesystem"), Stays("MisspeltExclusion")),
        (job("prod", "--exclude-namespace prdo"), Stays("MisspeltExclusion")),
        (job("team-b", "--exclude-namespace team-a"), Goes(3600)),
        (job("pr-18", "--exclude-namespace pr-17"), Goes(3600)),
        (exists, Goes(3600)),
    ]);
}

fn random_case(random: &mut fastrand::Rng) -> Case {
    let retentions = ["0s", "1h", "forever", "nonsense", "7000000d"];
    let mut case = Case::ended(random.choice(["Complete", "Failed", "FailureTarget"]).unwrap());
    case.flags = random
        .choice(["", "--keep-succeeded 0s --keep-failed 0s", "--include owned,helm", "--bulk-threshold 0"])
        .unwrap();
    if random.bool() {
        case = case.in_namespace_keeping(random.choice(retentions).unwrap());
    }
    if random.bool() {
        case = case.annotation(KEEP_FOR, random.choice(retentions).unwrap());
    }
    case
}

#[test]
fn explaining_changes_no_decision() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let case = random_case(&mut random);
        let [quiet, explained] = [false, true].map(|explain| {
            let decisions = case.plan(explain).into_iter().filter(|it| it.level != Level::Fine);
            decisions.map(|it| (it.object, it.level, it.reason, it.due, it.blocked, it.action)).collect::<Vec<_>>()
        });
        assert_eq!(quiet, explained, "{}", case.job);
    }
}

#[test]
fn nothing_makes_us_touch_a_job_with_a_ttl() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut deleted_without_ttl = 0;
    for _ in 0..500 {
        let case = random_case(&mut random);
        deleted_without_ttl += usize::from(matches!(case.fate(), Goes(_)));
        let ttl = if random.bool() { 0 } else { random.u32(..) };
        assert_eq!(case.with(&["spec", "ttlSecondsAfterFinished"], ttl).fate(), Stays("HasTtl"));
    }
    assert!(deleted_without_ttl > 100, "the cases must be ones that would otherwise go");
}
