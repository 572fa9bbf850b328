//! One guard: what it says, and what we remember about it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use outrigger_common::{Error, ObjectRef};

use super::{
    counts::{Counts, ObjectState},
    inquiries::Inquiries,
    key::ObjectKey,
    operator::{OperatorState, Stage},
    removals::Removals,
};
use crate::{
    api::{FieldError, GroupResource, Guarded, Installed, Phase, PutBack, Release, Spec, Status, Workload},
    objects::Finalizers,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Cluster,
    /// From `-f`. It has no status, and adds no hold, because no controller would be there to remove it.
    File,
    /// In the cluster while we work from files. It protects its objects, and does nothing.
    Bystander,
}

#[derive(Debug)]
pub struct Guard {
    pub object: ObjectRef,
    pub origin: Origin,
    pub generation: i64,
    pub spec: Spec,
    /// The grace period, if the guard is valid.
    pub grace: Result<Duration, FieldError>,
    pub status: Status,
    /// For a guard from a file, the operators of the installed guard with the same name.
    pub namesake_operators: Vec<Workload>,

    pub operator: OperatorState,
    pub inquiries: Inquiries,
    pub counts: Counts,
    pub phase: Option<Phase>,
    pub put_back: Option<PutBack>,
    /// Objects that we have seen without a listed finalizer in the first moments after the pods went.
    pub seen_bare: BTreeSet<ObjectKey>,
    /// Objects stripped during a hold. The pods that still run may put the finalizer back.
    pub stripped_once: BTreeSet<ObjectKey>,
    pub removals: Removals,
    /// For a guard from a file, the namespaces in which an object has carried a listed finalizer.
    pub matched_in: BTreeSet<Option<Arc<str>>>,
    pub hold_failures: BTreeMap<Workload, Error>,
}

impl Guard {
    pub fn new(object: ObjectRef, origin: Origin, spec: Spec) -> Self {
        Self {
            grace: spec.validate(object.name()),
            object,
            origin,
            generation: 0,
            spec,
            status: Status::default(),
            namesake_operators: Vec::new(),
            operator: OperatorState::default(),
            inquiries: Inquiries::default(),
            counts: Counts::default(),
            phase: None,
            put_back: None,
            seen_bare: BTreeSet::new(),
            stripped_once: BTreeSet::new(),
            removals: Removals::default(),
            matched_in: BTreeSet::new(),
            hold_failures: BTreeMap::new(),
        }
    }

    /// Takes in a new version of the guard. Returns whether its objects need another look.
    pub fn update(&mut self, object: ObjectRef, Installed { metadata, spec, status, typo }: Installed) -> bool {
        let grace = typo.map_or_else(|| spec.validate(object.name()), Err);
        let edited = metadata.generation != self.generation || spec != self.spec || grace != self.grace;
        if edited {
            if self.operators() != spec.operators.iter().collect() {
                (self.operator.seen, self.operator.was_held) = (BTreeSet::new(), false);
            }
            (self.operator.stage, self.operator.long_gone) = (Stage::Unknown, false);
            self.operator.crd_waits.clear();
            self.inquiries.forget();
            (self.counts, self.put_back, self.seen_bare) = Default::default();
        }
        let recorded = status.put_back_at(metadata.generation);
        let stopped = self.put_back.is_none() && recorded.is_some();
        self.put_back = self.put_back.take().or(recorded);
        self.grace = grace;
        (self.object, self.generation, self.spec, self.status) = (object, metadata.generation, spec, status);
        edited || stopped
    }

    /// Takes over what an installed guard of the same name knows of the operator being alive.
    pub fn inherit_from(&mut self, namesake: Option<Installed>) {
        let own = self.put_back.take().filter(|put_back| put_back.generation == self.generation);
        self.put_back = own.or(namesake.as_ref().and_then(|it| it.status.put_back_at(it.metadata.generation)));
        let operators = namesake.map(|it| it.spec.operators).unwrap_or_default();
        if std::mem::replace(&mut self.namesake_operators, operators) != self.namesake_operators {
            self.inquiries.forget();
        }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.object.key().name
    }

