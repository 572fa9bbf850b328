//! What Kubernetes itself holds back: a claim or a volume that is in use, a pod on a node that is down, and a namespace
//! that can't be deleted or emptied.

use std::collections::HashMap;

use finalizer_guard::owner::State;
use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Source,
    kinds::{CLAIMS, CRDS, NAMESPACES, NODES, PODS},
};

use super::{harms::Harms, scene::Scene};
use crate::{
    deletion::{
        api,
        contents::Namespace,
        holders, load_balancer,
        pod::{self, Node, Pod},
    },
    fix,
    label::{full_label, label},
    owner,
    reader::Object,
    reason::deletion as reason,
    tally,
};

pub async fn add(scene: &Scene<'_>, harms: &mut Harms) {
    pods_and_claims(scene, harms).await;
    for (claim, volume) in scene.volumes.iter().filter(|(claim, _)| !scene.deleted.contains_key(claim)) {
        let (Some((id, _)), Some(claim)) = (scene.graph.find(&volume.id), scene.graph.object(*claim)) else { continue };
        if scene.deleted.contains_key(&id) {
            let state = format!("it is bound to {}, which stays", full_label(&claim.id));
            let fix = Fix::new("If you no longer need its data, delete the claim first. To preview that:")
                .inspect(preview(&claim.id));
            harms.hold(id, Diagnosis::new(&volume.id, reason::VOLUME_BOUND, state).fix(fix));
        }
    }
    for (id, object) in scene.going() {
        for finalizer in &object.metadata.finalizers {
            if let Some(user) =
                holders::of(scene.lookup, object, finalizer).await.iter().find(|it| is_lasting(scene, it))
            {
                let state = format!("it keeps {finalizer} while {} uses it", full_label(user));
                let fix = Fix::new("First delete what uses it. To preview that:").inspect(preview(user));
                harms.hold(id, Diagnosis::new(&object.id, reason::IN_USE, state).fix(fix));
            }
            if finalizer == load_balancer::FINALIZER
                && let Some(needless) = load_balancer::needless(scene.lookup, object).await
            {
                let state = format!("it has {finalizer}, and no load balancer");
                harms.hold(id, Diagnosis { state, ..needless });
            }
        }
    }
    namespaces(scene, harms).await;
    lists(scene, harms).await;
}

/// An attachment goes by itself once its pod has.
fn is_lasting(scene: &Scene, holder: &ObjectRef) -> bool {
    !scene.deletes(holder) && !holder.is_terminating() && holder.resource().kind != "VolumeAttachment"
}

fn preview(object: &ObjectRef) -> Command {
    fix::outrigger("impact").args(&["--delete"]).object(object)
}

async fn pods_and_claims(scene: &Scene<'_>, harms: &mut Harms) {
    let concerned = scene.going().filter(|(_, it)| it.id.resource().is(&PODS) || it.id.resource().is(&CLAIMS));
    let mut users = HashMap::new();
    for in_namespace in tally::grouped(concerned, |(_, object)| object.id.namespace()) {
        let namespace = in_namespace.first().and_then(|(_, object)| object.id.namespace());
        for pod in scene.lookup.list::<Pod>(Source::within(PODS, namespace)).await {
            let going = scene.graph.find(&pod.id).filter(|(id, _)| scene.deleted.contains_key(id));
            let stops = going.is_some() || pod.id.is_terminating();
            let down = if stops { node_if_down(scene, &pod).await } else { None };
            if going.is_none() && (!stops || down.is_some()) {
                let claims =
                    pod::claims(&pod).into_iter().map(|claim| Name { name: claim.into(), ..pod.id.key().clone() });
                users.extend(claims.map(|claim| (claim, pod.id.clone())));
            }
            if let Some(((id, _), down)) = going.zip(down) {
                let state = format!("it is on {}, which {}", label(&down.object), down.state);
                harms.hold(id, Diagnosis { fix: down.fix, ..Diagnosis::new(&pod.id, down.reason, state) });
            }
        }
    }
    for (id, claim) in scene.going().filter(|(_, it)| it.id.resource().is(&CLAIMS)) {
        let Some(user) = users.get(claim.id.key()) else { continue };
        let fix = Fix::new("First stop the pods that use the claim, by deleting or scaling down their workload:");
        let state = format!("{} stays, and uses it", label(user));
        harms.hold(
            id,
            Diagnosis::new(&claim.id, reason::CLAIM_IN_USE, state).fix(fix.inspect(Command::on("describe", &claim.id))),
        );
    }
}

async fn node_if_down(scene: &Scene<'_>, pod: &Object<Pod>) -> Option<Diagnosis> {
    let name = pod.fields.spec.node_name.as_deref().filter(|_| !pod.fields.status.has_ended())?;
    pod::not_ready(scene.lookup, &*scene.lookup.get::<Node>(&NODES, Name::cluster(name)).await??)
}

async fn namespaces(scene: &Scene<'_>, harms: &mut Harms) {
    for (id, namespace) in scene.going().filter(|(_, it)| it.id.resource().is(&NAMESPACES)) {
        if ["default", "kube-public", "kube-system"].contains(&namespace.id.name()) {
            let refusal =
                Diagnosis::new(&namespace.id, reason::ADMISSION_DENIED, "Kubernetes never deletes this namespace");
            harms.refuse(id, refusal.fix(Fix::new("Delete the objects in it instead.")));
        }
        let whole = scene.lookup.whole::<Namespace>(&namespace.id).await;
        for finalizer in whole.iter().flat_map(|it| it.fields.finalizers()).filter(|name| *name != "kubernetes") {
            let owner = owner::find(scene.lookup.reader, namespace, finalizer).await;
            if owner.state == State::Missing {
                let state = format!("no controller is left to remove {finalizer} from its spec.finalizers");
                let fix = Fix::new("Install that controller again first.");
                harms.hold(id, Diagnosis::new(&namespace.id, reason::CONTROLLER_MISSING, state).fix(fix));
            } else if owner.state != State::Running || owner.workloads.iter().any(|it| scene.ends(it)) {
                scene
                    .lookup
                    .note(&format!("whether anything will remove {finalizer} from a namespace's spec.finalizers"));
            }
        }
    }
}

async fn lists(scene: &Scene<'_>, harms: &mut Harms) {
    let reader = scene.lookup.reader;
    let has_failures = !reader.inventory(None).await.failed.is_empty();
    for (id, container) in scene.going().filter(|(_, it)| has_failures && it.id.resource().is(&NAMESPACES)) {
        for (resource, error) in &reader.inventory(Some(container.id.name())).await.failed {
            if scene.deletes(&ObjectRef::named(CRDS, Name::cluster(resource.to_string()))) {
                continue;
            }
            let cause = api::failed_list(scene.lookup, &container.id, resource, error).await;
            let state = format!("it can't be emptied, because {resource} can't be listed");
            harms.hold(
                id,
                Diagnosis {
                    fix: cause.fix,
                    evidence: cause.evidence,
                    ..Diagnosis::new(&container.id, cause.reason, state)
                },
            );
        }
    }
}
