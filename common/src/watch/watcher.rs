//! Runs kube-runtime's watcher on one source, and turns its events into updates.

use std::{convert::Infallible, future::ready, sync::Arc};

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use http::{Request, Response};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::{
    Api, Client,
    client::Body,
    runtime::watcher::{self, Config, Event, watcher},
};

use super::{lists::Lists, liveness::Liveness, object::Watched, outbox::Outbox, update::Update};
use crate::{Connection, Error, Source, client::WATCH_SECONDS};

/// The service that the watcher sends its requests to.
struct Service {
    connection: Connection,
    source: Source,
    outbox: Outbox,
    lists: Lists,
    liveness: Liveness,
}

/// After an error, the watcher goes on where it was when it is polled again. The stream ends if only a new list helps.
pub(super) fn watch(connection: &Connection, source: &Source) -> impl Stream<Item = Result<Update, Error>> + use<> {
    let (outbox, lists, liveness) = Default::default();
    let service = Arc::new(Service { connection: connection.clone(), source: source.clone(), outbox, lists, liveness });
    let (below, outbox) = (service.clone(), service.outbox.clone());
    let client = Client::new(tower::service_fn(move |request| below.clone().call(request)), "");
    let api: Api<Watched> = match source.namespace() {
        Some(namespace) => Api::namespaced_with(client, namespace, &source.resource),
        None => Api::all_with(client, &source.resource),
    };
    let config = Config {
        label_selector: source.labels.as_deref().map(str::to_owned),
        field_selector: source.field_selector(),
        ..Config::default().timeout(WATCH_SECONDS)
    };
    outbox.messages(watcher(api, config).then(move |event| service.clone().report(event)).boxed())
}

impl Service {
    async fn call(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> Result<Response<impl hyper::body::Body<Data = Bytes, Error = Infallible>>, Error> {
        let Self { connection, source, outbox, lists, liveness } = &*self;
        // kube labels each request with its verb.
        let body = if request.extensions().get::<&str>() == Some(&"watch") {
            liveness.open(connection, source, outbox, request.map(|_| Vec::new())).await?.boxed()
        } else {
            stream::once(ready(lists.answer(connection, source, outbox).await?)).boxed()
        };
        Ok(Response::new(StreamBody::new(body.map(|bytes| Ok(Frame::data(bytes))))))
    }

    async fn report(self: Arc<Self>, event: watcher::Result<Event<Watched>>) {
        match event {
            Ok(Event::Apply(object)) => self.outbox.send(Some(Ok(Update::Applied(object.raw)))).await,
            Ok(Event::Delete(object)) => self.outbox.send(Some(Ok(Update::Deleted(object.raw.metadata)))).await,
            Ok(Event::InitDone) => self.liveness.listed(),
            Ok(Event::Init | Event::InitApply(_)) => {}
            Err(error) => {
                // The watcher skips an event that does not parse, so the state may now lack a change.
                let has_skipped = matches!(error, watcher::Error::WatchFailed(_));
                let error = match error {
                    watcher::Error::InitialListFailed(error) | watcher::Error::WatchStartFailed(error) => error.into(),
                    watcher::Error::WatchError(status) => Error::from(&*status),
                    watcher::Error::WatchFailed(_) => Error::unexpected_response("a watch event does not parse"),
                    watcher::Error::NoResourceVersion => Error::unexpected_response("it has no resourceVersion"),
                };
                self.liveness.broke(&error);
                self.outbox.send(Some(Err(error))).await;
                if has_skipped {
                    self.outbox.send(None).await;
                }
            }
        }
    }
}
