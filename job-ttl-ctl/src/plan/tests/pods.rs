//! Which finished pods are deleted.

use jiff::Timestamp;
use outrigger_common::{Context, Controller, Name};
use serde_json::{Value, json};

use super::case::{
    Case, FINISH, Fate,
    Fate::{Goes, Stays},
    controller,
};
use crate::{
    objects::keys::KEEP_FOR,
    state::{Key, State},
};

const BEFORE: &str = "2029-01-01T00:00:00Z";

fn with_status(status: Value) -> Case {
    Case::succeeded().with(&["status"], status).flags("--keep-pods 10m")
}

fn exited(time: &str) -> Value {
    json!([{"state": {"terminated": {"finishedAt": time}}}])
}

fn in_phase(phase: &str) -> Case {
    with_status(json!({"phase": phase, "startTime": BEFORE, "containerStatuses": exited(FINISH)}))
}

fn bare() -> Case {
    in_phase("Succeeded")
}

fn replica(reason: &str) -> Case {
    in_phase("Failed").with(&["status", "reason"], reason).owner("apps/v1", "ReplicaSet")
}

fn condition(type_: &str, status: &str, time: &str) -> Value {
    json!([{"type": type_, "status": status, "lastTransitionTime": time}])
}

#[track_caller]
fn assert_fates(cases: impl IntoIterator<Item = (Case, Fate)>) {
    for (case, fate) in cases {
        let (controller, mut state) = (controller(case.flags), State::default());
        let objects = [json!({"metadata": case.namespace}), case.job.clone()];
        for (watch, object) in controller.watches(&state).iter().skip(1).zip(objects) {
            controller.observe(&mut state, watch.parse(&object.to_string()).unwrap());
        }
        let context = Context::at(FINISH.parse::<Timestamp>().unwrap());
        let finding = controller.plan(&state, &Key::Pod(Name::namespaced("team", "job")), &context).remove(0);
        assert_eq!(Fate::of(&finding), fate, "{} with flags {:?}", case.job, case.flags);
    }
}

#[test]
fn pods_are_not_even_watched_without_the_flag() {
    assert_eq!(controller("-A").watches(&State::default()).len(), 2);
}

#[test]
fn only_a_pod_with_no_owner_or_a_disrupted_replica_is_deleted() {
    let everything = "--keep-pods 10m --include owned,cronjob,managed-by";
    let two_owners =
        json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet"}, {"apiVersion": "v1", "kind": "ConfigMap"}]);
    assert_fates(
        ["Evicted", "Preempting", "Terminated", "NodeShutdown", "Shutdown"].map(|it| (replica(it), Goes(600))),
    );
    assert_fates(["Pending", "Running", "Unknown", ""].map(|phase| (in_phase(phase), Stays("NotFinished"))));
    assert_fates([
        (bare(), Goes(600)),
        (in_phase("Failed"), Goes(600)),
        (bare().label("job-name", "deleted-without-its-pods"), Goes(600)),
        (replica("").with(&["status", "conditions"], condition("DisruptionTarget", "True", FINISH)), Goes(600)),
    ]);
    let never = [
        replica(""),
        replica("Evicted").owner("apps/v1", "StatefulSet"),
        replica("Evicted").owner("example.com/v1", "ReplicaSet"),
        replica("Evicted").owner("batch/v1", "Job"),
        replica("Evicted").with(&["metadata", "ownerReferences"], two_owners),
        bare().with(&["metadata", "finalizers"], json!(["batch.kubernetes.io/job-tracking"])),
        bare().annotation("kubernetes.io/config.mirror", "0a1b"),
        bare().label("compliance.openshift.io/scan-name", "cis"),
        replica("Evicted").label("compliance.openshift.io/scan-name", "cis"),
        replica("Evicted").label("workload", "profileparser"),
    ];
    assert_fates(never.map(|case| (case.flags(everything), Stays("Managed"))));
}

