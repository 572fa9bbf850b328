use std::collections::BTreeMap;

use clap::Parser;
use jiff::Timestamp;
use outrigger_common::{Cause, Controller, Error, Level, WatchStatus};
use serde_json::{Value, json};

use super::*;
use crate::controller::JobTtl;

const FINISH: &str = "2030-01-01T00:00:00Z";

#[derive(Debug, PartialEq)]
enum Fate {
    /// This many seconds after the finish.
    Goes(i64),
    Stays(&'static str),
}
use Fate::{Goes, Stays};

struct Case {
    flags: &'static str,
    job: Value,
    namespace_keep_for: Option<&'static str>,
    namespace_watch: WatchStatus,
}

impl Case {
    fn ended(condition: &str) -> Self {
        let conditions = json!([{"type": "Suspended", "status": "False"}, {"type": condition, "status": "True", "lastTransitionTime": FINISH}]);
        let job =
            json!({"metadata": {"namespace": "team", "name": "job"}, "spec": {}, "status": {"conditions": conditions}});
        Self { flags: "", job, namespace_keep_for: None, namespace_watch: WatchStatus::Synced }
    }

    fn succeeded() -> Self {
        Self::ended("Complete")
    }

    fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    fn with(mut self, path: &[&str], value: impl Into<Value>) -> Self {
        *path.iter().fold(&mut self.job, |parent, key| &mut parent[key]) = value.into();
        self
    }

    fn label(self, key: &str, value: &str) -> Self {
        self.with(&["metadata", "labels", key], value)
    }

    fn annotation(self, key: &str, value: &str) -> Self {
        self.with(&["metadata", "annotations", key], value)
    }

    fn owner(self, api_version: &str, kind: &str) -> Self {
        self.with(&["metadata", "ownerReferences"], json!([{"apiVersion": api_version, "kind": kind}]))
    }

    fn in_namespace_keeping(self, value: &'static str) -> Self {
        Self { namespace_keep_for: Some(value), ..self }
    }

    fn findings(&self) -> Vec<Finding> {
        self.plan(true)
    }

    fn plan(&self, explain: bool) -> Vec<Finding> {
        #[derive(Parser)]
        struct Command {
            #[command(flatten)]
            flags: Flags,
        }

        let flags = Command::parse_from(["test"].into_iter().chain(self.flags.split_whitespace())).flags;
        let (controller, mut state) = (JobTtl::new(flags), State::default());
        let annotations: Value = self.namespace_keep_for.map(|value| (KEEP_FOR, value)).into_iter().collect();
        let namespace = json!({"metadata": {"name": "team", "annotations": annotations}});
        for (watch, object) in controller.watches(&state).iter().zip([&self.job, &namespace]) {
            controller.observe(&mut state, watch.parse(&object.to_string()).unwrap());
        }
        let watches = BTreeMap::from([(namespace_source("team"), self.namespace_watch.clone())]);
        let mut context = Context::at(FINISH.parse().unwrap()).with_watches(&watches);
        context.explain = explain;
        let keys = [Key::Job(Name::namespaced("team", "job")), Key::Namespace(Name::cluster("team"))];
        keys.iter().flat_map(|key| controller.plan(&state, key, &context)).collect()
    }

    fn fate(&self) -> Fate {
        let finding = self.findings().remove(0);
        let finish: Timestamp = FINISH.parse().unwrap();
        finding.action.map_or(Stays(finding.reason), |delete| Goes(delete.due.as_second() - finish.as_second()))
    }
}

#[track_caller]
fn assert_fates(cases: impl IntoIterator<Item = (Case, Fate)>) {
    for (case, fate) in cases {
        assert_eq!(case.fate(), fate, "{} with flags {:?}", case.job, case.flags);
    }
}

#[test]
fn a_finished_job_goes_after_the_retention_for_its_ending() {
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
fn the_nearest_annotation_wins_and_a_bad_one_keeps() {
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
        (failing(Cause::MissingRight), Goes(3600)),
        (failing(Cause::MissingRight).in_namespace_keeping("forever"), Stays("KeptForever")),
    ]);
}

#[test]
fn a_managed_job_stays_until_its_class_is_included() {
    let job = Case::succeeded;
    let cases = [
        (job().owner("batch/v1", "CronJob"), "--include cronjob"),
        (job().owner("example.com/v1", "CronJob"), "--include owned"),
        (job().with(&["spec", "managedBy"], "example.com/other"), "--include managed-by"),
        (job().annotation("helm.sh/hook", "pre-install"), "--include helm"),
        (job().annotation("meta.helm.sh/release-name", "app"), "--include helm"),
        (
            job().label("app.kubernetes.io/managed-by", "Helm").label("app.kubernetes.io/instance", "app"),
            "--include helm",
        ),
        (job().annotation("argocd.argoproj.io/hook", "PreSync"), "--include argocd"),
        (job().annotation("argocd.argoproj.io/tracking-id", "app:batch/Job:team/job"), "--include argocd"),
        (job().label("argocd.argoproj.io/instance", "app"), "--include argocd"),
        (job().label("app.kubernetes.io/instance", "app"), "--include argocd"),
        (job().label("kustomize.toolkit.fluxcd.io/name", "app"), "--include flux"),
        (job().label("helm.toolkit.fluxcd.io/name", "app").annotation("helm.sh/hook", "test"), "--include flux,helm"),
        (job().label("kueue.x-k8s.io/queue-name", "queue"), "--include kueue"),
    ];
    for (case, include) in cases {
        assert_eq!(case.fate(), Stays("Managed"), "{}", case.job);
        assert_eq!(case.flags(include).fate(), Goes(3600), "{include}");
    }
    assert_fates([
        (job().owner("batch/v1", "CronJob").flags("--include owned"), Stays("Managed")),
        (job().owner("v1", "ConfigMap").annotation("helm.sh/hook", "test").flags("--include owned"), Stays("Managed")),
        (job().with(&["spec", "managedBy"], "kubernetes.io/job-controller"), Goes(3600)),
        (
            job().label("app.kubernetes.io/managed-by", "trivy-operator").label("app.kubernetes.io/instance", "x"),
            Goes(3600),
        ),
    ]);
}

fn random_case(random: &mut fastrand::Rng) -> Case {
    let retentions = ["0s", "1h", "forever", "nonsense", "7000000d"];
    let mut case = Case::ended(random.choice(["Complete", "Failed", "FailureTarget"]).unwrap());
    case.flags = random.choice(["", "--keep-succeeded 0s --keep-failed 0s", "--include owned,helm"]).unwrap();
    case.namespace_keep_for = random.choice(retentions).filter(|_| random.bool());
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
