//! Joins what one uninstall has left into one finding, with the commands that clean it up.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{Command, Diagnosis, Fix, Name, ObjectRef, Severity, text::enumerated};

use super::Leftover;
use crate::{label::label, reader::Object};

/// More commands than this would not fit on a screen.
const MOST_PATCHES: usize = 20;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Release(Name),
    Package(String),
    Service(Name),
    /// One in which no Deployment is left.
    Namespace(String),
    ApiGroup(String),
    Finalizer(String),
    /// As the catalogue names it.
    Operator(String),
}

pub struct Part {
    pub severity: Severity,
    /// Its fix is for what the `cleanup` does not cover.
    pub diagnosis: Diagnosis,
    /// What it is, in a few words.
    pub subject: String,
    pub ties: Vec<Tie>,
    pub cleanup: Cleanup,
}

#[derive(Default)]
pub struct Cleanup {
    /// Cluster-scoped objects that do nothing any more, or only harm.
    pub deletes: Vec<ObjectRef>,
    pub patches: Vec<Command>,
    pub empty_crds: Vec<ObjectRef>,
}

pub fn ties_of<T>(object: &Object<T>) -> impl Iterator<Item = Tie> {
    let packages = object.metadata.packages().map(|package| Tie::Package(package.to_owned()));
    object.metadata.release().map(Tie::Release).into_iter().chain(packages)
}

pub fn join(parts: Vec<Part>) -> Vec<Leftover> {
    let mut by_tie = BTreeMap::<_, Vec<_>>::new();
    for (place, part) in parts.iter().enumerate() {
        part.ties.iter().for_each(|tie| by_tie.entry(tie.clone()).or_default().push(place));
    }
    let (mut parts, mut leftovers): (Vec<_>, _) = (parts.into_iter().map(Some).collect(), Vec::new());
    for first in 0..parts.len() {
        let (mut joined, mut waiting) = (BTreeMap::new(), vec![first]);
        while let Some(place) = waiting.pop() {
            let Some(part) = parts.get_mut(place).and_then(Option::take) else { continue };
            waiting.extend(part.ties.iter().filter_map(|tie| by_tie.remove(tie)).flatten());
            joined.insert((part.severity, place), part);
        }
        leftovers.extend(finding(&joined.into_values().collect::<Vec<_>>()));
    }
    leftovers
}

/// The most severe part comes first, and names the finding.
fn finding(parts: &[Part]) -> Option<Leftover> {
    let (first, rest) = parts.split_first()?;
    let mut state = first.diagnosis.state.clone();
    if !rest.is_empty() {
        state = format!("{state}. The same uninstall left {}", enumerated(rest.iter().map(|it| it.subject.clone()), 4));
    }
    let others = rest.iter().map(|it| format!("{}: {}", label(&it.diagnosis.object), it.diagnosis.state));
    let diagnosis = Diagnosis::new(&first.diagnosis.object, first.diagnosis.reason, state)
        .evidence(others)
        .evidence(parts.iter().flat_map(|it| &it.diagnosis.evidence))
        .fix(fix(parts));
    let affects =
        parts.iter().flat_map(|it| it.diagnosis.affects.iter().chain([&it.diagnosis.object])).cloned().collect();
    Some(Leftover { severity: first.severity, diagnosis: Diagnosis { affects, ..diagnosis } })
}

/// The webhooks go first, because they would refuse the patches.
fn fix(parts: &[Part]) -> Fix {
    let cleanups = || parts.iter().map(|part| &part.cleanup);
    let patches = || cleanups().flat_map(|it| &it.patches).cloned();
    let commands = delete_all(cleanups().flat_map(|it| &it.deletes)).into_iter().chain(patches().take(MOST_PATCHES));
    let (commands, mut told) = (commands.collect::<Vec<_>>(), BTreeSet::new());
    let mut own = parts
        .iter()
        .filter_map(|part| part.diagnosis.fix.clone())
        .filter(|fix| !fix.advice.is_empty() && told.insert(fix.advice.clone()));
    let mut fix = if commands.is_empty() {
        own.next().unwrap_or_else(|| Fix::new("Install it again, if you still need it."))
    } else {
        Fix::new("Install it again or, if it was uninstalled on purpose, clean up:").run_all(commands)
    };
    if patches().count() > MOST_PATCHES {
        fix = fix.note("Then run this check again, for the remaining objects.");
    }
    fix = own.fold(fix, |fix, Fix { advice, steps, .. }| fix.note(advice).steps(steps));
    match delete_all(cleanups().flat_map(|it| &it.empty_crds)) {
        Some(delete) => fix.note("These CRDs have no objects. If no other program uses them:").run(delete),
        None => fix,
    }
}

/// One command for cluster-scoped objects. Another finding may delete one of them first.
fn delete_all<'a>(objects: impl IntoIterator<Item = &'a ObjectRef>) -> Option<Command> {
    let mut objects = objects.into_iter().peekable();
    objects.peek()?;
    Some(objects.fold(Command::kubectl(&["delete"]), Command::object).args(&["--ignore-not-found"]))
}
