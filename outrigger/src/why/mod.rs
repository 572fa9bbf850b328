//! Chooses how to explain an object.
//!
//! # Adding a kind
//!
//! Write `why/KIND.rs` with this function, and give it an arm in `by_kind`:
//!
//! ```text
//! pub async fn explain(reader: &Reader, object: &Object) -> Result<Explanation, Fatal>
//! ```
//!
//! It serves a cluster and a snapshot alike. Read with [`Reader::get`] and [`Reader::list`], or run a
//! controller's plans with `outrigger_common::check(&controller, &reader.origin.connection, reader.now)`.
//! Build the tree with [`Blocker::new`](crate::tree::Blocker::new), put a fix from
//! [`Reader::commands`] on each root cause, and name what you could not read in `not_checked`.
//! The command prints the tree and its JSON.

mod age;
mod compliance_scan;
mod subscription;

use std::rc::Rc;

use outrigger_common::{Fatal, ObjectRef};

use crate::{
    deletion,
    reader::{Object, Reader},
    tree::{Explanation, full_label},
};

/// `wanted` has the resource and the name that the user typed.
pub async fn explain(reader: &Reader, wanted: &ObjectRef) -> Result<Explanation, Fatal> {
    let explanation = by_kind(reader, wanted).await?;
    match reader.much_later() {
        Some(later) => Ok(age::qualify(explanation, &by_kind(&later, wanted).await?.root)),
        None => Ok(explanation),
    }
}

async fn by_kind(reader: &Reader, wanted: &ObjectRef) -> Result<Explanation, Fatal> {
    let object: Rc<Object> = match reader.get(wanted.resource(), wanted.key().clone()).await {
        Ok(Some(object)) => object,
        Ok(None) => {
            let leftovers = deletion::explain_missing(reader, wanted).await;
            return leftovers.ok_or_else(|| format!("there is no {}", full_label(wanted)).into());
        }
        Err(error) => return deletion::explain_unreadable(reader, wanted, &error).await.ok_or_else(|| error.into()),
    };
    match (object.id.resource().to_string().as_str(), object.id.is_terminating()) {
        ("subscriptions.operators.coreos.com", false) => subscription::explain(reader, &object.id).await,
        ("compliancescans.compliance.openshift.io", _) => compliance_scan::explain(reader, &object).await,
        _ => Ok(deletion::explain(reader, &object, &[]).await),
    }
}