#[test]
fn managers_annotations_and_scope_apply_as_they_do_for_jobs() {
    let helm = |case: Case| case.label("app.kubernetes.io/managed-by", "Helm").label("app.kubernetes.io/instance", "a");
    let read_by_tools = ["airflow-worker", "kubernetes_pod_operator", "spark-role", "created-by-prow"];
    assert_fates(read_by_tools.map(|key| (bare().label(key, "x"), Stays("Managed"))));
    assert_fates([
        (bare().label("spark-role", "driver").flags("--keep-pods 10m --include spark"), Goes(600)),
        (helm(bare()), Stays("Managed")),
        (helm(replica("Evicted")), Goes(600)),
        (replica("Evicted").label("keep", "").flags("--keep-pods 0s --managed-label keep"), Stays("Managed")),
        (bare().annotation(KEEP_FOR, "90s"), Goes(90)),
        (bare().annotation(KEEP_FOR, "1M"), Stays("InvalidKeepFor")),
        (bare().label(KEEP_FOR, "forever"), Stays("UnknownKey")),
        (bare().in_namespace_keeping("forever"), Stays("KeptForever")),
        (bare().in_namespace_keeping("10m").flags("--keep-pods forever"), Stays("KeptForever")),
        (bare().flags("--keep-pods 0s --exclude-namespace team"), Stays("Excluded")),
        (bare().with(&["metadata", "deletionTimestamp"], FINISH), Stays("Terminating")),
    ]);
    assert_eq!(Case::succeeded().label("spark-role", "driver").fate(), Goes(3600), "those markers are for pods");
}

#[test]
fn a_pod_finished_at_the_last_sign_of_its_end() {
    let failed = || with_status(json!({"phase": "Failed", "startTime": BEFORE}));
    let status_written = json!([{"manager": "kubelet", "subresource": "status", "time": FINISH}]);
    let recorded = || failed().with(&["metadata", "managedFields"], status_written.clone());
    let unready = |time| failed().with(&["status", "conditions"], condition("Ready", "False", time));
    let long_unready = || recorded().with(&["status", "conditions"], condition("Ready", "False", BEFORE));
    let containers = ["status", "containerStatuses"];
    assert_fates([
        (long_unready().with(&containers, json!([{"state": {"waiting": {"reason": "ImagePullBackOff"}}}])), Goes(600)),
        (long_unready().with(&containers, json!([{"state": {"terminated": {"finishedAt": null}}}])), Goes(600)),
        (long_unready().with(&containers, exited("1970-01-01T00:00:00Z")), Goes(600)),
        (long_unready().with(&containers, exited(BEFORE)), Goes(600 - 365 * 86400)),
        (unready(FINISH).with(&["status", "containerStatuses"], exited(BEFORE)), Goes(600)),
        (unready(BEFORE).with(&["status", "containerStatuses"], exited(FINISH)), Goes(600)),
        (recorded().with(&["status", "containerStatuses"], exited("1970-01-01T00:00:00Z")), Goes(600)),
        (recorded().with(&["status", "initContainerStatuses"], exited(BEFORE)), Goes(600)),
        (recorded().with(&["status", "conditions"], condition("PodScheduled", "True", BEFORE)), Goes(600)),
        (with_status(json!({"phase": "Failed", "startTime": FINISH})), Stays("NoFinishTime")),
        (with_status(json!({"phase": "Failed"})), Stays("NoFinishTime")),
    ]);
}

#[test]
fn one_containers_exit_does_not_date_a_pod_that_lost_another() {
    let lost = json!({"state": {"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown"}}});
    let evicted = |containers: Value| {
        with_status(
            json!({"phase": "Failed", "reason": "Evicted", "startTime": BEFORE, "containerStatuses": containers}),
        )
    };
    let half_lost = || evicted(json!([exited(BEFORE)[0], lost]));
    let conditions = ["status", "conditions"];
    let updated = |case: Case| {
        case.with(&conditions, condition("Ready", "False", BEFORE))
            .with(&["metadata", "managedFields"], json!([{"subresource": "status", "time": FINISH}]))
    };
    let sandbox_gone =
        json!([condition("Ready", "False", BEFORE)[0], condition("PodReadyToStartContainers", "False", FINISH)[0]]);
    assert_fates([
        (half_lost().with(&conditions, sandbox_gone), Goes(600)),
        (updated(half_lost()), Goes(600)),
        (updated(evicted(exited(BEFORE))).with(&["status", "initContainerStatuses"], json!([lost])), Goes(600)),
        (updated(evicted(exited(BEFORE))).with(&["spec", "containers"], json!([{}, {}])), Goes(600)),
        (half_lost(), Stays("NoFinishTime")),
        (half_lost().with(&conditions, condition("PodScheduled", "True", BEFORE)), Stays("NoFinishTime")),
    ]);
}
