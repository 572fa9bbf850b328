//! How kinds and objects are named.

use std::{borrow::Cow, cmp::Ordering, fmt, sync::Arc};

/// A kind of object, and how to ask the API server for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    pub group: Cow<'static, str>,
    pub version: Cow<'static, str>,
    pub kind: Cow<'static, str>,
    pub plural: Cow<'static, str>,
    pub(crate) metadata_only: bool,
    pub(crate) page_size: u32,
    /// Whether a command has to name the version.
    pub(crate) needs_version: bool,
}

impl Resource {
    pub const fn new(group: &'static str, version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self {
            group: Cow::Borrowed(group),
            version: Cow::Borrowed(version),
            kind: Cow::Borrowed(kind),
            plural: Cow::Borrowed(plural),
            metadata_only: false,
            page_size: 5000,
            needs_version: false,
        }
    }

    /// A kind that is only known at run time.
    pub fn discovered(group: &str, version: &str, kind: &str, plural: &str) -> Self {
        Self {
            group: group.to_owned().into(),
            version: version.to_owned().into(),
            kind: kind.to_owned().into(),
            plural: plural.to_owned().into(),
            ..Self::new("", "", "", "")
        }
    }

    /// Asks for `metadata` alone, in reads and in the answers to writes.
    #[must_use]
    pub const fn metadata_only(mut self) -> Self {
        self.metadata_only = true;
        self
    }

    /// Undoes [`metadata_only`](Self::metadata_only).
    #[must_use]
    pub const fn whole(mut self) -> Self {
        self.metadata_only = false;
        self
    }

    /// The same objects at a version that kubectl might not choose by itself.
    #[must_use]
    pub fn at_version(self, version: &str) -> Self {
        Self {
            needs_version: self.needs_version || self.version != version,
            version: version.to_owned().into(),
            ..self
        }
    }

    /// Objects per page of a list, 5,000 by default. We parse a page as it arrives, but the API server
    /// builds it whole, so kinds with very large objects need smaller pages.
    #[must_use]
    pub const fn page_size(mut self, objects: u32) -> Self {
        self.page_size = objects;
        self
    }

    /// Whether both name the same objects, whatever their versions and however they are read.
    pub fn is(&self, other: &Self) -> bool {
        self.group == other.group && self.plural == other.plural
    }

    pub fn api_version(&self) -> String {
        match &*self.group {
            "" => self.version.to_string(),
            group => format!("{group}/{}", self.version),
        }
    }
}

/// As kubectl spells it: `jobs.batch`.
impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.group {
            "" => write!(f, "{}", self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

/// An object's place among those of its kind. Cheap to clone, and sorts by namespace first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl Name {
    pub fn namespaced(namespace: impl Into<Arc<str>>, name: impl Into<Arc<str>>) -> Self {
        Self { namespace: Some(namespace.into()), name: name.into() }
    }

    pub fn cluster(name: impl Into<Arc<str>>) -> Self {
        Self { namespace: None, name: name.into() }
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        // Every lookup compares names, and those of one namespace mostly share its string.
        match (&self.namespace, &other.namespace) {
            (Some(ours), Some(theirs)) if Arc::ptr_eq(ours, theirs) => Ordering::Equal,
            (ours, theirs) => ours.cmp(theirs),
        }
        .then_with(|| self.name.cmp(&other.name))
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}

/// One object, as it was when we saw it. Cheap to clone.
///
/// A write takes its preconditions from here, so a decision carries the version it was made on.
#[derive(Clone, Debug, PartialEq, Eq)]
// Unlike the standard one, this Arc has no weak count. With the allocator's rounding, that saves 16 bytes an object.
pub struct ObjectRef(triomphe::Arc<Identity>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Identity {
    resource: Arc<Resource>,
    name: Name,
    /// One allocation for both, because a controller holds this for every object.
    uid_and_version: Box<str>,
    uid_length: u32,
    terminating: bool,
}

impl ObjectRef {
    /// An object that the API server has shown us.
    pub fn stored(resource: impl Into<Arc<Resource>>, name: Name, uid: &str, version: &str) -> Self {
        let (uid_and_version, uid_length) = ([uid, version].concat().into(), uid.len().try_into().unwrap_or(u32::MAX));
        Self(Identity { resource: resource.into(), name, uid_and_version, uid_length, terminating: false }.into())
    }

    /// The same object, with a deletionTimestamp.
    #[must_use]
    pub fn terminating(mut self) -> Self {
        triomphe::Arc::make_mut(&mut self.0).terminating = true;
        self
    }

    /// An object that we know only by its name, such as one from a file. It can't be updated or deleted.
    pub fn named(resource: impl Into<Arc<Resource>>, name: Name) -> Self {
        Self::stored(resource, name, "", "")
    }

    pub fn resource(&self) -> &Resource {
        &self.0.resource
    }

    pub fn key(&self) -> &Name {
        &self.0.name
    }

    pub fn name(&self) -> &str {
        &self.0.name.name
    }

    pub fn namespace(&self) -> Option<&str> {
        self.0.name.namespace.as_deref()
    }

    /// Empty unless the object is stored.
    pub fn uid(&self) -> &str {
        self.uid_and_version().0
    }

    /// The resourceVersion. Empty unless the object is stored.
    pub fn version(&self) -> &str {
        self.uid_and_version().1
    }

    /// Whether its resourceVersion is known to come before that of `other`, as after an etcd restore.
    pub fn is_older_than(&self, other: &Self) -> bool {
        compare_versions(self.version(), other.version()) == Some(Ordering::Less)
    }

    fn uid_and_version(&self) -> (&str, &str) {
        self.0.uid_and_version.split_at_checked(self.0.uid_length as usize).unwrap_or_default()
    }

    /// Whether the object has a deletionTimestamp.
    pub fn is_terminating(&self) -> bool {
        self.0.terminating
    }

    /// Whether it comes from the API server, and is not only [`named`](Self::named).
    pub fn is_stored(&self) -> bool {
        !self.version().is_empty()
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.resource().kind, self.key())
    }
}

/// kube-apiserver's resourceVersions are integers that grow. An aggregated API's may be anything, and have no order.
pub(crate) fn compare_versions(version: &str, other: &str) -> Option<Ordering> {
    Some(version.parse::<u128>().ok()?.cmp(&other.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_by_namespace_whether_or_not_they_share_its_string() {
        let shared: Arc<str> = "b".into();
        let sorted = [
            Name::cluster("z"),
            Name::namespaced("a", "z"),
            Name::namespaced(shared.clone(), "a"),
            Name::namespaced("b", "b"),
            Name::namespaced(shared, "c"),
        ];
        for (place, name) in sorted.iter().enumerate() {
            assert!(sorted.iter().enumerate().all(|(at, other)| name.cmp(other) == place.cmp(&at)), "{name}");
        }
    }

    #[test]
    fn only_versions_that_are_numbers_have_an_order() {
        let at = |version| {
            ObjectRef::stored(Resource::new("", "v1", "Namespace", "namespaces"), Name::cluster("shop"), "u", version)
        };
        let cases = [("9", "10", true), ("10", "9", false), ("9", "9", false), ("a", "b", false), ("", "1", false)];
        for (version, other, is_older) in cases {
            assert_eq!(at(version).is_older_than(&at(other)), is_older, "{version} and {other}");
        }
    }
}
