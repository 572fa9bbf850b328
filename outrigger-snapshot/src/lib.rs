//! A cluster on disk: a must-gather, a support bundle, or the output of `kubectl get`.
//!
//! ```text
//! files ──► layout ──► parts ──► coverage ──► service ──► the controllers' own plans
//!           what a     objects,  what the     a read-only
//!           path says  on demand files prove  API server
//! ```

mod coverage;
mod discovery;
mod document;
mod file;
mod files;
mod gathers;
mod kinds;
mod layout;
mod limits;
mod load;
mod messages;
mod newest;
mod object;
mod packed;
mod parallel;
mod part;
mod scope;
mod selector;
mod service;
mod time;
mod unused;
mod visitor;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::OnceLock,
};

use jiff::Timestamp;
use outrigger_common::Fatal;

use self::{file::File, kinds::Served, load::BrokenFile, newest::Newest, part::Part};
pub use self::{files::name, kinds::GroupResource, limits::STACK_SIZE, time::TakenAt};

#[derive(Default)]
pub struct Snapshot {
    /// By resource, and then by namespace.
    parts: BTreeMap<GroupResource, BTreeMap<Option<String>, Vec<Part>>>,
    broken_files: Vec<BrokenFile>,
    /// The user has confirmed that an object which is not in the snapshot did not exist.
    assume_complete: bool,
    /// From must-gather's `timestamp` files.
    started_at: Option<Timestamp>,
    /// The namespaces that a support bundle collected.
    bundle_namespaces: BTreeSet<String>,
    /// A support bundle's records of what it could not list. The custom resources share one, under `None`.
    bundle_errors: Vec<(Option<GroupResource>, File)>,
    definitions: OnceLock<BTreeMap<GroupResource, Served>>,
    newest: Newest,
}

impl Snapshot {
    /// A file that does not parse is taken to hold one of `custom_plurals` if it is named for it.
    pub fn open(path: &Path, assume_complete: bool, custom_plurals: &[&str]) -> Result<Self, Fatal> {
        let refusal = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", name(path));
        let mut snapshot = Self { assume_complete, ..Self::default() };
        let files = files::find(path).map_err(|error| refusal(&error))?;
        snapshot.load(files, custom_plurals).map_err(|why| refusal(&why))?;
        Ok(snapshot)
    }

    /// The errors of the files that don't parse and don't show which kinds they hold.
    pub fn unidentified_files(&self) -> impl Iterator<Item = &str> {
        self.broken_files.iter().filter(|file| file.plurals.is_empty()).map(|file| file.error.as_str())
    }

    /// Parses every file now, on all cores. It saves time for a caller that would read them all anyway.
    pub fn parse_all(&self) {
        let parts: Vec<_> = self.parts.values().flat_map(|by_namespace| by_namespace.values().flatten()).collect();
        parallel::map(&parts, |part| _ = part.read());
    }

    /// `None` is for every namespace.
    fn parts_of<'a>(
        &'a self,
        resource: &GroupResource,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'a Part> + use<'a> {
        let by_namespace = self.parts.get(resource);
        let all = by_namespace.filter(|_| namespace.is_none()).into_iter().flat_map(BTreeMap::values);
        let one = by_namespace.zip(namespace).and_then(|(by_namespace, name)| by_namespace.get(&Some(name.to_owned())));
        all.chain(one).flatten()
    }
}
