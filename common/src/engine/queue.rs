//! A work queue in which a single repair overtakes a rollout.

use std::collections::{BTreeMap, VecDeque};

use tokio::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// Added because of one change to one object.
    Urgent,
    /// Added because of a list or a fan-out.
    Bulk,
}

/// Holds each key once.
pub(super) struct Queue<Key> {
    urgent: VecDeque<Key>,
    bulk: VecDeque<Key>,
    /// Where each key is, and when it was added. The two lists may also hold keys that have since moved or left.
    places: BTreeMap<Key, (Priority, Instant)>,
}

impl<Key: Clone + Ord> Queue<Key> {
    pub fn new() -> Self {
        Self { urgent: VecDeque::new(), bulk: VecDeque::new(), places: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn has_urgent(&self) -> bool {
        self.urgent.iter().any(|key| self.places.get(key).is_some_and(|(priority, _)| *priority == Priority::Urgent))
    }

    /// Adds `key`, or raises its priority. Returns whether it was not in the queue.
    pub fn push(&mut self, key: Key, priority: Priority) -> bool {
        let place = self.places.get(&key).copied();
        if place.is_none_or(|(current, _)| priority < current) {
            self.places.insert(key.clone(), (priority, place.map_or_else(Instant::now, |(_, added)| added)));
            self.keys_of(priority).push_back(key);
        }
        place.is_none()
    }

    /// Lets a key finish what it began before others of its priority begin.
    pub fn push_front(&mut self, key: Key, priority: Priority) {
        self.places.insert(key.clone(), (priority, Instant::now()));
        self.keys_of(priority).push_front(key);
    }

    /// Also returns when the key was added.
    pub fn pop(&mut self) -> Option<(Key, Priority, Instant)> {
        for priority in [Priority::Urgent, Priority::Bulk] {
            while let Some(key) = self.keys_of(priority).pop_front() {
                if let Some(&(_, added)) = self.places.get(&key).filter(|(current, _)| *current == priority) {
                    self.places.remove(&key);
                    return Some((key, priority, added));
                }
            }
        }
        self.bulk.shrink_to(64);
        None
    }

    fn keys_of(&mut self, priority: Priority) -> &mut VecDeque<Key> {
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
        let order: Vec<_> = std::iter::from_fn(|| queue.pop()).map(|(key, ..)| key).collect();
        assert_eq!(order, ["c", "d", "a", "b"]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_key_that_is_added_again_keeps_the_time_when_it_was_first_added() {
        let (mut queue, first) = (Queue::new(), Instant::now());
        assert!(queue.push("a", Priority::Bulk));
        tokio::time::advance(std::time::Duration::from_secs(5)).await;
        assert!(!queue.push("a", Priority::Urgent));
        assert_eq!((queue.len(), queue.pop(), queue.pop()), (1, Some(("a", Priority::Urgent, first)), None));
    }
}
