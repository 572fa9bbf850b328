//! Finalizers whose controller is missing, on objects that nobody has deleted yet.

use std::collections::{BTreeMap, BTreeSet};

use finalizer_guard::owner::State;
use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Severity, Source,
    kinds::{CRDS, is_built_in},
    text::enumerated,
};
use serde::de::IgnoredAny;
use serde_json::json;

use super::{
    Survey,
    uninstalls::{Cleanup, Part, Tie, ties_of},
};
use crate::{
    owner::{self, catalogue, guards},
    reader::Object,
    reason::deletion::CONTROLLER_MISSING,
    tally,
};

const MOST_IN_ONE_COMMAND: usize = 50;

/// An object, and its finalizers whose controller is missing.
type Abandoned<'a> = (&'a Object, Vec<&'a str>);

/// Also returns a note on the finalizers whose controller is unknown.
pub async fn find(survey: &Survey<'_>) -> (Vec<Part>, Option<String>) {
    let (mut abandoned, mut unknown, mut evidence) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for object in survey.objects.iter().filter(|object| !object.id.is_terminating()) {
        let mut missing = Vec::new();
        for finalizer in owner::finalizers(object) {
            let owner = owner::find(survey.lookup.reader, object, finalizer).await;
            match (owner.state, owner.failure) {
                (State::Unknown, Some(error)) => survey.lookup.note_failure(&error),
                (State::Unknown, None) => _ = unknown.insert(finalizer),
                (State::Missing, _) => {
                    missing.push(finalizer);
                    evidence.entry(finalizer).or_insert(owner.evidence);
                }
                _ => {}
            }
        }
        abandoned.extend((!missing.is_empty()).then_some((&**object, missing)));
    }
    let mut parts = Vec::new();
    for alike in tally::grouped(abandoned, |(object, missing)| (object.id.resource(), missing.clone())) {
        parts.extend(part(survey, &alike, &evidence).await);
    }
    let unknown = enumerated(unknown.into_iter().map(str::to_owned), 3);
    (parts, (!unknown.is_empty()).then(|| format!("it is unknown whether the controller of {unknown} runs")))
}

async fn part(survey: &Survey<'_>, alike: &[Abandoned<'_>], evidence: &BTreeMap<&str, Vec<String>>) -> Option<Part> {
    let ((first, finalizers), reader) = (alike.first()?, survey.lookup.reader);
    // A manifest can bring a finalizer, and may be applied before its operator.
    if survey.may_be_installing(&first.id, alike.iter().map(|(object, _)| object.metadata.creation_timestamp).min()?) {
        return None;
    }
    let (resource, names) = (first.id.resource(), enumerated(finalizers.iter().map(|it| (*it).to_owned()), 3));
    let known: Vec<_> = finalizers.iter().map(|finalizer| catalogue::find(resource, finalizer)).collect();
    let mut ties: Vec<_> = finalizers.iter().map(|finalizer| Tie::Finalizer((*finalizer).to_owned())).collect();
    ties.extend(known.iter().flatten().map(|known| Tie::Operator(known.hints().operator)));
    if !is_built_in(&resource.group) {
        ties.push(Tie::ApiGroup(resource.group.to_string()));
        let crd = Source::one(CRDS.metadata_only(), Name::cluster(resource.to_string()));
        ties.extend(reader.list::<IgnoredAny>(crd).await.objects.iter().flat_map(|crd| ties_of(crd)));
    }
    let objects: Vec<_> = alike.iter().map(|(object, _)| &object.id).collect();
    let subject = format!("{names} on {}", tally::kinds(objects.iter().copied()));
    let state = match objects.len() {
        1 => format!("no controller is left to remove {names}, so deleting it will hang"),
        _ => format!("no controller is left to remove {subject}, so deleting them will hang"),
    };
    let guard = guards::covering(reader, &first.id, finalizers.first()?).await;
    let effects: BTreeSet<_> = known.into_iter().map(catalogue::effect_of_removal).collect();
    let diagnosis = Diagnosis::new(&first.id, CONTROLLER_MISSING, state)
        .evidence(finalizers.iter().filter_map(|finalizer| evidence.get(finalizer)).flatten())
        .evidence(&guard)
        .fix(Fix::new(effects.into_iter().collect::<Vec<_>>().join(" ")));
    let diagnosis = Diagnosis { affects: objects.into_iter().cloned().collect(), ..diagnosis };
    let severity = if guard.is_some() { Severity::Info } else { Severity::Warning };
    Some(Part {
        severity,
        diagnosis,
        subject,
        ties,
        cleanup: Cleanup { patches: patches(alike), ..Cleanup::default() },
    })
}

/// A patch names a finalizer by its position, so objects share a command if they have them in the same positions.
fn patches(alike: &[Abandoned]) -> Vec<Command> {
    let with_patch = alike.iter().map(|(object, missing)| {
        let positions =
            object.metadata.finalizers.iter().enumerate().filter(|(_, name)| missing.contains(&name.as_str()));
        let removals = positions.rev().flat_map(|(position, name)| {
            let path = format!("/metadata/finalizers/{position}");
            [json!({"op": "test", "path": path, "value": name}), json!({"op": "remove", "path": path})]
        });
        (&object.id, removals.collect::<serde_json::Value>().to_string())
    });
    let command = |objects: &[(&ObjectRef, String)]| {
        let names: Vec<_> = objects.iter().map(|(id, _)| format!("{}/{}", id.resource(), id.name())).collect();
        let (first, patch) = objects.first()?;
        Some(Command::kubectl(&["patch"]).args(&names).in_namespace(first.namespace()).args(&[
            "--type=json",
            "-p",
            patch,
        ]))
    };
    let groups = tally::grouped(with_patch, |(id, patch)| (id.namespace(), patch.clone()));
    groups.iter().flat_map(|group| group.chunks(MOST_IN_ONE_COMMAND)).filter_map(command).collect()
}
