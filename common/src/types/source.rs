//! Which objects a watch or a live read covers.

use std::{collections::BTreeMap, fmt, sync::Arc};

use crate::{Name, ObjectRef, Resource};

const API_GROUPS: Resource = Resource::new("", "v1", "APIGroup", "apigroups");
/// To look at each of so few watches costs less than a search.
const FEW_WATCHES: usize = 16;

/// Some objects of one kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub(crate) resource: Resource,
    pub(crate) namespace: Option<Arc<str>>,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) labels: Option<Arc<str>>,
    pub(crate) fields: Option<Arc<str>>,
    /// Whether `name` may match several objects, so that they have to be listed.
    pub(crate) in_any_namespace: bool,
}

impl Source {
    pub fn all(resource: Resource) -> Self {
        Self { resource, namespace: None, name: None, labels: None, fields: None, in_any_namespace: false }
    }

    pub fn in_namespace(resource: Resource, namespace: impl Into<Arc<str>>) -> Self {
        Self { namespace: Some(namespace.into()), ..Self::all(resource) }
    }

    /// `None` is for the whole cluster.
    pub fn within(resource: Resource, namespace: Option<&str>) -> Self {
        Self { namespace: namespace.map(Into::into), ..Self::all(resource) }
    }

    /// One object. Where we may `get` it but not `watch` it, a watch of it polls.
    pub fn one(resource: Resource, name: Name) -> Self {
        Self { namespace: name.namespace, name: Some(name.name), ..Self::all(resource) }
    }

    /// The objects that have this name, in whichever namespace.
    pub fn named(resource: Resource, name: impl Into<Arc<str>>) -> Self {
        Self { name: Some(name.into()), in_any_namespace: true, ..Self::all(resource) }
    }

    pub fn object(object: &ObjectRef) -> Self {
        Self::one(object.resource().clone(), object.key().clone())
    }

    /// The resources that an API group serves, polled. It shows one object, named as the group is:
    /// `{"resources": [{"name": "ingresses", "kind": "Ingress", "version": "v1", "namespaced": true}]}`,
    /// with each resource at its most stable version. A group that is not served has no object.
    pub fn discovery(group: &str) -> Self {
        Self::one(API_GROUPS, Name::cluster(group))
    }

    pub fn resource(&self) -> &Resource {
        &self.resource
    }

