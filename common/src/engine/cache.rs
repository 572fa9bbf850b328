//! The running watches: their status, and the projection of what they see.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::stream::{AbortHandle, AbortRegistration};

use super::version_tracker::VersionTracker;
use crate::{
    Cause, Error, FailedWatch, Name, ObjectRef, Resource, Source, Watch, WatchStatus,
    types::{Lifecycle, RawObject, Sequence},
    watch::Update,
    writer::WriteResponse,
};

pub(super) struct Cache<Event> {
    informers: BTreeMap<Source, Informer<Event>>,
    pub statuses: BTreeMap<Source, WatchStatus>,
    /// What the controller has yet to observe.
    pub deltas: Vec<Event>,
}

struct Informer<Event> {
    watch: Watch<Event>,
    resource: Arc<Resource>,
    last_namespace: Option<Arc<str>>,
    versions: VersionTracker,
    list_started: Sequence,
    stream: AbortHandle,
}

impl<Event> Informer<Event> {
    /// Projects `raw` if it is newer than what we have.
    fn take(&mut self, raw: &RawObject, is_new: impl FnOnce(&mut VersionTracker, &ObjectRef) -> bool) -> Option<Event> {
        let object = raw.metadata.object_beside(&self.resource, &mut self.last_namespace);
        is_new(&mut self.versions, &object).then(|| (self.watch.project)(object, Some(raw.json())))
    }

    fn gone(&self, objects: impl IntoIterator<Item = ObjectRef>) -> impl Iterator<Item = Event> {
        objects.into_iter().map(|object| (self.watch.project)(object, None))
    }

    fn clear(&mut self) -> impl Iterator<Item = Event> {
        self.versions.start_list();
        let all = self.versions.end_list();
        self.gone(all)
    }
}

impl<Event> Cache<Event> {
    pub fn new() -> Self {
        Self { informers: BTreeMap::new(), statuses: BTreeMap::new(), deltas: Vec::new() }
    }

    /// Stops the watches that are no longer wanted, and returns those to start.
    pub fn align(&mut self, wanted: Vec<Watch<Event>>) -> Vec<(Source, AbortRegistration)> {
        let sources: BTreeSet<_> = wanted.iter().map(|watch| &watch.source).collect();
        for (source, mut informer) in self.informers.extract_if(.., |source, _| !sources.contains(source)) {
            informer.stream.abort();
            self.statuses.remove(&source);
            self.deltas.extend(informer.clear());
        }
        let mut started = Vec::new();
        for watch in wanted {
            if let Some(informer) = self.informers.get_mut(&watch.source) {
                informer.watch.required = watch.required;
                continue;
            }
            let (stream, registration) = AbortHandle::new_pair();
            let source = watch.source.clone();
            let resource = Arc::new(source.resource.clone());
            let informer = Informer {
                watch,
                resource,
                last_namespace: None,
                versions: VersionTracker::default(),
                list_started: Sequence::next(),
                stream,
            };
            self.informers.insert(source.clone(), informer);
            self.statuses.insert(source.clone(), WatchStatus::Syncing);
            started.push((source, registration));
        }
        started
    }

