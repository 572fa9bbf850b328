//! Gets, lists and watches.

use std::sync::Arc;

use kube::{
    api::{GetParams, ListParams, WatchParams},
    core::Status,
};
use serde::Deserialize;

use super::{
    Connection, Form, Listed, Pager,
    body::{self, BodyReader},
    requests,
};
use crate::{
    Cause, Error, ObjectRef, Source,
    types::{PartialObject, RawObject},
};

/// The server ends each watch after this long, so a silent connection is noticed soon after.
pub(crate) const WATCH_SECONDS: u32 = 60;

pub(crate) struct WatchStream(BodyReader);

/// Unlike kube's, it skips all but the metadata of an object that is gone.
#[derive(Deserialize)]
#[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
pub(crate) enum WatchEvent {
    Added(RawObject),
    Modified(RawObject),
    Deleted(PartialObject),
    Bookmark(PartialObject),
    Error(Box<Status>),
}

impl WatchStream {
    /// `None` when the server has ended the watch. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<WatchEvent>, Error> {
        let line = self.0.line().await?;
        line.map(|line| serde_json::from_str(body::text(&line)?).map_err(Error::unexpected_response)).transpose()
    }
}

impl Connection {
    /// Reads one object live. `None` means that the API server named it as not found.
    pub(crate) async fn get(&self, source: &Source, name: &str) -> Result<Option<RawObject>, Error> {
        let request = requests(&source.resource, source.namespace.as_deref()).get(name, &GetParams::default())?;
        self.rate_limiter.charge();
        match self.send(&source.resource, request).await {
            Ok(raw) => raw.named(name).map(Some),
            Err(error) if error.cause == Cause::NotFound => Ok(None),
            Err(error) => Err(error.needing("get", &source.resource, None)),
        }
    }

    /// Reads all of `source` live.
    pub(crate) async fn read(&self, source: &Source, mut each: impl FnMut(RawObject)) -> Result<(), Error> {
        match (&source.name, source.has_selector()) {
            (Some(group), _) if source.is_discovery() => {
                self.discover(group).await?.map(|json| RawObject::parse(&json)).transpose()?.map(each);
            }
            (Some(name), false) if !source.in_any_namespace => drop(self.get(source, name).await?.map(each)),
            _ => {
                let mut pager = Pager::new(self, source);
                let needing_list = |error: Error| error.needing("list", &source.resource, None);
                while let Listed::Object(raw) = pager.next().await.map_err(needing_list)? {
                    each(raw);
                }
            }
        }
        Ok(())
    }

    /// Reads all of `source` live, and passes each object to `each` with its JSON.
    pub async fn read_json(&self, source: &Source, mut each: impl FnMut(ObjectRef, &str)) -> Result<(), Error> {
        let resource = Arc::new(source.resource.clone());
        self.read(source, |raw| each(raw.metadata.object(&resource), raw.json())).await
    }

    /// Watches `source` for the changes after `version`.
    pub(crate) async fn watch(&self, source: &Source, version: &str) -> Result<WatchStream, Error> {
        let mut params = WatchParams::default().timeout(WATCH_SECONDS);
        params.label_selector = source.labels.as_deref().map(str::to_owned);
        params.field_selector = source.field_selector();
        let request = requests(&source.resource, source.namespace.as_deref()).watch(&params, version)?;
        Ok(WatchStream(self.open(&source.resource, Form::Object, request).await?.without_deadline()))
    }

    /// The storage's latest resourceVersion, from a list of one object.
    pub(crate) async fn latest_version(&self, source: &Source) -> Result<String, Error> {
        let params = ListParams { limit: Some(1), field_selector: source.field_selector(), ..ListParams::default() };
        let request = requests(&source.resource, source.namespace.as_deref()).list(&params)?;
        self.rate_limiter.charge();
        let list = self.open(&source.resource, Form::List, request).await?.parse(RawObject::parse).await?;
        Ok(list.metadata.version().to_owned())
    }
}
