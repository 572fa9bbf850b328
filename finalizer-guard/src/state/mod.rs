//! What is known: the cluster as we have seen it, and the values that are derived from that.

mod claims;
mod cluster;
mod counts;
mod guard;
mod key;
mod observe;
mod operator;
mod related;

pub use self::{
    claims::Claims,
    cluster::{GuardsFrom, State},
    guard::{Guard, Origin},
    key::{Key, ObjectKey},
    observe::Event,
    operator::{Lookalike, OperatorState, Stage, Wait},
    related::RelatedChange,
};
