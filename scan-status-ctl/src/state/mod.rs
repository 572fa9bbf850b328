//! What we have seen of the cluster, and which plans each change may alter.

mod history;
mod results;

use std::collections::BTreeMap;

use outrigger_common::{Change, Name, ObjectRef, Readable, Store, Stored};
use serde::de::IgnoredAny;

pub use self::{
    history::{History, LastRun, MOST_DELETES},
    results::{ResultCounts, Results},
};
use crate::objects::{Check, Claim, Node, NodeTarget, Pod, RawResult, Scan, ScanResult, Suite};

#[derive(Default)]
pub struct State {
    pub scans: Store<Scan>,
    pub suites: Store<Suite>,
    pub results: Results,
    pub nodes: Store<Node>,
    /// Only those in trouble.
    pub pods: Store<Pod>,
    pub raw_results: Store<RawResult>,
    pub claims: Store<Claim>,
    /// The scans of every namespace, whatever `--namespace` says. Empty unless we delete pods.
    pub scan_names: Store<()>,
    pub histories: BTreeMap<Name, History>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Scan(Name),
    Suite(Name),
    /// Objects of the other kinds that do not parse, and so belong to no scan that we can name.
    Unreadable,
}

pub enum Seen {
    Scan(Change<Scan>),
    Suite(Change<Suite>),
    Result(Change<Check>),
    Node(Change<Node>),
    Pod(Change<Pod>),
    RawResult(Change<RawResult>),
    Claim(Change<Claim>),
    ScanName(Change<IgnoredAny>),
}

impl State {
    pub fn observe(&mut self, seen: Seen) -> Vec<Key> {
        match seen {
            Seen::Scan(change) => {
                let (object, gone) = (change.object.clone(), change.value.is_none());
                if self.scans.apply(change).is_some_and(|old| gone || old.object.uid() != object.uid()) {
                    self.histories.remove(object.key());
                }
                self.with_neighbours(Key::Scan(object.key().clone()), &object)
            }
            Seen::Suite(change) => {
                let object = change.object.clone();
                self.suites.apply(change);
                self.with_neighbours(Key::Suite(object.key().clone()), &object)
            }
            Seen::Result(change) => {
                let unreadable =
                    matches!(change.value, Some(Err(_))) || self.results.unreadable.get(change.object.key()).is_some();
                let scans = self.results.apply(change);
                if unreadable { self.keys() } else { scans.into_iter().map(Key::Scan).collect() }
            }
            Seen::Node(change) => {
                let differs = replace(&mut self.nodes, change);
                self.keys_if(differs)
            }
            Seen::Pod(change) => {
                let differs = replace(&mut self.pods, change.filter_map(|pod| pod.trouble.is_some().then_some(pod)));
                self.keys_if(differs)
            }
            Seen::RawResult(change) => {
                let differs = replace(&mut self.raw_results, change);
                self.keys_if(differs)
            }
            Seen::Claim(change) => {
                let differs = replace(&mut self.claims, change);
                self.keys_if(differs)
            }
            Seen::ScanName(change) => {
                let differs = replace(&mut self.scan_names, change.map(drop));
                self.keys_if(differs)
            }
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        let (scans, suites) = (self.scans.names().cloned(), self.suites.names().cloned());
        scans.map(Key::Scan).chain(suites.map(Key::Suite)).chain([Key::Unreadable]).collect()
    }

    /// A cluster has tens of scans, so an index from nodes and pods to scans would not pay.
    fn keys_if(&self, differs: bool) -> Vec<Key> {
        if differs { self.keys() } else { Vec::new() }
    }

    /// One scan's run holds back the repairs of its suite and its siblings.
    fn with_neighbours(&self, key: Key, object: &ObjectRef) -> Vec<Key> {
        let namespace = object.namespace().unwrap_or_default();
        let scans = self.scans.in_namespace(namespace).map(|scan| Key::Scan(scan.object.key().clone()));
        let suites = self.suites.in_namespace(namespace).map(|suite| Key::Suite(suite.object.key().clone()));
        scans.chain(suites).chain([key]).collect()
    }

    /// Brings a scan's history up to date. Only sound while the scans and the results are synced.
    pub fn remember(&mut self, name: &Name) {
        if let Some(scan) = self.scans.get(name).and_then(Stored::readable) {
            self.histories.entry(name.clone()).or_default().update(&scan, self.results.of(name));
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
    pub fn true_result(&self, object: &ObjectRef, suite: &Suite) -> ScanResult {
        suite.scans.iter().map(|scan| self.result_of(object, scan)).min().unwrap_or_default()
    }
}

/// `name` in the namespace of `object`.
pub fn beside(object: &ObjectRef, name: &str) -> Name {
    Name { namespace: object.key().namespace.clone(), name: name.into() }
}

/// Returns whether a plan could tell the difference. It can't for a node's heartbeat.
fn replace<T: PartialEq>(store: &mut Store<T>, change: Change<T>) -> bool {
    let before = store.get(change.object.key()).map(|old| (old.object.uid(), old.object.is_terminating(), &old.value));
    let differs =
        before != change.value.as_ref().map(|value| (change.object.uid(), change.object.is_terminating(), value));
    store.apply(change);
    differs
}
