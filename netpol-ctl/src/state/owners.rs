//! Where each set has policies, whether or not it still selects those namespaces, or still exists.

use std::{collections::BTreeMap, sync::Arc};

/// The number of policies, by set and namespace. No count is 0.
#[derive(Default)]
pub struct Owners(BTreeMap<(Arc<str>, Arc<str>), u32>);

impl Owners {
    pub fn add(&mut self, set: &str, namespace: &Arc<str>) {
        *self.0.entry((set.into(), namespace.clone())).or_default() += 1;
    }

    pub fn remove(&mut self, set: &str, namespace: &Arc<str>) {
        let key = (set.into(), namespace.clone());
        if let Some(count @ 2..) = self.0.remove(&key) {
            self.0.insert(key, count - 1);
        }
    }

    pub fn namespaces_of<'a>(&'a self, set: &'a Arc<str>) -> impl Iterator<Item = &'a Arc<str>> {
        let from_first = self.0.range((set.clone(), Arc::from(""))..).map(|(key, _)| key);
        from_first.take_while(move |(owner, _)| owner == set).map(|(_, namespace)| namespace)
    }
}