    /// Returns the watch's status before and after, if the update changed it.
    pub fn update(&mut self, source: &Source, update: Update) -> Option<(WatchStatus, WatchStatus)> {
        let informer = self.informers.get_mut(source)?;
        let mut status = None;
        match update {
            Update::Applied(raw) => self.deltas.extend(informer.take(&raw, VersionTracker::event)),
            Update::Deleted(metadata) => {
                let object =
                    Some(metadata.object(&informer.resource)).filter(|object| informer.versions.deleted(object));
                self.deltas.extend(informer.gone(object));
            }
            Update::ListStarted => {
                informer.list_started = Sequence::next();
                informer.versions.start_list();
            }
            Update::Listed(raw) => {
                let sent_at = informer.list_started;
                self.deltas.extend(informer.take(&raw, |versions, object| versions.listed(object, sent_at)));
            }
            Update::ListDone => {
                let unlisted = informer.versions.end_list();
                self.deltas.extend(informer.gone(unlisted));
                status = Some(WatchStatus::Synced);
            }
            Update::Resumed => status = Some(WatchStatus::Synced),
            // A CRD's group has a dot. Any other group that is missing means the wrong server.
            Update::Broken(error)
                if error.cause == Cause::NotServed
                    && !source.resource.group.contains('.')
                    && informer.watch.required =>
            {
                let message = format!("{error}; is this a Kubernetes API server? Check --kubeconfig and --context");
                status = Some(WatchStatus::Failing(Error::new(error.cause, message)));
            }
            Update::Broken(error) if error.cause == Cause::NotServed => {
                self.deltas.extend(informer.clear());
                status = Some(WatchStatus::Absent);
            }
            Update::Broken(error) if error.cause == Cause::Expired => status = Some(WatchStatus::Syncing),
            Update::Broken(error) => status = Some(WatchStatus::Failing(error)),
        }
        let after = status?;
        let before = std::mem::replace(self.statuses.get_mut(source)?, after.clone());
        (before != after).then_some((before, after))
    }

    pub fn is_required(&self, source: &Source) -> bool {
        self.informers.get(source).is_some_and(|informer| informer.watch.required)
    }

    pub fn failure(&self, source: &Source) -> Option<FailedWatch> {
        let WatchStatus::Failing(error) = self.statuses.get(source)? else { return None };
        let Watch { required, consequence, .. } = self.informers.get(source)?.watch;
        Some(FailedWatch { source: source.clone(), error: error.clone(), required, consequence })
    }

    pub fn required(&self) -> impl Iterator<Item = (&Source, &WatchStatus)> {
        self.informers
            .values()
            .zip(&self.statuses)
            .filter(|(informer, _)| informer.watch.required)
            .map(|(_, status)| status)
    }

    pub fn required_failure(&self) -> Option<FailedWatch> {
        self.required().find_map(|(source, _)| self.failure(source))
    }

    /// Each watch that `wanted` touches, and the part of it to read.
    pub fn reads_for(&self, wanted: &Source) -> Vec<(Source, Source)> {
        wanted
            .overlapping(&self.statuses)
            .into_iter()
            .filter_map(|(watched, _)| Some((watched.clone(), watched.narrowed_to(wanted)?)))
            .collect()
    }

    pub fn read(&mut self, watched: &Source, raw: &RawObject, sent_at: Sequence) {
        if let Some(informer) = self.informers.get_mut(watched) {
            self.deltas.extend(informer.take(raw, |versions, object| versions.answer(object, sent_at)));
        }
    }

    /// Returns whether the read settles which objects are absent.
    pub fn end_read(&mut self, watched: &Source, scope: &Source, sent_at: Sequence, shown: &BTreeSet<Name>) -> bool {
        let Some(informer) = self.informers.get_mut(watched) else { return true };
        let absent = informer.versions.tombstone_unshown(scope, sent_at, shown);
        absent.map(|absent| self.deltas.extend(informer.gone(absent))).is_some()
    }

    /// Takes in the answer to our own write, so that the next plan does not repeat it.
    pub fn written(&mut self, WriteResponse { object, sent_at, answer }: &WriteResponse) {
        for (source, informer) in &mut self.informers {
            // Whether a new object matches a selector is for the server to say.
            let selected = !source.has_selector() || informer.versions.knows(object.key());
            if source.resource != *object.resource() || !source.includes(object.key()) || !selected {
                continue;
            }
            if let Some(raw) = answer.as_ref().filter(|raw| raw.metadata.lifecycle() != Lifecycle::Removed) {
                self.deltas.extend(informer.take(raw, |versions, object| versions.answer(object, *sent_at)));
            } else if informer.versions.tombstone(object) {
                self.deltas.extend(informer.gone([object.clone()]));
            }
        }
    }
}
