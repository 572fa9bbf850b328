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

/// Holds each key once, apart from a [`resync`](Self::resync).
pub(super) struct Queue<Key> {
    urgent: VecDeque<Key>,
    bulk: VecDeque<Key>,
    /// Where each key is, and when it was added. The two lists may also hold keys that have since moved or left.
    places: BTreeMap<Key, (Priority, Instant)>,
    /// The rest of a resync, last first. It is kept out of `places`, which would triple its size.
    resync: Vec<Key>,
}

impl<Key: Clone + Ord> Queue<Key> {
    pub fn new() -> Self {
        Self { urgent: VecDeque::new(), bulk: VecDeque::new(), places: BTreeMap::new(), resync: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.places.len() + self.resync.len()
    }

    /// Does not look among the keys of a resync.
    pub fn contains(&self, key: &Key) -> bool {
        self.places.contains_key(key)
    }

    /// Adds all keys that there are, in place of an earlier resync. Only urgent keys come before them.
    pub fn resync(&mut self, keys: Vec<Key>) {
        self.resync = keys;
        self.resync.reverse();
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
        self.pop_from(Priority::Urgent).or_else(|| self.pop_from_resync()).or_else(|| self.pop_from(Priority::Bulk))
    }

    pub fn pop_from(&mut self, priority: Priority) -> Option<(Key, Priority, Instant)> {
        while let Some(key) = self.keys_of(priority).pop_front() {
            if let Some(&(_, added)) = self.places.get(&key).filter(|(current, _)| *current == priority) {
                self.places.remove(&key);
                return Some((key, priority, added));
            }
        }
        self.keys_of(priority).shrink_to(64);
        None
    }

    fn pop_from_resync(&mut self) -> Option<(Key, Priority, Instant)> {
        let key = self.resync.pop()?;
        // The first plans are what makes the memory grow, so it is handed over as they go.
        if self.resync.len() <= self.resync.capacity() / 2 {
            self.resync.shrink_to_fit();
        }
        Some((key, Priority::Bulk, Instant::now()))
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

    #[test]
    fn a_resync_comes_between_the_urgent_keys_and_the_rest() {
        let mut queue = Queue::new();
        queue.push("bulk", Priority::Bulk);
        queue.resync(vec!["replaced"]);
        queue.resync(vec!["a", "b"]);
        queue.push("urgent", Priority::Urgent);
        let order: Vec<_> = std::iter::from_fn(|| queue.pop()).map(|(key, ..)| key).collect();
        assert_eq!(order, ["urgent", "a", "b", "bulk"]);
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