    /// In no particular order, so that sorting the list does not disarm the guard.
    pub fn operators(&self) -> BTreeSet<&Workload> {
        self.spec.operators.iter().collect()
    }

    /// The workloads that have to be gone. A mistake in a file must not strip objects that the installed guard of the
    /// same name still protects.
    pub fn awaited(&self) -> impl Iterator<Item = &Workload> {
        self.spec.operators.iter().chain(&self.namesake_operators)
    }

    pub fn resources(&self) -> BTreeSet<GroupResource> {
        self.spec.resources.iter().map(Guarded::group_resource).collect()
    }

    pub fn covers(&self, key: &ObjectKey) -> bool {
        self.entries(key).next().is_some()
    }

    pub fn lists(&self, key: &ObjectKey, finalizer: &str) -> bool {
        self.entries(key).flat_map(|guarded| &guarded.finalizers).any(|pattern| pattern.matches(finalizer))
    }

    pub fn lists_any(&self, key: &ObjectKey, finalizers: &Finalizers) -> bool {
        finalizers.iter().any(|finalizer| self.lists(key, finalizer))
    }

    fn entries(&self, key: &ObjectKey) -> impl Iterator<Item = &Guarded> {
        self.spec.resources.iter().filter(|guarded| guarded.covers(&key.resource, key.name.namespace.as_deref()))
    }

    /// Follows an object from one version to the next. Returns whether it gained a listed finalizer
    /// after the operator's pods had gone.
    pub fn notice_gain(&mut self, key: &ObjectKey, now: Option<&Finalizers>, gained: &[&str]) -> bool {
        let is_bare = now.is_some_and(|now| !self.lists_any(key, now));
        // The watch event for the last pod's write may arrive after the one for the pod's deletion.
        let is_after_the_pods = self.seen_bare.remove(key) || self.operator.long_gone;
        if is_bare && !self.operator.long_gone && matches!(self.operator.stage, Stage::Gone(_)) {
            self.seen_bare.insert(key.clone());
        }
        is_after_the_pods && gained.iter().any(|finalizer| self.lists(key, finalizer))
    }

    /// Whether the guard's report needs the related. Until its operator goes, they are not watched.
    pub fn needs_related(&self) -> bool {
        let is_releasing = matches!(self.operator.stage, Stage::Held(_) | Stage::Leaving | Stage::Gone(_))
            || !self.operator.crd_waits.is_empty();
        is_releasing
            && match self.origin {
                Origin::Cluster => self.counts.objects() > 0,
                Origin::File => true,
                Origin::Bystander => false,
            }
    }

    /// Whether all its operators are deleted, so that it matters who else could be one.
    pub fn needs_answer(&self) -> bool {
        let is_deleted =
            matches!(self.operator.stage, Stage::Held(_) | Stage::Leaving | Stage::Gone(_) | Stage::Ambiguous);
        is_deleted && self.origin != Origin::Bystander
    }

    /// Its objects in one namespace that carry a listed finalizer.
    pub fn objects_in<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = (&'a ObjectKey, ObjectState)> {
        self.resources().into_iter().flat_map(move |resource| self.counts.of(resource, Some(namespace)))
    }

    /// A guard from a file respects the hold of the installed guard with the same name, which a rescue has to remove.
    pub fn may_hold(&self) -> bool {
        self.spec.hold || self.origin == Origin::File
    }

    /// `assumeInstalled` alone is not enough to strip what nobody has deleted.
    pub fn releases_all(&self) -> bool {
        self.spec.release == Release::All && self.has_seen_all()
    }

    /// Whether the guard strips such an object once its operator is gone.
    pub fn wants(&self, object: ObjectState) -> bool {
        object.terminating || self.releases_all()
    }

    pub fn has_matched_in(&self, namespace: &str) -> bool {
        self.matched_in.contains(&Some(namespace.into()))
    }

    pub fn has_seen_all(&self) -> bool {
        self.spec.operators.iter().all(|operator| self.operator.seen.contains(operator))
    }
}
