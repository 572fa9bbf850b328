//! What a snapshot proves. A missing file means "not collected", and seldom "none exist".

use std::sync::Arc;

use super::{Snapshot, file::File, kinds::GroupResource, object::Object, part::Part};

/// Why a snapshot can't list a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// The cluster did not serve it.
    NotServed,
    NotCollected,
    /// The message names the file.
    Unreadable(String),
}

impl Snapshot {
    /// Succeeds if an object of `resource` that is not in the snapshot did not exist. `namespace` is
    /// `None` for the whole cluster.
    pub(crate) fn covers(&self, resource: &GroupResource, namespace: Option<&str>) -> Result<(), Gap> {
        let has_files = self.parts.contains_key(resource);
        for broken in &self.broken_files {
            if broken.may_hold_any
                || broken.plurals.contains(&resource.plural)
                || (!has_files && !broken.is_named_for_its_kind)
            {
                return Err(Gap::Unreadable(broken.error.clone()));
            }
        }
        let parts = self.parts_of(resource, namespace).map(Part::read);
        let parts = parts.collect::<Result<Vec<_>, _>>().map_err(|error| Gap::Unreadable(error.to_owned()))?;
        self.bundle_listed(resource, namespace)?;
        if !has_files && resource.is_custom() && self.covers(&GroupResource::crds(), None).is_ok() {
            self.find(&GroupResource::crds(), None, &resource.to_string()).ok_or(Gap::NotServed)?;
        }
        let is_cluster_scoped = || match self.parts.get(resource) {
            Some(by_namespace) => by_namespace.contains_key(&None),
            None => self.definitions().get(resource).is_some_and(|served| !served.namespaced),
        };
        let is_covered = match namespace {
            _ if self.assume_complete => true,
            // People and collectors often capture only some objects of these two resources.
            _ if [GroupResource::namespaces(), GroupResource::crds()].contains(resource) => {
                parts.iter().any(|parsed| parsed.is_whole)
            }
            Some(namespace) => {
                !parts.is_empty() || (self.bundle_namespaces.contains(namespace) && self.is_defined(resource))
            }
            None if !has_files && !self.is_defined(resource) => false,
            None if is_cluster_scoped() => true,
            None => {
                self.covers(&GroupResource::namespaces(), None).is_ok()
                    && self.namespace_names().all(|namespace| self.covers(resource, Some(namespace)).is_ok())
            }
        };
        if is_covered { Ok(()) } else { Err(Gap::NotCollected) }
    }

    /// Whether the snapshot has any object of `resource`, or a list that shows that there was none.
    pub fn has(&self, resource: &GroupResource) -> bool {
        self.parts.contains_key(resource)
    }

    /// A support bundle lists every defined resource, and writes no file for one that has no objects.
    fn is_defined(&self, resource: &GroupResource) -> bool {
        let has_custom_resources = !self.bundle_namespaces.is_empty();
        has_custom_resources && self.definitions().contains_key(resource)
    }

    /// The keys of a support bundle's error file are `CRD`, `CRD/NAMESPACE`, or `crdList` for all.
    fn bundle_listed(&self, resource: &GroupResource, namespace: Option<&str>) -> Result<(), Gap> {
        let keys = [
            format!("\"{resource}\""),
            format!("\"{resource}/{}", namespace.unwrap_or_default()),
            "\"crdList\"".into(),
        ];
        let has_no_file = self.parts_of(resource, namespace).next().is_none();
        let records_failure = |(about, file): &&(Option<GroupResource>, File)| {
            let says = |is_about_it: &dyn Fn(&str) -> bool| file.text().is_none_or(|text| is_about_it(&text));
            match about {
                None => resource.is_custom() && says(&|text| keys.iter().any(|key| text.contains(key))),
                // Without the CRDs, the collector lists no custom resources either.
                Some(about) => {
                    let applies = about == resource || (*about == GroupResource::crds() && resource.is_custom());
                    applies
                        && (has_no_file || (about == resource && namespace.is_none()))
                        && says(&|text| text.contains('"'))
                }
            }
        };
        match self.bundle_errors.iter().find(records_failure) {
            Some((_, file)) => {
                Err(Gap::Unreadable(format!("the collector could not list {resource}; see {}", file.path)))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn not_collected(&self, resource: &GroupResource, namespaces: &[&str]) -> String {
        let place = match namespaces {
            _ if !self.parts.contains_key(resource) => String::new(),
            [] => " from the whole cluster".to_owned(),
            [only] => format!(" from namespace {only}"),
            [first, rest @ ..] => format!(" from namespace {first} and {} more", rest.len()),
        };
        let list = if place.is_empty() { "no" } else { "no list of" };
        format!("the snapshot has {list} {resource}{place} (pass --assume-complete if nothing was left out)")
    }

    pub(crate) fn namespace_names(&self) -> impl Iterator<Item = &str> {
        self.objects(&GroupResource::namespaces(), None).map(|namespace| namespace.name.as_str())
    }

    /// The objects in the files that parse. One object can be in several files.
    pub(crate) fn objects<'a>(
        &'a self,
        resource: &GroupResource,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        self.parts_of(resource, namespace).filter_map(|part| part.read().ok()).flat_map(|parsed| &parsed.objects)
    }
}
