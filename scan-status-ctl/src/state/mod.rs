//! What we have seen of the cluster, and which plans each change may alter.

mod history;
mod results;

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{Change, Name, ObjectRef, Readable, Store, Stored};
use serde::de::IgnoredAny;

pub use self::{
    history::{History, LastRun, MOST_DELETES, Step},
    results::{ResultCounts, Results},
};
use crate::objects::{
    Binding, Check, Claim, Content, Deployment, Node, NodeTarget, Pod, Profile, RawResult, Scan, ScanResult,
    ScanSetting, Suite, Workload,
};

#[derive(Default)]
pub struct State {
    pub scans: Store<Scan>,
    pub suites: Store<Suite>,
    pub results: Results,
    pub nodes: Store<Node>,
    pub pods: Store<Pod>,
    pub raw_results: Store<RawResult>,
    pub claims: Store<Claim>,
    pub deployments: Store<Deployment>,
    pub bindings: Store<Binding>,
    pub scan_settings: Store<ScanSetting>,
    pub bundles: Store<Content>,
    pub profiles: Store<Profile>,
    pub tailored_profiles: Store<Content>,
    /// The scans of every namespace, whatever `--namespace` says. Empty unless we delete pods.
    pub scan_names: Store<()>,
    pub histories: BTreeMap<Name, History>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Scan(Name),
    Suite(Name),
    /// Every binding, ProfileBundle and TailoredProfile. There are few, and none is ever written.
    Setup,
    /// The scanner pods of nodes that are gone, which can outlive their scans.
    Orphans,
    /// Objects of the other kinds that do not parse, and so belong to no scan that we can name.
    Unreadable,
}

pub enum Event {
    Scan(Change<Scan>),
    Suite(Change<Suite>),
    Result(Change<Check>),
    Node(Change<Node>),
    Pod(Change<Pod>),
    RawResult(Change<RawResult>),
    Claim(Change<Claim>),
    ScanName(Change<IgnoredAny>),
    Deployment(Change<Deployment>),
    Binding(Change<Binding>),
    ScanSetting(Change<ScanSetting>),
    Bundle(Change<Content>),
    Profile(Change<Profile>),
    TailoredProfile(Change<Content>),
}

impl State {
    pub fn observe(&mut self, event: Event) -> Vec<Key> {
        match event {
            Event::Scan(change) => {
                let (object, gone) = (change.object.clone(), change.value.is_none());
                if self.scans.apply(change).is_some_and(|old| gone || old.object.uid() != object.uid()) {
                    self.histories.remove(object.key());
                }
                self.with_neighbours(Key::Scan(object.key().clone()), &object)
            }
            Event::Suite(change) => {
                let object = change.object.clone();
                self.suites.apply(change);
                self.with_neighbours(Key::Suite(object.key().clone()), &object)
            }
            Event::Result(change) => {
                let unreadable =
                    matches!(change.value, Some(Err(_))) || self.results.unreadable.get(change.object.key()).is_some();
                let scans = self.results.apply(change);
                if unreadable { self.keys() } else { scans.into_iter().map(Key::Scan).collect() }
            }
            Event::Pod(change) => {
                let stored = self.pods.get(change.object.key()).map(|old| &old.value);
                let pods = stored.into_iter().chain(&change.value).flatten();
                let owners: Vec<_> = pods.map(|pod| pod.owner.clone()).collect();
                let is_readable = stored.into_iter().chain(&change.value).all(Result::is_ok);
                let differs =
                    replace(&mut self.pods, change.filter_map(|pod| (pod.workload != Workload::Other).then_some(pod)));
                // A large run has thousands of pod changes, and each concerns one scan.
                let mut keys = self.keys_if(differs);
                keys.retain(|key| {
                    !(is_readable && matches!(key, Key::Scan(scan) if owners.iter().all(|owner| **owner != *scan.name)))
                });
                keys
            }
            Event::Node(change) => self.replace(|state| &mut state.nodes, change),
            Event::RawResult(change) => self.replace(|state| &mut state.raw_results, change),
            Event::Claim(change) => self.replace(|state| &mut state.claims, change),
            Event::ScanName(change) => self.replace(|state| &mut state.scan_names, change.map(drop)),
            Event::Deployment(change) => self.replace(|state| &mut state.deployments, change),
            Event::Binding(change) => self.replace(|state| &mut state.bindings, change),
            Event::ScanSetting(change) => self.replace(|state| &mut state.scan_settings, change),
            Event::Bundle(change) => self.replace(|state| &mut state.bundles, change),
            Event::Profile(change) => self.replace(|state| &mut state.profiles, change),
            Event::TailoredProfile(change) => self.replace(|state| &mut state.tailored_profiles, change),
        }
    }

