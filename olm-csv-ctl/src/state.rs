//! What we have seen of the cluster, and what we remember of each CSV.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{Change, Name, ObjectRef, Readable, Store, duration};

use crate::objects::{
    Backup, Catalog, ConditionType, Conflict, Csv, InstallPlan, OperatorGroup, Phase, Subscription, backup::ConfigMap,
};

/// OLM resolves a whole namespace at a time, and so do we.
pub type Key = Arc<str>;

pub enum Event {
    Subscription(Change<Box<Subscription>>),
    Csv(Change<Csv>),
    Catalog(Change<Catalog>),
    Backup(Change<ConfigMap>),
    OperatorGroup(Change<OperatorGroup>),
    InstallPlan(Change<InstallPlan>),
}

#[derive(Default)]
pub struct State {
    pub subscriptions: Store<Subscription>,
    pub csvs: Store<Csv>,
    pub catalogs: Store<Catalog>,
    pub backups: Store<Backup>,
    pub operator_groups: Store<OperatorGroup>,
    pub install_plans: Store<InstallPlan>,
    /// By the CSV's UID.
    memories: BTreeMap<Box<str>, Memory>,
}

/// OLM's message can change every second, and names one orphan and one conflict at a time. Remembering earlier messages
/// keeps a CSV's finding the same, so its grace period does not restart.
#[derive(Debug, Default)]
pub struct Memory {
    pub package: Option<Box<str>>,
    /// The last message that called the CSV unreferenced, until no message calls any CSV that.
    pub last_conflict: Option<Rc<Conflict>>,
    pub relinks: Option<Relinks>,
}

/// Our consecutive patches to one Subscription.
#[derive(Debug)]
pub struct Relinks {
    subscription_uid: Box<str>,
    pub count: u32,
    pub last: Timestamp,
}

impl Relinks {
    pub fn forgotten_at(&self) -> Timestamp {
        duration::later(self.last, Duration::from_hours(1))
    }

    pub fn go_on(&self, subscription: &ObjectRef, now: Timestamp) -> bool {
        *self.subscription_uid == *subscription.uid() && now < self.forgotten_at()
    }
}

