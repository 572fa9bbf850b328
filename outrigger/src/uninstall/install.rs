//! What one install of an operator consists of.
//!
//! It is saved beside the backups before the first step, because a later run can't work it out once the operator has
//! gone.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use outrigger_common::{Error, Fatal, Name, ObjectRef, Resource, Source};
use serde::{Deserialize, Serialize};

use crate::{
    backup,
    reader::{Listing, Object, Reader},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    pub target: Entry,
    pub installer: Installer,
    /// What the installer is asked to delete, in order.
    pub parts: Vec<Entry>,
    pub workloads: BTreeSet<Entry>,
    /// The webhook configurations and APIServices that call only the install's Services.
    pub callers: BTreeSet<Entry>,
    pub pods: BTreeSet<Pods>,
    /// By the name of the CRD.
    pub crds: BTreeMap<String, Crd>,
    pub finalizers: BTreeSet<Finalizer>,
    /// The UIDs of everything that a preview has shown as deleted.
    pub deleted: Vec<(Type, BTreeSet<String>)>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Installer {
    Olm,
    Helm { namespace: String, release: String },
    Manifests,
}

/// A resource, at a version that can be read without the operator.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Type {
    group: String,
    version: String,
    kind: String,
    plural: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    resource: Type,
    namespace: Option<String>,
    name: String,
    pub uid: String,
}

/// The pods of one workload.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pods {
    pub namespace: String,
    pub prefix: String,
    pub labels: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Crd {
    pub entry: Entry,
    pub instances: Type,
}

/// One of the operator's finalizers on one resource.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finalizer {
    pub resource: Type,
    pub name: String,
    /// The objects on which it is known to be the operator's.
    pub uids: BTreeSet<String>,
}

impl From<&Resource> for Type {
    fn from(Resource { group, version, kind, plural, .. }: &Resource) -> Self {
        Self {
            group: group.to_string(),
            version: version.to_string(),
            kind: kind.to_string(),
            plural: plural.to_string(),
        }
    }
}

impl Type {
    pub fn resource(&self) -> Resource {
        Resource::discovered(&self.group, &self.version, &self.kind, &self.plural).metadata_only()
    }

    pub async fn list(&self, reader: &Reader) -> Result<Vec<Rc<Object>>, Error> {
        complete(&*reader.list(Source::all(self.resource())).await)
    }
}

pub fn complete(listing: &Listing) -> Result<Vec<Rc<Object>>, Error> {
    listing.error.clone().map_or_else(|| Ok(listing.objects.clone()), Err)
}

impl From<&ObjectRef> for Entry {
    fn from(object: &ObjectRef) -> Self {
        let (namespace, name) = (object.namespace().map(str::to_owned), object.name().to_owned());
        Self { resource: object.resource().into(), namespace, name, uid: object.uid().to_owned() }
    }
}

impl Entry {
    pub fn id(&self) -> ObjectRef {
        let name = Name { namespace: self.namespace.as_deref().map(Into::into), name: self.name.as_str().into() };
        ObjectRef::named(self.resource.resource(), name)
    }
}

/// Those that still exist. Another object with the same name does not count.
pub async fn live<'a>(reader: &Reader, entries: impl IntoIterator<Item = &'a Entry>) -> Result<Vec<Rc<Object>>, Error> {
    let mut found = Vec::new();
    for entry in entries {
        let named = complete(&*reader.list(Source::object(&entry.id())).await)?;
        found.extend(named.into_iter().filter(|object| object.id.uid() == entry.uid));
    }
    Ok(found)
}

impl Installer {
    pub fn release(&self) -> Option<Name> {
        let Self::Helm { namespace, release } = self else { return None };
        Some(Name::namespaced(&**namespace, &**release))
    }
}

/// Completes `The operator was installed`.
impl fmt::Display for Installer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Olm => f.write_str("by OLM"),
            Self::Helm { namespace, release } => write!(f, "as the Helm release {release} in namespace {namespace}"),
            Self::Manifests => f.write_str("from plain manifests"),
        }
    }
}

impl Install {
    pub fn add_deleted<'a>(&mut self, objects: impl IntoIterator<Item = &'a ObjectRef>) {
        let mut deleted: BTreeMap<_, _> = std::mem::take(&mut self.deleted).into_iter().collect();
        for object in objects.into_iter().filter(|object| !self.crds.contains_key(&object.resource().to_string())) {
            deleted.entry(object.resource().into()).or_default().insert(object.uid().to_owned());
        }
        self.deleted = deleted.into_iter().collect();
    }

    /// An earlier run may have deleted some of the evidence.
    pub fn add_earlier(&mut self, earlier: Self) {
        self.target = earlier.target;
        self.workloads.extend(earlier.workloads);
        self.callers.extend(earlier.callers);
        self.pods.extend(earlier.pods);
        self.deleted = earlier.deleted;
        for (name, crd) in earlier.crds {
            self.crds.entry(name).or_insert(crd);
        }
        self.add_finalizers(earlier.finalizers);
    }

    pub fn add_finalizers(&mut self, more: impl IntoIterator<Item = Finalizer>) {
        let mut merged = BTreeMap::<_, BTreeSet<_>>::new();
        for Finalizer { resource, name, uids } in std::mem::take(&mut self.finalizers).into_iter().chain(more) {
            merged.entry((resource, name)).or_default().extend(uids);
        }
        self.finalizers =
            merged.into_iter().map(|((resource, name), uids)| Finalizer { resource, name, uids }).collect();
    }

    /// `cluster` is a UID that tells this cluster from others. The name keeps `kubectl create -f FOLDER` from reading it.
    pub fn path(folder: &Path, cluster: &str, target: &ObjectRef) -> PathBuf {
        let parts = [cluster, &target.resource().plural, target.namespace().unwrap_or_default(), target.name()];
        folder.join(backup::file_name(&parts) + ".uninstall")
    }

    pub fn load(path: &Path) -> Result<Option<Self>, Fatal> {
        let parsed = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        Ok(Some(
            parsed.map_err(|error| format!("cannot read the record of an earlier run, {}: {error}", path.display()))?,
        ))
    }

    pub fn save(&self, path: &Path) -> Result<(), Fatal> {
        let written = backup::write(path, &serde_json::to_string_pretty(self)?);
        Ok(written.map_err(|error| format!("cannot write {}: {error}", path.display()))?)
    }
}
