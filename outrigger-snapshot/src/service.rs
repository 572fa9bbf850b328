//! Answers GET requests from a snapshot, as an API server would.
//!
//! What was not collected is never a 404, which reads as "none exist", nor a 403, on which a plan may
//! carry on. It is an error with [`Cause::NotCaptured`].

use std::{collections::BTreeSet, fmt::Display, io, iter, sync::Arc};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::body::Frame;
use kube::Client;
use outrigger_common::{Cause, Connection, Error, program};
use serde_json::{Value, json};

use super::{Snapshot, coverage::Gap, kinds::GroupResource, object::Object, packed::Unpacker, selector::Selectors};

impl Snapshot {
    /// With `only`, the cluster seems to consist of those namespaces. That suits only a plan that
    /// decides each namespace on its own.
    pub fn connect(self: &Arc<Self>, only: Option<Vec<Arc<str>>>) -> Connection {
        Server { snapshot: self.clone(), only: only.map(BTreeSet::from_iter), admits_gaps: true }.connect()
    }

    /// Answers with whatever the snapshot holds, so an object that is not in an answer may still have existed.
    pub fn connect_to_contents(self: &Arc<Self>) -> Connection {
        Server { snapshot: self.clone(), only: None, admits_gaps: false }.connect()
    }
}

struct Server {
    snapshot: Arc<Snapshot>,
    only: Option<BTreeSet<Arc<str>>>,
    admits_gaps: bool,
}

type Body = UnsyncBoxBody<Bytes, io::Error>;
type Answer = Result<Response<Body>, Error>;

impl Server {
    fn connect(self) -> Connection {
        let service = tower::service_fn(move |request| std::future::ready(self.respond(&request)));
        Connection::from_client(Client::new(service, "default"), program!())
    }

