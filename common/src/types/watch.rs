//! What a controller asks to see, and how it is told.

use serde::de::DeserializeOwned;

use crate::{Error, ObjectRef, Source, text, types::RawObject};

/// Keeps a controller told about the objects of one [`Source`]. No two may cover the same object.
pub struct Watch<Event> {
    pub(crate) source: Source,
    pub(crate) required: bool,
    pub(crate) consequence: Option<&'static str>,
    pub(crate) project: Box<Projection<Event>>,
}

type Projection<Event> = dyn Fn(ObjectRef, Option<&str>) -> Event;

impl<Event> Watch<Event> {
    /// `T` names only the fields that the decision needs; the rest of the object is never built.
    pub fn new<T: DeserializeOwned>(source: Source, wrap: impl Fn(Change<T>) -> Event + 'static) -> Self {
        let project = move |object, json: Option<&str>| wrap(Change { object, value: json.map(parse) });
        Self { source, required: true, consequence: None, project: Box::new(project) }
    }

    /// Plans go on while this watch is syncing or failing, so they must check its status.
    #[must_use]
    pub fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    /// What a user loses while this watch fails, to end the warning about it with.
    #[must_use]
    pub fn or_else(mut self, consequence: &'static str) -> Self {
        self.consequence = Some(consequence);
        self
    }

    /// For tests of plans: what the controller observes when this watch shows the object in `json`.
    pub fn parse(&self, json: &str) -> Result<Event, Error> {
        let raw = RawObject::parse(json)?;
        Ok((self.project)(raw.metadata.object(&self.source.resource.clone().into()), Some(json)))
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    // Keeping track of the path is slow, so it is done only after a failure.
    serde_json::from_str(json)
        .or_else(|_| Ok(serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))?))
}

/// A change to one object.
#[derive(Debug)]
pub struct Change<T> {
    pub object: ObjectRef,
    /// `None` when the object is gone.
    pub value: Option<Result<T, Unreadable>>,
}

impl<T> Change<T> {
    pub fn present(object: ObjectRef, value: T) -> Self {
        Self { object, value: Some(Ok(value)) }
    }

    pub fn gone(object: ObjectRef) -> Self {
        Self { object, value: None }
    }

    /// Reduces what was parsed to what is worth keeping.
    pub fn map<U>(self, reduce: impl FnOnce(T) -> U) -> Change<U> {
        self.filter_map(|value| Some(reduce(value)))
    }

    /// Like [`map`](Self::map), but treats an object that can't matter as gone.
    pub fn filter_map<U>(self, reduce: impl FnOnce(T) -> Option<U>) -> Change<U> {
        Change { object: self.object, value: self.value.and_then(|value| value.map(reduce).transpose()) }
    }
}

/// Why an object that exists does not parse, starting with the path of the field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(Box<str>);

impl Unreadable {
    pub fn new(why: &str) -> Self {
        Self(text::printable(why).into())
    }
}

impl From<serde_path_to_error::Error<serde_json::Error>> for Unreadable {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        // A position in the API server's one-line JSON helps nobody, and changes with every write.
        let position = format!(" at line {} column {}", error.inner().line(), error.inner().column());
        Self::new(&text::without_value(error.to_string().trim_end_matches(&position)))
    }
}

/// How far a watch can be trusted. Only `Synced` proves that an object is absent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchStatus {
    Synced,
    /// The API is not served: its CRD is not installed.
    Absent,
    Syncing,
    Failing(Error),
}

impl WatchStatus {
    pub fn is_synced(&self) -> bool {
        *self == Self::Synced
    }

    /// Whether the state holds all that the API server has to say.
    pub fn is_current(&self) -> bool {
        matches!(self, Self::Synced | Self::Absent)
    }
}
