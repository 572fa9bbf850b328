//! The rule for each kind. A kind without one is explained as a deletion.
//!
//! To add a kind:
//!
//! 1. Write `KIND.rs` with a [`Rule`], and add that to `RULES`. Read through the [`Lookup`], which serves a cluster and a
//!    snapshot alike, and put a fix on each root cause.
//! 2. Put YAML cases in `outrigger/tests/why/`, and run `UPDATE_GOLDEN=1 cargo test -p outrigger --test offline`.

mod compliance_scan;
mod subscription;

use futures::future::LocalBoxFuture;
use outrigger_common::{Diagnosis, Fatal, Resource};

use crate::{deletion, lookup::Lookup, reader::Object};

const RULES: [Rule; 2] = [compliance_scan::RULE, subscription::RULE];

struct Rule {
    resource: Resource,
    explain: for<'a> fn(&'a Lookup, &'a Object) -> LocalBoxFuture<'a, Result<Diagnosis, Fatal>>,
}

pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Result<Diagnosis, Fatal> {
    match RULES.into_iter().find(|rule| rule.resource.is(object.id.resource())) {
        Some(rule) => (rule.explain)(lookup, object).await,
        None => Ok(deletion::explain(lookup, object).await),
    }
}
