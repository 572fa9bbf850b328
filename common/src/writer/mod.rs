//! The only code that writes to a controller's objects.
//!
//! 1. An update carries the resourceVersion that the decision was made on; a delete also the UID.
//! 2. A write is never resent. After a conflict or `Retry-After`, the engine reads the object live and plans again.
//! 3. A write that would change nothing is not sent.
//! 4. Each answer goes into the state at once, so a lagging watch never causes a repeat.
//! 5. An object that needs more than five repairs in a minute gets them more and more slowly.
//! 6. Nothing is sent unless we hold the lease at that moment.

mod events;
mod limiter;
mod loops;
mod merge_patch;
#[cfg(test)]
mod tests;

use std::{
    cell::{Cell, RefCell},
    hash::Hash,
    rc::Rc,
};

use http::Request;
use jiff::Timestamp;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

pub(crate) use self::limiter::WriteLimiter;
use self::loops::Permit;
use crate::{
    Cause, Error, ObjectRef, Source,
    client::{self, Connection},
    leader::Leadership,
    metrics::SHARED,
    types::{Lifecycle, RawObject, Sequence, hash},
};

/// Sends the writes of one action.
pub struct Writer {
    connection: Connection,
    limiter: Rc<WriteLimiter>,
    responses: RefCell<Vec<WriteResponse>>,
    conflicted: Cell<Option<ObjectRef>>,
    /// Whether the rate limiter has already counted the next write, as it has the first of an action.
    has_turn: Cell<bool>,
    has_sent_dry_run: Cell<bool>,
    desired_state: Cell<u64>,
    dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Changed,
    /// Nothing differed, so nothing was sent.
    Unchanged,
}

/// A write that succeeded.
pub(crate) struct WriteResponse {
    pub object: ObjectRef,
    pub sent_at: Sequence,
    /// `None` if the write removed the object.
    pub answer: Option<RawObject>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Create,
    Patch,
    PatchStatus,
    RecordStatus,
    Delete,
}

impl Verb {
    fn for_rbac(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Create => ("create", None),
            Self::Patch => ("patch", None),
            Self::PatchStatus | Self::RecordStatus => ("patch", Some("status")),
            Self::Delete => ("delete", None),
        }
    }
}

impl Writer {
    pub(crate) fn new(connection: Connection, limiter: Rc<WriteLimiter>) -> Self {
        Self {
            connection,
            limiter,
            responses: RefCell::default(),
            conflicted: Cell::default(),
            has_turn: Cell::new(true),
            has_sent_dry_run: Cell::default(),
            desired_state: Cell::default(),
            dry_run: false,
        }
    }

    /// A writer for a command that runs no controller. With `dry_run`, the API server admits each
    /// write as usual, and stores nothing.
    pub fn standalone(connection: Connection, dry_run: bool) -> Self {
        Self { dry_run, ..Self::new(connection, Rc::new(WriteLimiter::new(Leadership::new(false)))) }
    }

    /// The API server's time, for timestamps that an action writes.
    pub fn now(&self) -> Timestamp {
        self.connection.now()
    }

    /// Names the version of the desired state that the next writes serve, such as an owner's generation. A write that
    /// follows an edit of it repeats no earlier one, so it is no sign of a write loop.
    pub fn for_desired_state(&self, version: impl Hash) {
        self.desired_state.set(hash(version));
    }

    /// Creates `object` with the fields of `body`. Its kind and name are filled in.
    pub async fn create(&self, object: &ObjectRef, body: &impl Serialize) -> Result<(), Error> {
        let mut body = with_metadata(serde_json::to_value(body)?, "name", object.name())?;
        body.insert("apiVersion".to_owned(), object.resource().api_version().into());
        body.insert("kind".to_owned(), object.resource().kind.as_ref().into());
        let params = PostParams { field_manager: Some(self.connection.program.name.to_owned()), dry_run: self.dry_run };
        self.send(Verb::Create, object, requests(object).create(&params, serde_json::to_vec(&body)?)).await
    }

    /// Sends what differs between two views of `object`. Fields outside the views are untouched.
    pub async fn patch<T: Serialize>(&self, object: &ObjectRef, before: &T, after: &T) -> Result<Written, Error> {
        self.merge(Verb::Patch, object, &serde_json::to_value(before)?, &serde_json::to_value(after)?).await
    }

    /// Repairs someone else's status. The views are of `status` itself.
    pub async fn patch_status<T: Serialize>(
        &self,
        object: &ObjectRef,
        before: &T,
        after: &T,
    ) -> Result<Written, Error> {
        self.merge(Verb::PatchStatus, object, &as_status(before)?, &as_status(after)?).await
    }

