//! Orders the finished Jobs of each group. It stays empty without `--keep-last`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::Name;

use crate::objects::finish::Ending;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    pub namespace: Option<Arc<str>>,
    /// The value of the `--group-by` label.
    pub value: Arc<str>,
    pub ending: Ending,
}

#[derive(Default)]
pub struct Groups {
    /// Oldest first. The name breaks a tie, so that every replica keeps the same Jobs.
    members: BTreeMap<Group, BTreeSet<(Timestamp, Name)>>,
    places: BTreeMap<Name, (Group, Timestamp)>,
}

impl Groups {
    pub fn of(&self, job: &Name) -> Option<&Group> {
        self.places.get(job).map(|(group, _)| group)
    }

    pub fn newest(&self, group: &Group, count: usize) -> impl Iterator<Item = &Name> + use<'_> {
        self.members.get(group).into_iter().flatten().rev().take(count).map(|(_, name)| name)
    }

    pub fn all_newest(&self, count: usize) -> impl Iterator<Item = &Name> {
        self.members.keys().flat_map(move |group| self.newest(group, count))
    }

    /// Takes the Job out of its group. Returns the Job that joins the newest `count` in its place.
    pub fn remove(&mut self, job: &Name, count: usize) -> Option<Name> {
        let (group, finished_at) = self.places.remove(job)?;
        let was_kept = self.newest(&group, count).any(|name| name == job);
        let members = self.members.get_mut(&group)?;
        members.remove(&(finished_at, job.clone()));
        if members.is_empty() {
            self.members.remove(&group);
        }
        self.newest(&group, count).nth(count.checked_sub(1)?).filter(|_| was_kept).cloned()
    }

    /// Returns the Job that this one pushes out of the newest `count`.
    pub fn insert(&mut self, job: &Name, group: &Group, finished_at: Timestamp, count: usize) -> Option<Name> {
        self.places.insert(job.clone(), (group.clone(), finished_at));
        self.members.entry(group.clone()).or_default().insert((finished_at, job.clone()));
        let is_kept = self.newest(group, count).any(|name| name == job);
        self.newest(group, usize::MAX).nth(count).filter(|_| is_kept).cloned()
    }
}
