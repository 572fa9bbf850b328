//! Carries updates from the service below the watcher, which has no events for them.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::Poll,
};

use futures::{Stream, StreamExt, stream};

use super::update::Update;
use crate::Error;

/// `None` ends the stream.
type Message = Option<Result<Update, Error>>;

/// The service runs only while the watcher is polled, so it can hand over each update without waking a task.
#[derive(Clone, Default)]
pub(super) struct Outbox(Arc<Mutex<VecDeque<Message>>>);

impl Outbox {
    /// Returns once the message has been taken, and the next is asked for.
    pub async fn send(&self, message: Message) {
        self.queue().push_back(message);
        poll_fn(|_| if self.queue().is_empty() { Poll::Ready(()) } else { Poll::Pending }).await;
    }

    /// Runs `sender`, and yields what it sends. Its own items are dropped.
    pub fn messages(self, mut sender: impl Stream<Item = ()> + Unpin) -> impl Stream<Item = Result<Update, Error>> {
        stream::poll_fn(move |context| {
            while self.queue().is_empty() && sender.poll_next_unpin(context) == Poll::Ready(Some(())) {}
            self.queue().pop_front().map_or(Poll::Pending, Poll::Ready)
        })
    }

    fn queue(&self) -> MutexGuard<'_, VecDeque<Message>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