    /// Writes the status of one of our own kinds: at most once a second, and never seen as a loop.
    pub async fn record_status<T: Serialize>(
        &self,
        object: &ObjectRef,
        before: &T,
        after: &T,
    ) -> Result<Written, Error> {
        self.merge(Verb::RecordStatus, object, &as_status(before)?, &as_status(after)?).await
    }

    /// Deletes exactly this version of `object`. The garbage collector then removes what it owns.
    pub async fn delete(&self, object: &ObjectRef) -> Result<(), Error> {
        self.delete_with(DeleteParams::background(), object).await
    }

    /// Deletes exactly this version of `object`, and keeps what it owns. The object is terminating
    /// until the garbage collector has removed the owner references to it.
    pub async fn delete_orphaning(&self, object: &ObjectRef) -> Result<(), Error> {
        self.delete_with(DeleteParams::orphan(), object).await
    }

    async fn delete_with(&self, params: DeleteParams, object: &ObjectRef) -> Result<(), Error> {
        let resource_version = Some(decided_version(object)?.to_owned());
        let preconditions = Preconditions { uid: Some(object.uid().to_owned()), resource_version };
        let params = DeleteParams { dry_run: self.dry_run, ..params.preconditions(preconditions) };
        let mut request = requests(object).delete(object.name(), &params)?;
        // The options are in the body, which a proxy may drop from a DELETE. The API server then reads the query.
        if self.dry_run {
            let uri = format!("{}?dryRun=All", request.uri().path());
            *request.uri_mut() = uri.parse().map_err(Error::unexpected_response)?;
        }
        self.send(Verb::Delete, object, Ok(request)).await
    }

    /// Reads more of `object` than its projection holds. It is a conflict if the object has changed.
    pub async fn fetch<T: DeserializeOwned>(&self, object: &ObjectRef) -> Result<T, Error> {
        if let Some(raw) = self.connection.get(&Source::object(object), object.name()).await?
            && raw.metadata.version() == object.version()
        {
            return Ok(serde_json::from_str(raw.json())?);
        }
        self.conflicted.set(Some(object.clone()));
        Err(Error::new(Cause::Conflict, format!("{object} changed after the decision")))
    }

    /// Reads all of `source` live, for a kind that is not watched.
    pub async fn list<T: DeserializeOwned>(&self, source: &Source) -> Result<Vec<T>, Error> {
        let mut objects = Vec::new();
        self.connection.read(source, |raw| objects.push(serde_json::from_str(raw.json()))).await?;
        Ok(objects.into_iter().collect::<Result<_, _>>()?)
    }

    /// Has the API server admit the write that `act` makes, and store nothing.
    ///
    /// It waits for the rate limiter, and meanwhile the decision may go stale. So leave the real write to the next plan.
    pub async fn dry_run(&self, act: impl AsyncFnOnce(&Self) -> Result<(), Error>) -> Result<(), Error> {
        if !self.has_turn.replace(true) {
            let turn = self.limiter.unless_stopping(self.connection.rate_limiter.turn()).await;
            turn.ok_or_else(|| Error::new(Cause::Postponed, "the controller is stopping"))?;
        }
        self.has_sent_dry_run.set(true);
        // With a limiter of its own, a dry run does not count towards a write loop.
        let writer = Self::standalone(self.connection.clone(), true);
        let result = self.while_leading(act(&writer)).await;
        self.conflicted.set(writer.conflicted());
        result
    }

