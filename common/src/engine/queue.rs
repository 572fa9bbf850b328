//! A queue of keys in which a single repair overtakes a rollout.

use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// Woken by one change to one object.
    Urgent,
    /// Woken by a list or a fan-out.
    Bulk,
}

/// Holds each key once.
pub(super) struct Queue<Key> {
    urgent: VecDeque<Key>,
    bulk: VecDeque<Key>,
    /// The truth. The lanes may also hold keys that have since moved or left.
    places: BTreeMap<Key, Priority>,
}

impl<Key: Clone + Ord> Queue<Key> {
    pub fn new() -> Self {
        Self { urgent: VecDeque::new(), bulk: VecDeque::new(), places: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Adds `key`, or moves it up to a faster lane.
    pub fn push(&mut self, key: Key, priority: Priority) {
        if self.places.get(&key).is_none_or(|place| priority < *place) {
            self.places.insert(key.clone(), priority);
            self.priority(priority).push_back(key);
        }
    }

    /// Lets a key finish what it began before others in its lane begin.
    pub fn push_front(&mut self, key: Key, priority: Priority) {
        self.places.insert(key.clone(), priority);
        self.priority(priority).push_front(key);
    }

    pub fn pop(&mut self) -> Option<(Key, Priority)> {
        for priority in [Priority::Urgent, Priority::Bulk] {
            while let Some(key) = self.priority(priority).pop_front() {
                if self.places.get(&key) == Some(&priority) {
                    self.places.remove(&key);
                    return Some((key, priority));
                }
            }
        }
        self.bulk.shrink_to(64);
        None
    }

    fn priority(&mut self, priority: Priority) -> &mut VecDeque<Key> {
        match priority {
            Priority::Urgent => &mut self.urgent,
            Priority::Bulk => &mut self.bulk,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_urgent_key_overtakes_and_each_key_comes_once() {
        let mut queue = Queue::new();
        for key in ["a", "b", "c", "a"] {
            queue.push(key, Priority::Bulk);
        }
        queue.push("c", Priority::Urgent);
        queue.push("c", Priority::Bulk);
        queue.push_front("d", Priority::Bulk);
        let order: Vec<_> = std::iter::from_fn(|| queue.pop()).map(|(key, _)| key).collect();
        assert_eq!(order, ["c", "d", "a", "b"]);
    }
}
