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

mod admission;
mod api;
mod built_in;
mod cause;
mod contents;
mod finalizer;
pub mod guard;
mod pod;
mod service;
pub mod stuck;

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use outrigger_common::{Error, Name, ObjectRef, Resource, duration, text::printable};
use serde::de::DeserializeOwned;

use self::admission::Operation;
pub use self::{
    cause::Cause,
    service::{ClientConfig, ServiceReference},
};
use crate::{
    fix::Fix,
    reader::{self, Inventory, Object, Reader},
    tree::{Action, Blocker, Explanation, Remedy, full_label},
};

/// Owner references can form a graph in which the paths multiply.
const MOST_BLOCKERS_FOLLOWED: usize = 50_000;
const DEEPEST: usize = 32;
const STUCK_AFTER: Duration = Duration::from_mins(5);
const UNKNOWN_AGE: &str = "is terminating, and its age is unknown";

struct Investigation<'a> {
    reader: &'a Reader,
    root: &'a ObjectRef,
    /// Errors that the API server returned for writes. They show failures that a read can't reveal.
    refusals: RefCell<Vec<String>>,
    /// The objects from the root down to the one at hand.
    path: RefCell<Vec<ObjectRef>>,
    followed: std::cell::Cell<usize>,
    not_checked: RefCell<Vec<String>>,
    /// The resources that were skipped. Unlike `not_checked`, they do not make a check incomplete.
    skipped: RefCell<BTreeSet<String>>,
}

/// `refusals` are the errors of writes that were tried.
pub async fn explain(reader: &Reader, object: &Object, refusals: &[String]) -> Explanation {
    let investigation = Investigation::new(reader, &object.id);
    investigation.refusals.borrow_mut().extend_from_slice(refusals);
    let root = if object.id.is_terminating() {
        investigation.tree(object).await
    } else {
        let mut blockers = investigation.webhooks(object, Operation::Delete).await;
        blockers.extend(investigation.missing_namespace(&object.id).await);
        let root = Cause::NotDeleted.of(&object.id, "is not being deleted");
        if blockers.is_empty() { root.fix(Fix::advice("Nothing has to be done.")) } else { root.blocked_by(blockers) }
    };
    investigation.explanation(root)
}

/// What is left of a namespace that does not exist. `None` if nothing is, or if `wanted` is no namespace.
pub async fn explain_missing(reader: &Reader, wanted: &ObjectRef) -> Option<Explanation> {
    if wanted.resource().to_string() != "namespaces" {
        return None;
    }
    let investigation = Investigation::new(reader, wanted);
    let inventory = investigation.inventory(Some(wanted.name())).await;
    let root = investigation.missing_namespace(&inventory.objects.first()?.id).await?;
    let root =
        root.evidence(inventory.objects.iter().take(20).map(|left| format!("{} is left.", full_label(&left.id))));
    Some(investigation.explanation(root))
}

/// Why `wanted` can't be read, if the cause is its CRD's conversion webhook.
pub async fn explain_unreadable(reader: &Reader, wanted: &ObjectRef, error: &Error) -> Option<Explanation> {
    let investigation = Investigation::new(reader, wanted);
    let webhook = investigation.failing_conversion_webhook(wanted.resource(), error).await?;
    let root = Cause::ListFailed.of(wanted, "can't be read");
    investigation.note(&format!("whether {} is terminating, and which finalizers it has", full_label(wanted)));
    Some(investigation.explanation(root.blocked_by(vec![webhook])))
}

fn is_stuck(reader: &Reader, object: &Object) -> bool {
    object.metadata.deletion_timestamp.is_some_and(|time| duration::between(time, reader.now) > STUCK_AFTER)
}

impl<'a> Investigation<'a> {
    fn new(reader: &'a Reader, root: &'a ObjectRef) -> Self {
        let (refusals, path, followed, not_checked, skipped) = Default::default();
        Self { reader, root, refusals, path, followed, not_checked, skipped }
    }

    fn explanation(&self, root: Blocker) -> Explanation {
        let mut not_checked = self.not_checked.take();
        not_checked.extend(reader::skipped(&self.skipped.take()).as_deref().map(printable));
        Explanation { root, not_checked }
    }

    async fn tree(&self, object: &Object) -> Blocker {
        self.terminating(object).blocked_by(self.blockers(object).await)
    }

    fn terminating(&self, object: &Object) -> Blocker {
        let grace = jiff::SignedDuration::from_secs(object.metadata.deletion_grace_period_seconds.unwrap_or_default());
        let deleted_at = object.metadata.deletion_timestamp.and_then(|time| time.checked_sub(grace).ok());
        if self.reader.may_be_later() && !is_stuck(self.reader, object) {
            return Cause::Terminating.of(&object.id, UNKNOWN_AGE);
        }
        let age = self.reader.since(deleted_at.unwrap_or(self.reader.now));
        Cause::Terminating.of(&object.id, format!("has been terminating for {age}"))
    }

