//! What is known: the cluster as we have seen it, and the values that are derived from that.

mod claims;
mod cluster;
mod counts;
mod guard;
mod inquiries;
mod key;
mod observe;
mod operator;
mod related;
mod removals;

pub use self::{
    claims::Claims,
    cluster::{GuardsFrom, State},
    guard::{Guard, Origin},
    inquiries::{Answer, Verdict},
    key::{Key, ObjectKey},
    observe::Event,
    operator::{OperatorState, Stage, WATCH_LAG, Wait},
    related::RelatedChange,
    removals::{Batch, MOST_NAMED},
};