    /// The object as the last write left it, or would have left it in a dry run.
    pub fn last_answer<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.responses.borrow().last()?.answer.as_ref()?.json()).ok()
    }

    pub(crate) fn has_sent_dry_run(&self) -> bool {
        self.has_sent_dry_run.get()
    }

    pub(crate) fn take_responses(&self) -> Vec<WriteResponse> {
        self.responses.take()
    }

    /// The object of the last write that conflicted or was throttled.
    pub(crate) fn conflicted(&self) -> Option<ObjectRef> {
        self.conflicted.take()
    }

    async fn merge(&self, verb: Verb, object: &ObjectRef, before: &Value, after: &Value) -> Result<Written, Error> {
        let Some(patch) = merge_patch::between(before, after) else { return Ok(Written::Unchanged) };
        let patch = Patch::Merge(with_metadata(patch, "resourceVersion", decided_version(object)?)?);
        let params = PatchParams {
            field_manager: Some(self.connection.program.name.to_owned()),
            dry_run: self.dry_run,
            ..PatchParams::default()
        };
        let request = match verb.for_rbac() {
            (_, Some(subresource)) => requests(object).patch_subresource(subresource, object.name(), &params, &patch),
            (_, None) => requests(object).patch(object.name(), &params, &patch),
        };
        self.send(verb, object, request).await.map(|()| Written::Changed)
    }

    async fn send(
        &self,
        verb: Verb,
        object: &ObjectRef,
        request: Result<Request<Vec<u8>>, kube::core::request::Error>,
    ) -> Result<(), Error> {
        let request = request?;
        let place = hash((&object.resource().plural, object.key(), self.desired_state.get()));
        if verb == Verb::RecordStatus {
            self.limiter.permit_status(place)?;
        } else {
            self.limit_write_loops(place, object).await?;
        }
        let sent_at = Sequence::next();
        let answer = self.while_leading(self.connection.send(object.resource(), request)).await;
        // A delete that is complete is answered with a Status, or with the object as it last was.
        let answer = answer.and_then(|raw| match verb {
            Verb::Delete => Ok(Some(raw).filter(|raw| raw.metadata.lifecycle() == Lifecycle::Terminating)),
            _ => raw.named(object.name()).map(Some),
        });
        let answer = self.account(verb, object, answer)?;
        if verb == Verb::RecordStatus {
            self.limiter.count_status(place);
        } else {
            self.limiter.repairs.borrow_mut().count(place, Instant::now());
        }
        self.responses.borrow_mut().push(WriteResponse { object: object.clone(), sent_at, answer });
        Ok(())
    }

    /// Sends `request` only if we hold the lease, and abandons it if the lease runs out first.
    async fn while_leading<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        if !self.has_turn.take() {
            self.connection.rate_limiter.charge();
        }
        tokio::select! {
            biased;
            () = self.limiter.leadership.lost() => Err(Error::new(Cause::Postponed, "we no longer hold the lease")),
            answer = request => answer,
        }
    }

    async fn limit_write_loops(&self, place: u64, object: &ObjectRef) -> Result<(), Error> {
        let permit = self.limiter.repairs.borrow_mut().permit(place, Instant::now());
        match permit {
            Permit::Free => return Ok(()),
            Permit::Wait(until) => {
                return Err(Error::new(
                    Cause::WriteLoop,
                    "another client keeps undoing this repair, so it is retried with backoff",
                )
                .until(until));
            }
            Permit::Warn => self.warn_of_loop(object).await,
            Permit::Looping => {}
        }
        SHARED.write_loops.with_label_values(&[self.connection.program.name]).inc();
        Ok(())
    }

    fn account<T>(&self, verb: Verb, object: &ObjectRef, answer: Result<T, Error>) -> Result<T, Error> {
        let (rbac_verb, subresource) = verb.for_rbac();
        let answer = answer.map_err(|error| match error.cause {
            // What a create does not find is its namespace.
            Cause::NotFound if verb == Verb::Create => Error::new(Cause::Refused, error.to_string()),
            _ => error.needing(rbac_verb, object.resource(), subresource),
        });
        let outcome = match answer.as_ref().map_err(|error| error.cause) {
            Ok(_) => "success",
            Err(Cause::Conflict) => "conflict",
            Err(Cause::NotFound) => "gone",
            Err(_) => "error",
        };
        SHARED
            .writes
            .with_label_values(&[self.connection.program.name, rbac_verb, outcome])
            .inc_by(u64::from(!self.dry_run));
        SHARED.conflicts.with_label_values(&[self.connection.program.name]).inc_by(u64::from(outcome == "conflict"));
        if answer.as_ref().is_err_and(|error| error.is_lost_race() || error.throttled_until().is_some()) {
            self.conflicted.set(Some(object.clone()));
        }
        answer
    }
}

fn requests(object: &ObjectRef) -> kube::core::Request {
    client::requests(object.resource(), object.namespace())
}

/// An empty resourceVersion would make the write unconditional.
fn decided_version(object: &ObjectRef) -> Result<&str, Error> {
    if !object.is_stored() {
        return Err(Error::new(Cause::Refused, format!("{object} was not read from the cluster")));
    }
    Ok(object.version())
}

fn as_status(status: &impl Serialize) -> Result<Value, Error> {
    Ok(json!({"status": serde_json::to_value(status)?}))
}

fn with_metadata(body: Value, field: &str, value: &str) -> Result<serde_json::Map<String, Value>, Error> {
    let mut body: serde_json::Map<String, Value> = serde_json::from_value(body)?;
    let metadata = body.entry("metadata").or_insert_with(|| json!({})).as_object_mut();
    let metadata = metadata.ok_or_else(|| Error::new(Cause::Refused, "metadata is not a map"))?;
    metadata.insert(field.to_owned(), value.into());
    Ok(body)
}
