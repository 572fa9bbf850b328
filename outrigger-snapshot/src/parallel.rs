//! Parses files on all cores.

use std::{
    iter,
    sync::{Mutex, mpsc},
    thread,
};

use super::limits::STACK_SIZE;

const MOST_THREADS: usize = 8;

/// The results are in the order of `items`.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (queue, (sender, results)) = (Mutex::new(items.iter().enumerate()), mpsc::channel());
    let drain = || {
        iter::from_fn(|| queue.lock().ok()?.next()).for_each(|(place, item)| _ = sender.send((place, work(item))));
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(items.len()) {
            // If it does not start, this thread does its share.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, drain);
        }
        drain();
    });
    let mut results: Vec<_> = results.try_iter().collect();
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
