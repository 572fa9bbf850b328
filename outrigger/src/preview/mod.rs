//! What a deletion would take with it, what would hang, and what it would strand.
//!
//! ```text
//! every object's metadata ──► graph ──► scene ──► rules ──► harms ──► graph again, with what hangs ──► Preview
//! ```
//!
//! The rules ask `why`'s questions of the cluster as it would be. The only writes are dry runs.

mod built_in;
mod controllers;
mod dry_runs;
mod graph;
mod harms;
mod installs;
mod losses;
mod scene;
mod servers;
pub mod targets;

use outrigger_common::{Diagnosis, ObjectRef};

use self::harms::Harms;
pub use self::{
    graph::Cascade,
    losses::Losses,
    scene::{Request, Scene},
    servers::is_deleted as stops_server,
};
use crate::{
    fix,
    label::full_label,
    lookup::Lookup,
    reader,
    reason::{
        deletion::{CONTROLLER_MISSING, WEBHOOK_UNAVAILABLE},
        leftover::CONTENT_REMAINS,
    },
};

pub struct Preview {
    /// What is deleted, or begins to terminate.
    pub deleted: Vec<ObjectRef>,
    /// What is deleted only once the hangs are resolved.
    pub deleted_later: Vec<ObjectRef>,
    pub losses: Losses,
    pub hangs: Vec<Diagnosis>,
    pub stranded: Vec<Diagnosis>,
    pub not_checked: Vec<String>,
}

/// The first object that a webhook would keep from going, with a fix that lacks the cluster's flags.
pub async fn blocked_by_a_webhook(lookup: &Lookup<'_>, request: &Request) -> Option<Diagnosis> {
    let mut harms = Harms::default();
    servers::add(&Scene::read(lookup, request).await, &mut harms).await;
    harms.hangs.into_iter().map(|(_, hang)| hang).find(|hang| hang.reason == WEBHOOK_UNAVAILABLE)
}

pub async fn of(lookup: &Lookup<'_>, request: &Request) -> Preview {
    let (scene, mut harms) = (Scene::read(lookup, request).await, Harms::default());
    controllers::add(&scene, &mut harms).await;
    servers::add(&scene, &mut harms).await;
    built_in::add(&scene, &mut harms).await;
    dry_runs::add(&scene, &mut harms).await;
    installs::add(&scene, &mut harms).await;

    let Harms { mut hangs, mut stranded, mut obstacles } = harms;
    let abandoned = hangs.iter().filter(|(_, it)| it.reason == CONTROLLER_MISSING).map(|(id, _)| *id).collect();
    let waiting = scene.graph.waiting_for(&scene.deleted, hangs.iter().map(|(id, _)| *id));
    let mut waiting: Vec<_> =
        waiting.into_iter().filter(|(id, _)| !obstacles.held.contains(id) && !obstacles.refused.contains(id)).collect();
    waiting.sort_unstable();
    for (id, awaited) in waiting {
        let (Some(object), Some(awaited)) = (scene.graph.object(id), scene.graph.object(awaited)) else { continue };
        obstacles.held.insert(id);
        let state = format!("it waits for {}", full_label(&awaited.id));
        hangs.push((id, Diagnosis::new(&object.id, CONTENT_REMAINS, state)));
    }
    let (now, refused) = scene.despite(&obstacles);
    let hangs = hangs.into_iter().filter(|(id, _)| now.contains_key(id) || refused.contains(id));
    let mut hangs: Vec<_> = hangs.map(|(_, diagnosis)| diagnosis).collect();
    for diagnosis in hangs.iter_mut().chain(&mut stranded) {
        fix::all_on_cluster(diagnosis, &lookup.reader.origin.cluster_flags);
    }
    let [deleted, deleted_later] = [true, false].map(|is_now| {
        scene.going().filter(|(id, _)| now.contains_key(id) == is_now).map(|(_, it)| it.id.clone()).collect()
    });
    let not_checked =
        lookup.not_checked.borrow().iter().cloned().chain(reader::skipped(&lookup.skipped.borrow())).collect();
    Preview { deleted, deleted_later, losses: losses::of(&scene, &abandoned), hangs, stranded, not_checked }
}
