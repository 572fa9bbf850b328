//! Follows a stuck deletion down to its root causes.
//!
//! An object is removed once it has a deletionTimestamp, no finalizers and no grace period left. Each
//! finalizer waits for something, which can be another deletion:
//!
//! ```text
//! namespace ──► claim ──► pod ──► node
//!          └──► custom resource ──► its operator, and the webhooks that must admit the operator's patch
//! ```
//!
//! The objects are always listed. A namespace's conditions can say that all content is gone while it is not.

pub mod api;
pub mod built_in;
pub mod contents;
mod dependents;
mod finalizer;
pub mod guard;
pub mod holders;
pub mod load_balancer;
mod operator;
pub mod pod;
pub mod removal;
pub mod storage;
pub mod stuck;
pub mod undecided;

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use outrigger_common::{
    Command, Diagnosis, Error, Fix, Resource, duration,
    kinds::{JOB_TRACKING, NAMESPACES, PODS, webhook::Operation},
};

use crate::{
    admission, fix,
    label::full_label,
    lookup::{Limit, Lookup},
    reader::{Object, Reader},
    reason::deletion as reason,
};

const STUCK_AFTER: Duration = Duration::from_mins(5);
const UNKNOWN_AGE: &str = "is terminating, and its age is unknown";

pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Diagnosis {
    if object.id.is_terminating() {
        return terminating(lookup.reader, object).because(blockers(lookup, object).await);
    }
    let mut blockers = admission::obstacles(lookup, object, Operation::Delete).await;
    blockers.extend(finalizer::missing_namespace(lookup, &object.id).await);
    let root = Diagnosis::new(&object.id, reason::NOT_DELETED, "is not being deleted");
    let ask = Fix::new("To see whether it works:").inspect(fix::outrigger("why").object(&object.id));
    if blockers.is_empty() { root.fix(ask) } else { root.because(blockers) }
}

/// What is left of a namespace that does not exist. `None` if nothing is, or if the root is no namespace.
pub async fn leftovers(lookup: &Lookup<'_>) -> Option<Diagnosis> {
    if !lookup.root.resource().is(&NAMESPACES) {
        return None;
    }
    let inventory = lookup.inventory(Some(lookup.root.name())).await;
    let root = finalizer::missing_namespace(lookup, &inventory.objects.first()?.id).await?;
    Some(root.evidence(inventory.objects.iter().take(20).map(|left| format!("{} is left.", full_label(&left.id)))))
}

/// Why the root can't be read, if the cause is its CRD's conversion webhook.
pub async fn unreadable(lookup: &Lookup<'_>, error: &Error) -> Option<Diagnosis> {
    let webhook = api::failing_conversion_webhook(lookup, lookup.root.resource(), error).await?;
    lookup.note(&format!("whether {} is terminating, and which finalizers it has", full_label(lookup.root)));
    let stored = api::version_without_conversion(lookup, &webhook.object).await.map(|version| {
        let Resource { plural, group, .. } = lookup.root.resource();
        format!("Its storage version needs no conversion, so try the type {plural}.{version}.{group}.")
    });
    Some(Diagnosis::new(lookup.root, reason::LIST_FAILED, "can't be read").evidence(stored).because([webhook]))
}

pub fn is_stuck<T>(reader: &Reader, object: &Object<T>) -> bool {
    object.metadata.deletion_timestamp.is_some_and(|time| duration::between(time, reader.now) > STUCK_AFTER)
}

fn terminating(reader: &Reader, object: &Object) -> Diagnosis {
    if reader.may_be_later() && !is_stuck(reader, object) {
        return Diagnosis::new(&object.id, reason::TERMINATING, UNKNOWN_AGE);
    }
    let age = reader.since(object.metadata.deleted_at().unwrap_or(reader.now));
    Diagnosis::new(&object.id, reason::TERMINATING, format!("has been terminating for {age}"))
}

/// What a terminating object waits for. It is never empty.
async fn blockers(lookup: &Lookup<'_>, object: &Object) -> Vec<Diagnosis> {
    let id = &object.id;
    let found = lookup.follow(
        id,
        Box::pin(async {
            let mut blockers = match id.resource() {
                kind if kind.is(&NAMESPACES) => contents::namespace(lookup, object).await,
                kind if kind.is(&PODS) => Vec::from_iter(pod::explain(lookup, object).await),
                _ => Vec::new(),
            };
            let is_stopping = id.resource().is(&PODS) && !blockers.is_empty();
            // The Job controller counts a pod only once it has stopped.
            let is_its_turn = |name: &&String| *name != JOB_TRACKING || !is_stopping;
            for name in object.metadata.finalizers.iter().filter(is_its_turn) {
                blockers.extend(finalizer::explain(lookup, object, name).await);
            }
            // A patch names a finalizer by its position, so several work together only if the last comes first.
            if blockers.iter().filter(|blocker| blocker.reason == reason::CONTROLLER_UNKNOWN).count() > 1 {
                blockers.reverse();
            }
            blockers
        }),
    );
    vec![match found.await {
        Ok(blockers) if !blockers.is_empty() => return blockers,
        Ok(_) => undecided::unknown(id, "is terminating, but no cause was found in the objects that could be read"),
        Err(Limit::Cycle) => {
            let fix = reason::OWNERSHIP_CYCLE.fix().run(Command::on("delete", id).args(&["--cascade=background"]));
            Diagnosis::new(id, reason::OWNERSHIP_CYCLE, "waits for itself").fix(fix)
        }
        Err(Limit::TooLarge) => {
            let fix = Fix::new("Continue from this object:").inspect(fix::outrigger("why").object(id));
            Diagnosis::new(id, reason::UNKNOWN, "is terminating too, and the tree is too large to follow").fix(fix)
        }
    }]
}

/// The blockers of an object that another object waits for.
fn awaited<'a>(lookup: &'a Lookup, object: &'a Object) -> LocalBoxFuture<'a, Vec<Diagnosis>> {
    let explain = async {
        let blockers = blockers(lookup, object).await;
        if blockers.iter().all(|blocker| blocker.object == object.id) {
            return blockers;
        }
        vec![terminating(lookup.reader, object).because(blockers)]
    };
    explain.boxed_local()
}