    fn replace<T: PartialEq>(&mut self, store: fn(&mut Self) -> &mut Store<T>, change: Change<T>) -> Vec<Key> {
        let differs = replace(store(self), change);
        self.keys_if(differs)
    }

    pub fn keys(&self) -> Vec<Key> {
        let (scans, suites) = (self.scans.names().cloned(), self.suites.names().cloned());
        scans.map(Key::Scan).chain(suites.map(Key::Suite)).chain([Key::Setup, Key::Orphans, Key::Unreadable]).collect()
    }

    /// A cluster has tens of scans, so an index from nodes and pods to scans is not worth having.
    fn keys_if(&self, differs: bool) -> Vec<Key> {
        if differs { self.keys() } else { Vec::new() }
    }

    /// While one scan runs, the repairs of its suite and of the suite's other scans have to wait.
    fn with_neighbours(&self, key: Key, object: &ObjectRef) -> Vec<Key> {
        let namespace = object.namespace().unwrap_or_default();
        let scans = self.scans.in_namespace(namespace).map(|scan| Key::Scan(scan.object.key().clone()));
        let suites = self.suites.in_namespace(namespace).map(|suite| Key::Suite(suite.object.key().clone()));
        scans.chain(suites).chain([key, Key::Setup, Key::Orphans]).collect()
    }

    /// Brings a scan's history up to date. Only correct while the scans and the results are synced.
    pub fn remember(&mut self, name: &Name) {
        if let Some(scan) = self.scans.get(name).and_then(Stored::readable) {
            self.histories.entry(name.clone()).or_default().update(&scan, self.results.of(name));
        }
    }

    pub fn pods_of<'a>(&'a self, scan: &'a str) -> impl Iterator<Item = Readable<'a, Pod>> {
        self.pods.readable().filter(move |pod| pod.workload != Workload::ProfileParser && *pod.owner == *scan)
    }

    pub fn step_of(&self, name: &str, scan: &Scan) -> Step {
        let pods = self.pods_of(name).filter(|pod| pod.workload != Workload::ResultServer).count();
        Step { phase: scan.phase, rescan_requested: scan.rescan_requested, pods }
    }

    /// Only correct while the pods are not being listed.
    pub fn note_step(&mut self, name: &Name, now: Timestamp) {
        let step = self.scans.get(name).and_then(Stored::readable).map(|scan| self.step_of(scan.name(), &scan));
        if let Some((history, step)) = self.histories.get_mut(name).zip(step) {
            history.note_step(step, now);
        }
    }

    pub fn nodes_of<'a>(&'a self, target: &'a NodeTarget) -> impl Iterator<Item = Readable<'a, Node>> {
        self.nodes.readable().filter(|node| target.matches(node))
    }

    /// The result of the scan with this name in the suite's namespace.
    pub fn result_of(&self, suite: &ObjectRef, scan: &str) -> ScanResult {
        let scan = self.scans.get(&beside(suite, scan)).and_then(|stored| stored.value.as_ref().ok());
        scan.map(|scan| scan.result.clone()).unwrap_or_default()
    }

    /// The lowest result among the scans that the suite has now.
    pub fn correct_result(&self, object: &ObjectRef, suite: &Suite) -> ScanResult {
        suite.scans.iter().map(|scan| self.result_of(object, scan)).min().unwrap_or_default()
    }
}

/// `name` in the namespace of `object`.
pub fn beside(object: &ObjectRef, name: &str) -> Name {
    Name { namespace: object.key().namespace.clone(), name: name.into() }
}

/// Returns whether a field that we cache has changed. A node's heartbeat changes none.
fn replace<T: PartialEq>(store: &mut Store<T>, change: Change<T>) -> bool {
    let before = store.get(change.object.key()).map(|old| (old.object.uid(), old.object.is_terminating(), &old.value));
    let differs =
        before != change.value.as_ref().map(|value| (change.object.uid(), change.object.is_terminating(), value));
    store.apply(change);
    differs
}