    /// What a terminating object waits for. It is never empty.
    fn blockers<'b>(&'b self, object: &'b Object) -> LocalBoxFuture<'b, Vec<Blocker>> {
        async move {
            let id = &object.id;
            if self.path.borrow().iter().any(|above| {
                (above.uid(), above.key()) == (id.uid(), id.key()) && above.resource().kind == id.resource().kind
            }) {
                let fix = self.reader.commands(id).kubectl(
                    "Delete it without waiting for its dependents:",
                    "delete",
                    &["--cascade=background"],
                );
                return vec![Cause::OwnershipCycle.of(id, "waits for itself").fix(fix)];
            }
            self.followed.set(self.followed.get() + 1);
            if self.path.borrow().len() >= DEEPEST || self.followed.get() > MOST_BLOCKERS_FOLLOWED {
                let fix = self.reader.commands(id).outrigger("Continue from this object:", "why");
                return vec![Cause::Unknown.of(id, "is terminating too, and the tree is too large to follow").fix(fix)];
            }
            self.path.borrow_mut().push(id.clone());
            let mut blockers = match id.resource().to_string().as_str() {
                "namespaces" => self.namespace(object).await,
                "pods" => Vec::from_iter(self.pod(object).await),
                _ => Vec::new(),
            };
            for finalizer in &object.metadata.finalizers {
                blockers.extend(self.finalizer(object, finalizer).await);
            }
            self.path.borrow_mut().pop();
            if blockers.is_empty() {
                blockers
                    .push(self.unknown(id, "is terminating, but no cause was found in the objects that could be read"));
            }
            blockers
        }
        .boxed_local()
    }

    /// The blockers of an object that another object waits for.
    async fn awaited(&self, object: &Object) -> Vec<Blocker> {
        let blockers = self.blockers(object).await;
        if blockers.iter().all(|blocker| blocker.object == object.id) {
            return blockers;
        }
        vec![self.terminating(object).blocked_by(blockers)]
    }

    fn unknown(&self, id: &ObjectRef, message: &str) -> Blocker {
        Cause::Unknown.of(id, message).fix(self.reader.commands(id).kubectl(
            "Read its status and its Events:",
            "describe",
            &[],
        ))
    }

    /// Every update of an object whose namespace is gone fails with the namespace's 404.
    async fn missing_namespace(&self, id: &ObjectRef) -> Option<Blocker> {
        let namespace = ObjectRef::unborn(Resource::NAMESPACES, Name::cluster(id.namespace()?));
        let found: Option<Rc<Object>> =
            self.noted(self.reader.get(namespace.resource(), namespace.key().clone()).await)?;
        if found.is_some() {
            return None;
        }
        let advice = "Create the namespace again, deal with what is left in it, and then delete it:";
        let fix = self.reader.commands(id).run(advice, &["kubectl", "create", "namespace", namespace.name()]);
        let consequence = "Whatever else is left in it takes effect again, such as RoleBindings and workloads.";
        let remedy = Remedy { action: Action::CreateNamespace, consequence: consequence.to_owned(), is_risky: true };
        let blocker =
            Cause::NamespaceMissing.of(&namespace, "no longer exists, so the objects left in it can't be updated");
        Some(Blocker { remedy: Some(remedy), ..blocker.fix(fix) })
    }

    /// `None` if it is gone or can't be read.
    async fn whole<T: DeserializeOwned + 'static>(&self, id: &ObjectRef) -> Option<Rc<Object<T>>> {
        self.noted(self.reader.get(id.resource(), id.key().clone()).await).flatten()
    }

    async fn list<T: DeserializeOwned + 'static>(&self, source: outrigger_common::Source) -> Vec<Rc<Object<T>>> {
        let listing = self.reader.list(source).await;
        self.noted(listing.error.clone().map_or(Ok(()), Err));
        listing.objects.clone()
    }

    async fn inventory(&self, namespace: Option<&str>) -> Rc<Inventory> {
        let inventory = self.reader.inventory(namespace).await;
        inventory.gaps.iter().for_each(|gap| self.note(gap));
        self.skipped.borrow_mut().extend(inventory.skipped.iter().cloned());
        inventory
    }

    fn noted<T>(&self, read: Result<T, Error>) -> Option<T> {
        read.inspect_err(|error| self.note(&error.to_string())).ok()
    }

    fn note(&self, gap: &str) {
        let (mut not_checked, gap) = (self.not_checked.borrow_mut(), printable(gap));
        if !not_checked.contains(&gap) {
            not_checked.push(gap);
        }
    }
}
