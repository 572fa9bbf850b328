//! Why a Deployment, a StatefulSet, a DaemonSet or a ReplicaSet lacks ready pods.

use std::rc::Rc;

use jiff::Timestamp;
use kube::core::Selector;
use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Resource, Source,
    kinds::{DAEMON_SETS, DEPLOYMENTS, PODS, REPLICA_SETS, STATEFUL_SETS},
};
use serde::de::IgnoredAny;

use super::{
    any_kind, fine,
    pod::{self, Pod},
    reason, with_help,
};
use crate::{
    admission::refusal,
    deletion::undecided::{pending, unknown},
    lookup::Lookup,
    reader::Object,
    workload::Workload,
};

pub async fn explain(lookup: &Lookup<'_>, workload: &Object<Workload>) -> Diagnosis {
    let (id, Workload { spec, status, .. }) = (&workload.id, &workload.fields);
    let is_daemon_set = id.resource().is(&DAEMON_SETS);
    let wanted = if is_daemon_set { status.desired_number_scheduled } else { spec.replicas.unwrap_or(1) as usize };
    let is_observed = status.observed_generation >= workload.metadata.generation;
    if wanted == 0 && (is_observed || !is_daemon_set) {
        return without_pods(id, is_daemon_set);
    }
    let (pods, is_complete) = pods(lookup, workload).await;
    let mut causes = pod::causes(lookup, &pods).await;
    if let Some(condition) = status.refusal() {
        causes.push(refusal_of_pods(lookup, id, condition.message()).await);
    } else if pods.len() < wanted && status.ready_replicas < wanted {
        causes.extend(
            failed_create(lookup, id, pods.iter().filter_map(|pod| pod.metadata.creation_timestamp).max()).await,
        );
    }
    let state = readiness(lookup, workload, wanted, &pods);
    if !causes.is_empty() {
        if id.resource().is(&STATEFUL_SETS) {
            for cause in &mut causes {
                cause.for_each(&needs_deleting);
            }
        }
        let is_rolling_out = status.has_old_pods() && status.ready_replicas > 0;
        let state = if is_rolling_out { format!("{state}, and its rollout has not finished") } else { state };
        return Diagnosis::new(id, reason::PODS_NOT_READY, state).because(causes);
    }
    if spec.paused && status.updated_replicas < wanted {
        let fix = reason::PAUSED.fix().run(Command::kubectl(&["rollout", "resume"]).object(id));
        Diagnosis::new(id, reason::PAUSED, format!("{state}, and its rollout is paused")).fix(fix)
    } else if status.ready_replicas >= wanted && wanted > 0 {
        any_kind::trouble(lookup, id).await.unwrap_or_else(|| fine(id, state))
    } else if !is_observed {
        let controller = format!("the {} controller", id.resource().kind);
        Diagnosis::new(id, reason::PODS_NOT_READY, state).because([pending(lookup, id, &controller).await])
    } else {
        unknown(
            id,
            &format!("{state}, and {}", if is_complete { "no pod shows why" } else { "its pods could not be listed" }),
        )
    }
}

fn without_pods(id: &ObjectRef, is_daemon_set: bool) -> Diagnosis {
    if is_daemon_set {
        let fix = Fix::new("If it should run, compare its nodeSelector, affinity and tolerations with the nodes:");
        return Diagnosis::new(id, reason::SCALED_TO_ZERO, "fits no node")
            .fix(fix.inspect(Command::on("describe", id)));
    }
    if id.resource().is(&REPLICA_SETS) {
        return fine(id, "wants no pods");
    }
    let fix = reason::SCALED_TO_ZERO.fix().run(Command::on("scale", id).args(&["--replicas=1"]));
    Diagnosis::new(id, reason::SCALED_TO_ZERO, "is scaled to zero")
        .fix(fix.caution("To undo that, scale it to 0 again."))
}

/// A StatefulSet does not replace a pod that never became ready.
fn needs_deleting(diagnosis: &mut Diagnosis) {
    if diagnosis.object.resource().is(&PODS) && reason::OF_PODS.contains(&diagnosis.reason) {
        let caution = "If you change the StatefulSet's template, also delete the pod, which is not replaced while it is not ready.";
        diagnosis.fix = diagnosis.fix.take().map(|fix| fix.caution(caution));
    }
}

fn readiness(lookup: &Lookup<'_>, workload: &Object<Workload>, wanted: usize, pods: &[Rc<Object<Pod>>]) -> String {
    let status = &workload.fields.status;
    let times = pods.iter().filter_map(|pod| pod::unready_since(pod));
    let since = times.chain(status.unavailable_since()).max();
    match since.filter(|_| status.ready_replicas == 0) {
        Some(time) => format!("has had 0 of {wanted} pods ready for {}", lookup.reader.since(time)),
        None => format!("has {} of {wanted} pods ready", status.ready_replicas),
    }
}

/// Its pods that have not ended, and whether those are all. Another workload's pods can have the same labels.
async fn pods(lookup: &Lookup<'_>, workload: &Object<Workload>) -> (Vec<Rc<Object<Pod>>>, bool) {
    let id = &workload.id;
    let selector = workload.fields.spec.selector.clone().and_then(|it| Selector::try_from(it).ok()).unwrap_or_default();
    let selected = |resource: Resource| Source::within(resource, id.namespace()).labelled(selector.to_string());
    let listing = lookup.listing::<Pod>(selected(PODS)).await;
    let sets = if id.resource().is(&DEPLOYMENTS) {
        lookup.reader.list::<IgnoredAny>(selected(REPLICA_SETS.metadata_only())).await.objects.clone()
    } else {
        Vec::new()
    };
    let is_own = |pod: &Object<Pod>| match sets.iter().find(|set| pod.is_owned_by(&set.id)) {
        Some(set) => set.is_owned_by(id),
        // Without the ReplicaSet, its name shows whose it is.
        None if id.resource().is(&DEPLOYMENTS) => pod.metadata.owner_references.iter().any(|owner| {
            owner.kind == "ReplicaSet" && owner.name.rsplit_once('-').is_some_and(|(name, _)| name == id.name())
        }),
        None => pod.is_owned_by(id),
    };
    let own = listing.objects.iter().filter(|pod| is_own(pod) && !pod.fields.has_ended());
    (own.cloned().collect(), listing.error.is_none())
}

/// The last refusal in the object's Events. An Event outlives its cause, so it counts only if nothing was created after it.
pub async fn failed_create(lookup: &Lookup<'_>, id: &ObjectRef, last_created: Option<Timestamp>) -> Option<Diagnosis> {
    let mut events = lookup.warnings.of(lookup, id).await?.into_iter();
    let event = events.find(|event| event.reason == "FailedCreate" && event.last_seen >= last_created)?;
    Some(refusal_of_pods(lookup, id, &event.message).await)
}

async fn refusal_of_pods(lookup: &Lookup<'_>, id: &ObjectRef, message: &str) -> Diagnosis {
    let state = if id.resource().kind == "CronJob" { "cannot create its Job" } else { "cannot create its pods" };
    match refusal::cause(lookup, id.namespace(), message).await {
        Some(cause) => Diagnosis::new(id, reason::PODS_REFUSED, state).because([cause]),
        None => with_help(id, reason::PODS_REFUSED, state).evidence([message]),
    }
}
