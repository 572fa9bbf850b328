//! The stalled Jobs of each CronJob.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::Name;

use super::key::Key;

/// With this many stalled Jobs, a CronJob is reported in their place.
const PILE: usize = 3;

#[derive(Default)]
pub struct Runs {
    cronjobs: BTreeMap<Name, Name>,
    jobs: BTreeMap<Name, BTreeSet<Name>>,
}

impl Runs {
    /// `cronjob` is `None` unless the Job is stalled. Returns the keys whose plan that may alter.
    pub fn set(&mut self, job: &Name, cronjob: Option<&str>) -> Vec<Key> {
        if self.cronjobs.get(job).map(|owner| &*owner.name) == cronjob {
            return Vec::new();
        }
        let before = self.cronjobs.remove(job);
        if let Some(before) = &before
            && self.jobs.get_mut(before).is_some_and(|jobs| jobs.remove(job) && jobs.is_empty())
        {
            self.jobs.remove(before);
        }
        let after = cronjob.map(|name| Name { namespace: job.namespace.clone(), name: name.into() });
        if let Some(after) = &after {
            self.cronjobs.insert(job.clone(), after.clone());
            self.jobs.entry(after.clone()).or_default().insert(job.clone());
        }
        // The other Jobs are affected only when the pile begins or ends.
        let keys = |cronjob: Name| {
            let others = if self.of(&cronjob).nth(PILE).is_none() { self.keys(&cronjob) } else { Vec::new() };
            others.into_iter().chain([Key::CronJob(cronjob)])
        };
        before.into_iter().chain(after).flat_map(keys).collect()
    }

    pub fn cronjob_of(&self, job: &Name) -> Option<&Name> {
        self.cronjobs.get(job)
    }

    pub fn of(&self, cronjob: &Name) -> impl Iterator<Item = &Name> {
        self.jobs.get(cronjob).into_iter().flatten()
    }

    pub fn keys(&self, cronjob: &Name) -> Vec<Key> {
        self.of(cronjob).cloned().map(Key::Job).collect()
    }

    pub fn pile_up(&self, cronjob: &Name) -> bool {
        self.of(cronjob).nth(PILE - 1).is_some()
    }
}
