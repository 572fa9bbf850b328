//! The NetworkPolicySet API. The doc comments on its types are what `kubectl explain` shows.
//!
//! It fails closed in two steps: the schema keeps every unknown key, where a CRD would drop it in
//! silence, and these types refuse it.

mod crd;
mod effect;
mod field;
mod reference;
mod resolve;
mod selector;
mod set;
pub mod spec;
mod status;
mod syntax;

pub use self::{
    crd::crd,
    reference::{NAME_LABEL, References},
    resolve::DerivedPeer,
    selector::{Labels, Selector, Term},
    set::{Entry, NetworkPolicySet, OnDeselect, SETS},
    spec::PolicySpec,
    status::{Failure, MissingLabels, Status},
    syntax::{check_set_name, parse_cidr},
};
