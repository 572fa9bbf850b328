//! Gets, lists and watches.

use std::{sync::Arc, time::Duration};

use http::Request;
use kube::api::GetParams;

use super::{BodyReader, Connection, Form, Listed, Pager, requests};
use crate::{Cause, Error, ObjectRef, Resource, Source, types::RawObject};

/// The server ends each watch after this long, so a silent connection is noticed soon after.
pub(crate) const WATCH_SECONDS: u32 = 60;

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
                    // A snapshot never makes us wait, and a deadline has to be noticed all the same.
                    tokio::task::coop::consume_budget().await;
                }
            }
        }
        Ok(())
    }

    /// Reads all of `source` live, and passes each object to `each` with its JSON.
    pub async fn read_json(&self, source: &Source, mut each: impl FnMut(ObjectRef, &str)) -> Result<(), Error> {
        let (resource, mut namespace) = (Arc::new(source.resource.clone()), None);
        self.read(source, |raw| each(raw.metadata.object_beside(&resource, &mut namespace), raw.json())).await
    }

    /// Sends a watcher's request, and returns when its events begin.
    pub(crate) async fn watch(&self, resource: &Resource, request: Request<Vec<u8>>) -> Result<BodyReader, Error> {
        // A little later, the watcher would give up on the request without reporting an error.
        let timeout = self.timeout.min(Duration::from_secs(WATCH_SECONDS.into()));
        Ok(Self { timeout, ..self.clone() }.open(resource, Form::Object, request).await?.without_deadline())
    }
}
