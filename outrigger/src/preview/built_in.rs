//! What Kubernetes itself holds back: a claim or a volume that is in use, a pod on a node that is down, and a namespace
//! whose objects can't be listed.

use std::collections::HashMap;

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Source,
    kinds::{CLAIMS, CRDS, NAMESPACES, NODES, PODS},
};

use super::{harms::Harms, scene::Scene};
use crate::{
    deletion::{
        api, holders, load_balancer,
        pod::{self, Node, Pod},
    },
    fix,
    label::{full_label, label},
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
            match (
                scene.graph.find(&pod.id).filter(|(id, _)| scene.deleted.contains_key(id)),
                &pod.fields.spec.node_name,
            ) {
                (Some((id, _)), Some(node)) if !pod.fields.status.has_ended() => {
                    let node = scene.lookup.get::<Node>(&NODES, Name::cluster(&**node)).await.flatten();
                    if let Some(down) = node.and_then(|node| pod::not_ready(scene.lookup, &node)) {
                        let state = format!("it is on {}, which {}", label(&down.object), down.state);
                        harms.hold(id, Diagnosis { fix: down.fix, ..Diagnosis::new(&pod.id, down.reason, state) });
                    }
                }
                (None, _) if !pod.id.is_terminating() => {
                    users.extend(
                        pod::claims(&pod)
                            .map(|claim| (Name { name: claim.into(), ..pod.id.key().clone() }, pod.id.clone())),
                    );
                }
                _ => {}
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
