//! Why a request failed, in terms that a plan can act on.

use std::{error::Error as _, iter, sync::Arc, time::Duration};

use kube::core::Status;
use tokio::time::Instant;

use crate::{Resource, text};

/// The API server asks for 32 s at most. A mistaken header must not stop us for good.
const LONGEST_RETRY_AFTER: Duration = Duration::from_mins(1);

/// Ends the process with exit code 2 and one line.
pub type Fatal = Box<dyn std::error::Error>;

/// A failed read or write. The message names the cause and, where we know it, the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub cause: Cause,
    message: Arc<str>,
    /// Set when the server sent `Retry-After`, or the writer itself held the write back.
    pub(crate) retry_at: Option<Instant>,
    /// The response took too long, so a smaller request may succeed.
    pub(crate) timed_out: bool,
    /// The response was a 429, so the request had no effect.
    pub(crate) is_too_many_requests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Someone else wrote or created the object first.
    Conflict,
    /// A NotFound that names an object.
    NotFound,
    /// The kind itself is not served: the response was a 404, and discovery agrees.
    NotServed,
    /// The resourceVersion that a watch or a page asked for is too old.
    Expired,
    /// RBAC lacks a rule.
    Forbidden,
    /// Validation, a quota or an admission policy said no. Asking again won't help by itself.
    Refused,
    /// A 429 or a 5xx, which includes a webhook that can't be reached, or any failure that a proxy answered.
    Unavailable,
    /// No answer, or our credentials were not accepted. A write may have landed all the same.
    Unreachable,
    /// Someone keeps undoing this repair, so we are backing off.
    WriteLoop,
    /// It is too early for this write, or no longer ours to send.
    Postponed,
    /// A snapshot of a cluster lacks these objects, so nothing is known about them.
    NotCaptured,
}

impl Error {
    pub fn new(cause: Cause, message: impl AsRef<str>) -> Self {
        Self {
            cause,
            message: text::printable(message.as_ref()).into(),
            retry_at: None,
            timed_out: false,
            is_too_many_requests: false,
        }
    }

    pub(crate) fn until(mut self, retry_at: Instant) -> Self {
        self.retry_at = Some(retry_at);
        self
    }

    /// Puts `what` before the message.
    #[must_use]
    pub fn context(self, what: impl std::fmt::Display) -> Self {
        let message = format!("{what}: {self}");
        self.reworded(&message)
    }

    pub(crate) fn reworded(self, message: &str) -> Self {
        Self { message: text::printable(message).into(), ..self }
    }

    /// A response that claims success, and is not what an API server sends.
    pub(crate) fn unexpected_response(why: impl std::fmt::Display) -> Self {
        let why = text::without_value(&why.to_string());
        Self::new(Cause::Unavailable, format!("the response is not that of a Kubernetes API server: {why}"))
    }

    pub(crate) fn timing_out(self) -> Self {
        Self { timed_out: true, ..self }
    }

    pub(crate) fn retry_after(self, wait: Duration) -> Self {
        self.until(Instant::now() + wait.min(LONGEST_RETRY_AFTER))
    }

    /// When to try again, if the server is shedding load and has said so.
    pub(crate) fn throttled_until(&self) -> Option<Instant> {
        self.retry_at.filter(|_| self.cause == Cause::Unavailable)
    }

    /// Whether only a person can make the request succeed.
    pub fn is_terminal(&self) -> bool {
        matches!(self.cause, Cause::Forbidden | Cause::Refused | Cause::NotServed)
    }

    /// Whether a watch that ends with this is in good health.
    pub(crate) fn is_routine(&self) -> bool {
        matches!(self.cause, Cause::NotServed | Cause::Expired)
    }

    /// Whether the object changed or went while we were deciding.
    pub(crate) fn is_lost_race(&self) -> bool {
        matches!(self.cause, Cause::Conflict | Cause::NotFound)
    }

    /// Adds the rule to grant, if a missing permission is the cause.
    pub(crate) fn needing(self, verbs: &str, resource: &Resource, subresource: Option<&str>) -> Self {
        if self.cause != Cause::Forbidden {
            return self;
        }
        let Resource { group, plural, .. } = resource;
        let subresource = subresource.map(|name| format!("/{name}")).unwrap_or_default();
        let rule = format!("{{apiGroups: [{group:?}], resources: [{plural}{subresource}], verbs: [{verbs}]}}");
        Self::new(self.cause, format!("{self}; grant the rule {rule}"))
    }
}

impl From<&Status> for Error {
    fn from(status: &Status) -> Self {
        let names_an_object = status.details.as_ref().is_some_and(|details| !details.name.is_empty());
        // After an etcd restore, the version that we know may not exist yet.
        let mut causes = status.details.iter().flat_map(|details| &details.causes);
        let is_from_the_future = causes.any(|cause| cause.reason == "ResourceVersionTooLarge");
        let cause = match status.code {
            401 => {
                let message = "the API server did not accept our credentials; log in again or check --kubeconfig";
                return Self::new(Cause::Unreachable, message);
            }
            // Admission answers 403 too. Only the authorizer words it this way.
            403 if status.message.contains("is forbidden: User ") => Cause::Forbidden,
            404 if names_an_object => Cause::NotFound,
            404 => Cause::NotServed,
            409 => Cause::Conflict,
            410 => Cause::Expired,
            _ if is_from_the_future => Cause::Expired,
            ..=399 | 408 | 429 | 500.. => Cause::Unavailable,
            _ => Cause::Refused,
        };
        let error = Self::new(cause, &status.message);
        match status.details.as_ref().map_or(0, |details| details.retry_after_seconds) {
            seconds @ 1.. if cause == Cause::Unavailable => error.retry_after(Duration::from_secs(seconds.into())),
            _ => error,
        }
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match &error {
            kube::Error::Api(status) => Self::from(&**status),
            kube::Error::BuildRequest(error) => Self::new(Cause::Refused, error.to_string()),
            kube::Error::Service(inner) if let Some(ours) = inner.downcast_ref::<Self>() => ours.clone(),
            _ => {
                let root = iter::successors(error.source(), |&error| error.source()).last();
                Self::new(Cause::Unreachable, root.map_or_else(|| error.to_string(), ToString::to_string))
            }
        }
    }
}

impl From<kube::core::request::Error> for Error {
    fn from(error: kube::core::request::Error) -> Self {
        Self::new(Cause::Refused, error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(Cause::Refused, format!("unexpected JSON: {}", text::without_value(&error.to_string())))
    }
}
