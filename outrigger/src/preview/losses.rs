//! What is lost for good, or in a place where the user may not expect it.

use std::collections::HashSet;

use finalizer_guard::holder;
use outrigger_common::{ObjectRef, kinds::NAMESPACES, text::enumerated};

use super::{
    graph::{Id, Via},
    scene::Scene,
};
use crate::{
    label::{full_label, label},
    owner::{self, catalogue},
    tally,
};

const MOST_VOLUMES: usize = 10;

pub struct Losses {
    /// Each claim, and its volume.
    pub erased: Vec<[ObjectRef; 2]>,
    /// Clauses, the worst first.
    pub lines: Vec<String>,
    /// What operators are known to delete in their cleanup.
    pub cleanups: Vec<String>,
    pub notes: Vec<String>,
}

/// `abandoned` are the objects whose controller is missing.
pub fn of(scene: &Scene, abandoned: &HashSet<Id>) -> Losses {
    let bound = scene.volumes.iter().filter(|(claim, _)| scene.deleted.contains_key(claim));
    let (erased, retained): (Vec<_>, Vec<_>) = bound.partition(|(_, volume)| volume.fields.is_erased_with_claim());
    let erased: Vec<_> =
        erased.iter().filter_map(|(claim, it)| Some([scene.graph.object(*claim)?.id.clone(), it.id.clone()])).collect();
    let volumes =
        erased.iter().map(|[claim, volume]| format!("the data of {}, in {}", full_label(claim), label(volume)));
    let mut lines: Vec<_> = volumes.take(MOST_VOLUMES).collect();
    lines.extend(erased.len().checked_sub(MOST_VOLUMES + 1).map(|more| format!("the data of {} more", more + 1)));
    lines.extend(unexpected(scene));
    let (cleanups, mut notes) = cleanups(scene, abandoned);
    if !retained.is_empty() {
        let volumes = tally::kinds(retained.iter().map(|(_, volume)| &volume.id));
        notes.push(format!("The data in {volumes} stays, because the reclaim policy is Retain."));
    }
    if scene.going().any(|(_, object)| object.metadata.finalizers.iter().any(|name| holder(name).is_some())) {
        notes.push(
            "finalizer-guard holds a workload until its objects have gone, which this preview does not model."
                .to_owned(),
        );
    }
    Losses { erased, lines, cleanups, notes }
}

/// The instances of a CRD, and the dependents in namespaces that the request does not name.
fn unexpected(scene: &Scene) -> Vec<String> {
    let named = scene.request.objects.iter().map(|object| &object.id);
    let homes: HashSet<_> =
        named.filter_map(|it| it.namespace().or(it.resource().is(&NAMESPACES).then(|| it.name()))).collect();
    let via = |id| scene.deleted.get(&id).map(|(via, _)| *via);
    let instances = scene.going().filter(|(id, _)| via(*id) == Some(Via::Crd)).map(|(_, object)| &object.id);
    let mut lines: Vec<_> =
        tally::by_resource(instances).into_iter().map(|it| format!("{}, with the CRD", tally::kinds(it))).collect();
    let elsewhere = scene
        .going()
        .filter(|(id, it)| via(*id) != Some(Via::Crd) && it.id.namespace().is_some_and(|it| !homes.contains(it)));
    let elsewhere = tally::kinds(elsewhere.map(|(_, object)| &object.id));
    lines.extend((!elsewhere.is_empty()).then(|| format!("as dependents, {elsewhere}")));
    lines
}

/// What the operators are known to delete, and a note on those that may.
fn cleanups(scene: &Scene, abandoned: &HashSet<Id>) -> (Vec<String>, Vec<String>) {
    let finalizers = scene
        .going()
        .filter(|(id, _)| !abandoned.contains(id))
        .flat_map(|(_, it)| owner::finalizers(it).map(|name| (&it.id, name)));
    let (mut lines, mut others) = (Vec::new(), Vec::new());
    for alike in
        tally::grouped(finalizers.filter(|_| !scene.request.skips_cleanups), |(id, name)| (id.resource(), *name))
    {
        let Some((first, name)) = alike.first() else { continue };
        let objects = tally::kinds(alike.iter().map(|(id, _)| *id));
        match catalogue::find(first.resource(), name).and_then(catalogue::Known::deletes) {
            Some(what) => lines.push(format!("the operator of {objects} also deletes {what}")),
            None if !others.contains(&objects) => others.push(objects),
            None => {}
        }
    }
    let others = enumerated(others, 5);
    let note = format!("An operator cleans up after {others}, and may delete more than this preview can see.");
    (lines, (!others.is_empty()).then_some(note).into_iter().collect())
}
