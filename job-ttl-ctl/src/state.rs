//! What we have seen of the cluster.

use outrigger_common::{Name, Store};

use crate::objects::{job::Job, retention::KeepFor};

#[derive(Default)]
pub struct State {
    pub jobs: Store<Job>,
    /// Only the Namespaces that have the annotation.
    pub namespaces: Store<KeepFor>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Namespace(Name),
    Job(Name),
}
