//! Narrows a check to the namespaces that a snapshot covers.

use std::{collections::BTreeSet, sync::Arc};

use super::{Snapshot, coverage::Gap, kinds::GroupResource, layout::Form, part::Part};

/// The namespaces in which a check can run.
pub struct Scope {
    /// `None` if it can run on the whole cluster.
    pub namespaces: Option<Vec<Arc<str>>>,
    /// Why it can't run in other namespaces that the snapshot or the user names.
    pub gaps: Vec<String>,
}

impl Snapshot {
    /// Where a check that needs all of `resources` can run, among the namespaces in `wanted` or among all.
    /// The check is about the first resource.
    pub fn scope(&self, resources: &[GroupResource], wanted: &[Arc<str>]) -> Scope {
        let gap_in = |namespace: Option<&str>| {
            resources.iter().find_map(|resource| match (self.covers_for_check(resource, namespace), resource) {
                (Ok(()) | Err(Gap::NotServed), _) => None,
                (Err(gap), resource) => Some((resource, gap)),
            })
        };
        let whole_cluster = gap_in(None);
        let has_every_namespace = || self.covers(&GroupResource::namespaces(), None).is_ok();
        if resources.is_empty() || (wanted.is_empty() && whole_cluster.is_none() && has_every_namespace()) {
            return Scope { namespaces: None, gaps: Vec::new() };
        }
        let candidates =
            if wanted.is_empty() { self.candidates(resources) } else { wanted.iter().map(|name| &**name).collect() };
        let (mut covered, mut gaps, mut missed) = (Vec::new(), BTreeSet::new(), Vec::new());
        for namespace in candidates {
            match gap_in(Some(namespace)) {
                None => covered.push(namespace.into()),
                Some((_, Gap::Unreadable(error))) => {
                    gaps.insert(error);
                }
                Some((resource, _)) => missed.push((resource, namespace)),
            }
        }
        for resource in resources {
            let namespaces: Vec<_> = missed.iter().filter(|(of, _)| *of == resource).map(|(_, name)| *name).collect();
            gaps.extend((!namespaces.is_empty()).then(|| self.not_collected(resource, &namespaces)));
        }
        match whole_cluster {
            Some((_, Gap::Unreadable(error))) if wanted.is_empty() => {
                gaps.insert(error);
            }
            Some((resource, _)) if covered.is_empty() && gaps.is_empty() => {
                gaps.insert(self.not_collected(resource, &[]));
            }
            None if covered.is_empty() && gaps.is_empty() => return Scope { namespaces: None, gaps: Vec::new() },
            _ => {}
        }
        Scope { namespaces: Some(covered), gaps: gaps.into_iter().collect() }
    }

    /// In one namespace, a check needs only that Namespace.
    pub(crate) fn covers_for_check(&self, resource: &GroupResource, namespace: Option<&str>) -> Result<(), Gap> {
        match namespace {
            Some(name) if *resource == GroupResource::namespaces() && self.find(resource, None, name).is_some() => {
                Ok(())
            }
            _ if *resource == GroupResource::namespaces() => self.covers(resource, None),
            _ => self.covers(resource, namespace),
        }
    }

    /// The namespaces that may have objects of the first resource.
    fn candidates(&self, resources: &[GroupResource]) -> BTreeSet<&str> {
        let Some(first) = resources.first() else { return BTreeSet::new() };
        let with_files = self.parts.get(first).into_iter().flat_map(|by_namespace| by_namespace.keys().flatten());
        let mut candidates: BTreeSet<_> = with_files.map(String::as_str).collect();
        // must-gather collects such a resource from all namespaces, and leaves no trace where it finds none.
        let is_in_single_files =
            !candidates.is_empty() && self.parts_of(first, None).all(|part| part.form == Form::Single);
        if !is_in_single_files {
            candidates.extend(self.namespace_names().chain(self.bundle_namespaces.iter().map(String::as_str)));
            // must-gather takes only some kinds, and not the Namespace, from most namespaces.
            let collected = self
                .parts
                .values()
                .flatten()
                .filter(|(_, parts)| parts.iter().any(|part| part.form != Form::Selection));
            candidates.extend(collected.filter_map(|(namespace, _)| namespace.as_deref()));
        }
        candidates
    }

    /// Why a check of `resources` may have missed something, although the snapshot has files for them.
    pub fn doubts<'a>(&'a self, resources: &'a [GroupResource]) -> impl Iterator<Item = String> + 'a {
        resources.iter().flat_map(|resource| {
            let is_named = |part: &Part| part.form == Form::Selection && part.read().is_ok_and(|it| !it.is_from_list);
            let mut by_namespace = self.parts.get(resource).into_iter().flat_map(|parts| parts.values());
            let has_no_list = !self.assume_complete
                && *resource != GroupResource::namespaces()
                && by_namespace.any(|parts| parts.iter().all(is_named));
            let is_redacted = self.objects(resource, None).any(|object| object.is_redacted);
            let doubts = [
                has_no_list.then(|| {
                    format!("the snapshot has single {resource}, and no list (pass --assume-complete if it has all)")
                }),
                is_redacted.then(|| format!("some {resource} have redacted values, which can hide a finding")),
            ];
            doubts.into_iter().flatten()
        })
    }

    /// Those of `resources` that come from files that don't say whether they hold every object.
    pub fn assumed_whole<'a>(&self, resources: &'a [GroupResource]) -> Vec<&'a GroupResource> {
        let is_assumed = |parts: &Vec<Part>| parts.iter().all(|part| part.form != Form::List);
        let assumed = resources.iter().filter(|resource| {
            let by_namespace = self.parts.get(resource).filter(|_| **resource != GroupResource::namespaces());
            !self.assume_complete && by_namespace.is_some_and(|by_namespace| by_namespace.values().any(is_assumed))
        });
        assumed.collect()
    }
}