    /// `None` for every namespace, and for a cluster-scoped kind.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    pub(crate) fn is_discovery(&self) -> bool {
        self.resource == API_GROUPS
    }

    /// Has the server filter a watch. Live reads use the selector of the watch that they refresh.
    #[must_use]
    pub fn labelled(mut self, selector: impl Into<Arc<str>>) -> Self {
        self.labels = Some(selector.into());
        self
    }

    /// Has the server filter by a field selector, such as `status.phase=Failed`. Two watches of one kind
    /// may have different ones, if no object can match both.
    #[must_use]
    pub fn with_fields(mut self, selector: impl Into<Arc<str>>) -> Self {
        self.fields = Some(selector.into());
        self
    }

    /// Whether only the server can say if an object belongs to it.
    pub(crate) fn has_selector(&self) -> bool {
        self.labels.is_some() || self.fields.is_some()
    }

    pub(crate) fn includes(&self, name: &Name) -> bool {
        (self.namespace.is_none() || self.namespace == name.namespace)
            && self.name.as_ref().is_none_or(|only| *only == name.name)
    }

    /// The watches that cover some of this.
    pub(crate) fn overlapping<'a, T>(&self, watches: &'a BTreeMap<Self, T>) -> Vec<(&'a Self, &'a T)> {
        let overlaps = |(watched, _): &(&Self, &T)| watched.overlaps(self);
        if watches.len() <= FEW_WATCHES {
            return watches.iter().filter(overlaps).collect();
        }
        self.candidates_in(watches).filter(overlaps).collect()
    }

    /// The watches that may cover some of this, found without going through those of every other namespace.
    fn candidates_in<'a, T>(&self, watches: &'a BTreeMap<Self, T>) -> impl Iterator<Item = (&'a Self, &'a T)> {
        let namespaces = [None].into_iter().chain(self.namespace.is_some().then_some(self.namespace.clone()));
        let starts = namespaces.flat_map(move |namespace| {
            let names = [None].into_iter().chain(self.name.is_some().then_some(self.name.clone()));
            names.map(move |name| Self { namespace: namespace.clone(), name, ..Self::all(self.resource.clone()) })
        });
        let named = starts.flat_map(move |start| {
            watches.range(&start..).take_while(move |(watched, _)| {
                (&watched.resource, &watched.namespace) == (&start.resource, &start.namespace)
                    && (self.name.is_none() || watched.name == start.name)
            })
        });
        let in_any_namespace =
            self.namespace.is_none().then(|| watches.range(Self::in_namespace(self.resource.clone(), "")..));
        named.chain(in_any_namespace.into_iter().flatten().take_while(|(watched, _)| watched.resource == self.resource))
    }

    fn overlaps(&self, other: &Self) -> bool {
        let clash =
            |ours: &Option<Arc<str>>, theirs: &Option<Arc<str>>| ours.is_some() && theirs.is_some() && ours != theirs;
        self.resource == other.resource
            && !clash(&self.namespace, &other.namespace)
            && !clash(&self.name, &other.name)
            && !clash(&self.fields, &other.fields)
    }

    /// The part of this watch that `wanted` asks about, if any.
    pub(crate) fn narrowed_to(&self, wanted: &Self) -> Option<Self> {
        self.overlaps(wanted).then(|| Self {
            resource: self.resource.clone(),
            namespace: self.namespace.clone().or_else(|| wanted.namespace.clone()),
            name: self.name.clone().or_else(|| wanted.name.clone()),
            labels: self.labels.clone(),
            fields: self.fields.clone(),
            in_any_namespace: self.in_any_namespace || wanted.in_any_namespace,
        })
    }

    pub(crate) fn field_selector(&self) -> Option<String> {
        let escape = |name: &str| name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        let name = self.name.as_deref().map(|name| format!("metadata.name={}", escape(name)));
        name.into_iter().chain(self.fields.as_deref().map(str::to_owned)).reduce(|name, fields| name + "," + &fields)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.resource)?;
        if let Some(name) = &self.name {
            write!(f, " {name:?}")?;
        }
        if let Some(namespace) = &self.namespace {
            write!(f, " in namespace {namespace:?}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_every_watch_that_overlaps_a_source() {
        let mut watches = BTreeMap::new();
        for plural in ["jobs", "pods"] {
            for namespace in [None, Some("a"), Some("b")] {
                for name in [None, Some("x".into()), Some("y".into())] {
                    let source = Source { name, ..Source::within(Resource::new("", "v1", "", plural), namespace) };
                    watches.extend([(source.clone().labelled("app"), "selected"), (source, "all")]);
                }
            }
        }
        assert!(watches.len() > FEW_WATCHES);
        for wanted in watches.keys() {
            let overlapping: Vec<_> = watches.iter().filter(|(watched, _)| watched.overlaps(wanted)).collect();
            assert_eq!(wanted.overlapping(&watches), overlapping, "{wanted}");
        }
    }

    #[test]
    fn a_live_read_keeps_the_field_selector_of_its_watch() {
        let pods = || Source::all(Resource::new("", "v1", "Pod", "pods"));
        let failed = pods().with_fields("status.phase=Failed");
        let one = Source::one(pods().resource, Name::namespaced("shop", "web"));
        let read = failed.narrowed_to(&one).unwrap();
        assert_eq!(read.field_selector().unwrap(), "metadata.name=web,status.phase=Failed");
        assert_eq!(failed.narrowed_to(&pods().with_fields("status.phase=Running")), None);
    }
}