    fn respond(&self, request: &Request<kube::client::Body>) -> Answer {
        if request.method() != Method::GET {
            return Err(Error::new(Cause::Refused, "a snapshot can only be read"));
        }
        let selectors = Selectors::parse(request.uri().query().unwrap_or_default()).map_err(not_captured)?;
        let path: Vec<_> = request.uri().path().split('/').skip(1).collect();
        let (group, version, rest) = match path.as_slice() {
            ["apis"] => return self.groups(),
            ["api", version, rest @ ..] => ("", *version, rest),
            ["apis", group, version, rest @ ..] => (*group, *version, rest),
            _ => return Err(not_captured(format!("a snapshot has no {}", request.uri().path()))),
        };
        let resource = |plural| GroupResource::new(group, plural);
        let accepted = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok());
        let is_partial = accepted.is_some_and(|types| types.contains("as=PartialObjectMetadata"));
        match *rest {
            [] => Ok(self.resources(group, version)),
            [plural] => self.list(&resource(plural), None, &selectors, is_partial),
            [plural, name] => self.get(&resource(plural), None, name),
            ["namespaces", namespace, plural] => self.list(&resource(plural), Some(namespace), &selectors, is_partial),
            ["namespaces", namespace, plural, name] => self.get(&resource(plural), Some(namespace), name),
            _ => Err(not_captured(format!("a snapshot has no {}", request.uri().path()))),
        }
    }

    /// The objects are decompressed one by one, as the client reads them.
    fn list(
        &self,
        resource: &GroupResource,
        namespace: Option<&str>,
        selectors: &Selectors,
        is_partial: bool,
    ) -> Answer {
        let (mut objects, mut unpacker) = (Vec::new(), Unpacker::default());
        for object in self.snapshot.newest(resource, namespace).iter().filter(|it| self.is_shown(resource, it)) {
            objects.extend(selectors.matches(object, &mut unpacker).map_err(not_captured)?.then(|| object.clone()));
        }
        let is_found_by_name = selectors.name.is_some() && !objects.is_empty();
        if !is_found_by_name && !self.is_served(resource, namespace, selectors.name.as_deref())? {
            return Ok(not_found(None));
        }
        let items = objects.into_iter().enumerate().map(move |(place, object)| {
            let comma = if place == 0 { "" } else { "," }.as_bytes();
            Ok(if is_partial {
                [comma, &object.partial_json(&mut unpacker)?].concat()
            } else {
                [comma, object.json(&mut unpacker)?].concat()
            })
        });
        let [start, end] =
            [r#"{"metadata":{"resourceVersion":"1"},"items":["#, "]}"].map(|it| iter::once(Ok(it.into())));
        let frames = start.chain(items).chain(end).map(|bytes| bytes.map(|bytes| Frame::data(Bytes::from(bytes))));
        Ok(Response::new(StreamBody::new(futures::stream::iter(frames)).boxed_unsync()))
    }

    fn get(&self, resource: &GroupResource, namespace: Option<&str>, name: &str) -> Answer {
        Ok(match self.snapshot.find(resource, namespace, name).filter(|it| self.is_shown(resource, it)) {
            Some(object) => ok(object.json(&mut Unpacker::default()).map_err(not_captured)?.to_vec()),
            None => not_found(self.is_served(resource, namespace, Some(name))?.then_some(name)),
        })
    }

    fn is_shown(&self, resource: &GroupResource, object: &Object) -> bool {
        self.only.as_ref().is_none_or(|only| {
            let home =
                if *resource == GroupResource::namespaces() { Some(&object.name) } else { object.namespace.as_ref() };
            home.is_none_or(|home| only.contains(home.as_str()))
        })
    }

    /// Fails if the snapshot may lack objects that existed.
    fn is_served(&self, resource: &GroupResource, namespace: Option<&str>, name: Option<&str>) -> Result<bool, Error> {
        if !self.admits_gaps {
            return Ok(true);
        }
        let snapshot = &self.snapshot;
        let is_in_view = |only: &BTreeSet<Arc<str>>| {
            !only.is_empty() && only.iter().all(|name| snapshot.covers_for_check(resource, Some(name)).is_ok())
        };
        match snapshot.covers(resource, namespace) {
            Ok(()) => Ok(true),
            Err(Gap::NotServed) => Ok(false),
            Err(_) if namespace.is_none() && self.only.as_ref().is_some_and(is_in_view) => Ok(true),
            Err(Gap::Unreadable(error)) => Err(not_captured(error)),
            Err(Gap::NotCollected) => Err(not_captured(match name {
                Some(name) => format!("the snapshot has no {resource} named {name}"),
                None => snapshot.not_collected(resource, namespace.as_slice()),
            })),
        }
    }

    /// Discovery is how a client proves that a resource is not served, so it needs every CRD.
    fn groups(&self) -> Answer {
        self.is_served(&GroupResource::crds(), None, None)?;
        let groups = self.snapshot.groups().into_iter().map(|group| {
            let versions: BTreeSet<_> = self.snapshot.served_in(&group).into_values().flat_map(|served| served.versions).collect();
            json!({"name": group, "versions": versions.iter().map(|version| json!({"version": version})).collect::<Value>()})
        });
        Ok(ok(json!({"groups": groups.collect::<Value>()}).to_string()))
    }

    fn resources(&self, group: &str, version: &str) -> Response<Body> {
        let resources = self
            .snapshot
            .served_in(group)
            .into_iter()
            .filter(|(_, served)| served.versions.iter().any(|it| it == version))
            .map(|(resource, served)| {
                json!({"name": resource.plural, "kind": served.kind, "namespaced": served.namespaced,
                   "shortNames": served.short_names, "verbs": ["get", "list", "delete"]})
            });
        ok(json!({"resources": resources.collect::<Value>()}).to_string())
    }
}

fn ok(json: impl Into<Bytes>) -> Response<Body> {
    Response::new(Full::new(json.into()).map_err(io::Error::other).boxed_unsync())
}

/// With a name, the object does not exist. Without, the resource is not served.
fn not_found(name: Option<&str>) -> Response<Body> {
    let status = json!({
        "apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "NotFound", "code": 404,
        "message": "not found in the snapshot", "details": {"name": name.unwrap_or_default()},
    });
    let mut response = ok(status.to_string());
    *response.status_mut() = StatusCode::NOT_FOUND;
    response
}

fn not_captured(why: impl Display) -> Error {
    Error::new(Cause::NotCaptured, why.to_string())
}
