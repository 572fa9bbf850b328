//! The arguments that several commands share: one object, and a snapshot.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::{Fatal, Name, ObjectRef, discovery::Discovery, namespace_name, text::quoted};
use outrigger_snapshot::{self, Snapshot, TakenAt};

use crate::{checks, contexts::ConnectionFlags, fleet};

#[derive(clap::Args)]
pub struct ObjectFlags {
    /// The object, as in kubectl: namespace/shop, or pvc data
    #[arg(value_name = "TYPE[/NAME]")]
    resource: String,
    /// Its name, unless the first argument has it
    name: Option<String>,
    /// The object's namespace [default: the context's]
    #[arg(short, long, value_parser = namespace_name)]
    namespace: Option<Arc<str>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Snapshots")]
pub struct SnapshotFlags {
    /// Read a must-gather, a support bundle or kubectl's output instead of a cluster. - is standard input
    #[arg(long, value_name = "PATH")]
    pub from: Option<PathBuf>,
    /// Assume that an object which is not in the snapshot did not exist
    #[arg(long, requires = "from")]
    pub assume_complete: bool,
    /// When the snapshot was taken, such as 2026-03-01T12:00:00Z [default: the time recorded in the snapshot]
    #[arg(long, requires = "from", value_parser = time, value_name = "TIME")]
    as_of: Option<Timestamp>,
}

pub struct OpenSnapshot {
    pub name: String,
    pub snapshot: Arc<Snapshot>,
    pub taken_at: TakenAt,
    /// Says where `taken_at` comes from.
    pub note: String,
}

impl ObjectFlags {
    /// The type and the name.
    pub fn parts(&self) -> Result<(&str, &str), Fatal> {
        let (resource, name) = match (self.resource.split_once('/'), &self.name) {
            (Some(parts), None) => parts,
            (None, Some(name)) => (self.resource.as_str(), name.as_str()),
            _ => return Err("name one object, as TYPE/NAME or TYPE NAME".into()),
        };
        Ok((resource, object_name(name)?))
    }

    pub fn resolve(&self, discovery: &Discovery, default_namespace: &str) -> Result<ObjectRef, Fatal> {
        resolve(discovery, self.parts()?, self.namespace.as_deref().unwrap_or(default_namespace))
    }
}

/// The type and the name of each object in `TYPE/NAME...` or `TYPE NAME...`.
pub fn typed_objects(words: &[String]) -> Result<Vec<(&str, &str)>, Fatal> {
    let pairs = match words.split_first() {
        Some((resource, names @ [_, ..])) if !resource.contains('/') => {
            Some(names.iter().map(|name| (&**resource, &**name)).collect())
        }
        _ => words.iter().map(|word| word.split_once('/')).collect::<Option<Vec<_>>>(),
    };
    let pairs = pairs.ok_or("name the objects as TYPE/NAME... or as TYPE NAME...")?;
    pairs.into_iter().map(|(resource, name)| Ok((resource, object_name(name)?))).collect()
}

/// The name becomes a part of a URL.
fn object_name(name: &str) -> Result<&str, Fatal> {
    if ["", ".", ".."].contains(&name)
        || name.contains(|letter: char| "/%?#".contains(letter) || letter.is_whitespace())
    {
        return Err(format!("{} is not the name of an object", quoted(name)).into());
    }
    Ok(name)
}

pub fn resolve(discovery: &Discovery, (resource, name): (&str, &str), namespace: &str) -> Result<ObjectRef, Fatal> {
    let (served, resource) = super::resource_type::resolve(discovery, resource)?;
    Ok(ObjectRef::named(resource, Name { namespace: served.namespaced.then(|| namespace.into()), name: name.into() }))
}

impl SnapshotFlags {
    pub fn open(&self, path: &Path, connection: &ConnectionFlags) -> Result<OpenSnapshot, Fatal> {
        let snapshot = open_snapshot(path, self.assume_complete, connection)?;
        let (taken_at, origin) =
            self.as_of.map_or_else(|| snapshot.taken_at(), |time| (TakenAt::Known(time), "--as-of"));
        let note = format!("The snapshot is checked as of {:.0}, from {origin}.", taken_at.earliest());
        Ok(OpenSnapshot { name: outrigger_snapshot::name(path), snapshot, taken_at, note })
    }
}

pub fn open_snapshot(path: &Path, assume_complete: bool, connection: &ConnectionFlags) -> Result<Arc<Snapshot>, Fatal> {
    if connection.selects_a_cluster() {
        return Err("--from reads a snapshot instead of a cluster, so it can't be combined with --context, --cluster, --server and --as".into());
    }
    fleet::show_status("Reading the snapshot...");
    let snapshot = Snapshot::open(path, assume_complete, &checks::plurals());
    fleet::show_status("");
    snapshot.map(Arc::new)
}

fn time(typed: &str) -> Result<Timestamp, &'static str> {
    typed.trim().parse().map_err(|_| "write a time with its zone, such as 2026-03-01T12:00:00Z")
}