impl State {
    /// Returns the namespaces whose plan the change may alter.
    pub fn observe(&mut self, event: Event) -> Vec<Key> {
        match event {
            Event::Subscription(change) => {
                let namespace = namespace_of(&change.object);
                self.subscriptions.apply(change.map(|subscription| *subscription));
                self.remember_messages(&namespace);
                vec![namespace]
            }
            Event::Csv(change) => {
                let (namespace, name) = (namespace_of(&change.object), change.object.key().clone());
                if let Some(old) = self.csvs.apply(change.filter_map(|csv| (!csv.is_copy).then_some(csv)))
                    && self.csvs.get(&name).is_none_or(|new| new.object.uid() != old.object.uid())
                {
                    self.memories.remove(old.object.uid());
                }
                self.remember_messages(&namespace);
                vec![namespace]
            }
            Event::Catalog(change) => {
                let name = change.object.key().clone();
                let old = self.catalogs.apply(change).and_then(|old| old.value.ok());
                // Every namespace may use it, and each poll of its image rewrites its status.
                if old.is_some() && old.as_ref() == self.catalogs.get(&name).and_then(|new| new.value.as_ref().ok()) {
                    return Vec::new();
                }
                self.namespaces_where(|subscription| {
                    subscription.catalog_homes().any(|home| Some(home) == name.namespace)
                })
            }
            Event::OperatorGroup(change) => {
                let namespace = namespace_of(&change.object);
                self.operator_groups.apply(change);
                vec![namespace]
            }
            Event::InstallPlan(change) => {
                let namespace = namespace_of(&change.object);
                self.install_plans.apply(change);
                vec![namespace]
            }
            Event::Backup(change) => {
                let (home, name) = (namespace_of(&change.object), change.object.key().clone());
                let old = self.backups.apply(change.map(Backup::from));
                let backups = old.iter().chain(self.backups.get(&name));
                let namespaces = backups.flat_map(|stored| match &stored.value {
                    Ok(backup) => vec![Key::from(&*backup.namespace)],
                    // It could be anyone's.
                    Err(_) => [vec![home.clone()], self.namespaces_where(|_| true)].concat(),
                });
                namespaces.collect()
            }
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        let namespaces =
            self.subscriptions.names().chain(self.csvs.names()).filter_map(|Name { namespace, .. }| namespace.clone());
        let backed_up = self.backups.readable().map(|backup| Key::from(&*backup.namespace));
        distinct(namespaces.chain(backed_up))
    }

    /// The namespaces whose OperatorGroups and InstallPlans a plan may read. A healthy cluster has none.
    pub fn namespaces_in_doubt(&self) -> Vec<Key> {
        let in_doubt = self.subscriptions.readable().filter(|subscription| self.is_in_doubt(subscription));
        distinct(in_doubt.map(|subscription| namespace_of(subscription.object)))
    }

    /// This includes a pending approval, because only the InstallPlan shows that it was approved or deleted.
    pub fn is_in_doubt(&self, subscription: &Readable<Subscription>) -> bool {
        let installed = subscription.link.installed.as_deref();
        !self.is_succeeded(subscription.object, installed)
            || subscription.desired_csv() != installed
            || subscription.plan_to_adopt().is_some()
            || subscription.conditions.has(ConditionType::InstallPlanFailed)
    }

    /// Whether the CSV of this name beside `subscription` exists, is Succeeded and is not being deleted.
    pub fn is_succeeded(&self, subscription: &ObjectRef, csv: Option<&str>) -> bool {
        let csv = csv.and_then(|name| self.csvs.get(&Name::namespaced(namespace_of(subscription), name))?.readable());
        csv.is_some_and(|csv| csv.phase == Phase::Succeeded && !csv.object.is_terminating())
    }

    pub fn memory(&self, csv: &ObjectRef) -> Option<&Memory> {
        self.memories.get(csv.uid())
    }

    pub fn count_relink(&mut self, subscription: &ObjectRef, csv: &ObjectRef, now: Timestamp) {
        let relinks = &mut self.memories.entry(csv.uid().into()).or_default().relinks;
        let earlier = relinks.as_ref().filter(|run| run.go_on(subscription, now)).map_or(0, |run| run.count);
        *relinks = Some(Relinks { subscription_uid: subscription.uid().into(), count: earlier + 1, last: now });
    }

    fn namespaces_where(&self, holds: impl Fn(&Subscription) -> bool) -> Vec<Key> {
        let matching = self.subscriptions.readable().filter(|subscription| holds(subscription));
        distinct(matching.map(|subscription| namespace_of(subscription.object)))
    }

    fn remember_messages(&mut self, namespace: &str) {
        let subscriptions = self.subscriptions.in_namespace(namespace);
        let conflicts: Vec<_> =
            subscriptions.filter_map(|stored| stored.value.as_ref().ok()?.conflict.as_ref()).collect();
        let any_unreferenced = conflicts.iter().any(|conflict| !conflict.unreferenced.is_empty());
        for csv in self.csvs.in_namespace(namespace).map(|stored| &stored.object) {
            let memory = self.memories.entry(csv.uid().into()).or_default();
            if let Some(package) = conflicts.iter().find_map(|conflict| conflict.packages.get(csv.name())) {
                memory.package = Some(package.clone());
            }
            let last_conflict = conflicts.iter().copied().find(|conflict| conflict.unreferenced.contains(csv.name()));
            memory.last_conflict = last_conflict.cloned().or(memory.last_conflict.take()).filter(|_| any_unreferenced);
        }
    }
}

pub fn namespace_of(object: &ObjectRef) -> Key {
    object.key().namespace.clone().unwrap_or_default()
}

pub fn distinct(keys: impl Iterator<Item = Key>) -> Vec<Key> {
    keys.collect::<BTreeSet<_>>().into_iter().collect()
}
