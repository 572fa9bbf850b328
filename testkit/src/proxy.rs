//! A loopback proxy between a controller and the real API server, for forcing races and faults.

use std::{
    collections::BTreeSet,
    io,
    net::SocketAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

use bytes::Bytes;
use futures::stream;
use http::{HeaderValue, Response, header};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use jiff::{Timestamp, fmt::rfc2822::DateTimePrinter};
use kube::client::Body;
use serde_json::json;
use tokio::{
    net::TcpListener,
    sync::watch,
    task::{JoinHandle, JoinSet, spawn_blocking},
};

use crate::{Api, Request, api::RUNTIME, control_plane::ControlPlane};

/// What becomes of one request.
pub enum Verdict {
    Pass,
    /// It is answered with this status code, and never reaches the API server.
    Fail(u16),
    /// As a proxy would, it is answered with this status code and a body that is no Status object.
    Text(u16, &'static str),
    /// As API Priority and Fairness would, it is answered with 429 and this `Retry-After`.
    Throttle(u64),
    /// The connection closes, and it never reaches the API server.
    Drop,
    /// The connection stays open and says nothing.
    Silence,
    /// It reaches the API server, and then the connection closes.
    LoseReply,
    /// It reaches the API server, and this runs before the reply is passed on.
    Then(Box<dyn FnOnce() + Send>),
}

type Judge = Arc<dyn Fn(&Request) -> Verdict + Send + Sync>;
type Reply = Response<UnsyncBoxBody<Bytes, io::Error>>;

#[derive(Clone)]
struct Rules {
    /// Asked first. The judge sees only what it passes.
    noise: Judge,
    judge: Judge,
    held: BTreeSet<String>,
    /// Watches from an earlier epoch have ended.
    epoch: u64,
    /// Whether they end with a 410, or with a broken connection.
    expired: bool,
    /// Replaces the `Date` header of each response.
    date: Option<HeaderValue>,
    unconditional_writes: Arc<Mutex<Vec<Request>>>,
    response_bytes: Arc<AtomicU32>,
}

pub struct Proxy {
    address: SocketAddr,
    rules: watch::Sender<Rules>,
    server: JoinHandle<()>,
}

impl Proxy {
    pub(crate) fn start(plane: &ControlPlane) -> Self {
        // The controller's own token passes through, so RBAC and the audit log see the controller.
        let upstream = Api::connect(&plane.kubeconfig_for(&plane.server, &json!({}), "default")).expect("a client");
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).expect("a free port");
        let address = listener.local_addr().expect("a bound port");
        let (pass, (held, epoch, expired, date, unconditional_writes, response_bytes)): (Judge, _) =
            (Arc::new(|_| Verdict::Pass), Default::default());
        let (rules, current) = watch::channel(Rules {
            noise: pass.clone(),
            judge: pass,
            held,
            epoch,
            expired,
            date,
            unconditional_writes,
            response_bytes,
        });
        let server = RUNTIME.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let _ = stream.set_nodelay(true);
                let (upstream, current) = (upstream.clone(), current.clone());
                let service = service_fn(move |request| forward(request, upstream.clone(), current.clone()));
                connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Self { address, rules, server }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Decides on each request from now on. `judge` may block, and may use the cluster.
    pub fn intercept(&self, judge: impl Fn(&Request) -> Verdict + Send + Sync + 'static) {
        self.rules.send_modify(|rules| rules.judge = Arc::new(judge));
    }

    /// A second set of rules, which comes first and which [`heal`](Self::heal) leaves in place.
    pub(crate) fn add_noise(&self, noise: impl Fn(&Request) -> Verdict + Send + Sync + 'static) {
        self.rules.send_modify(|rules| rules.noise = Arc::new(noise));
    }

    /// The updates that came without a resourceVersion, and the deletes without that or a UID.
    pub(crate) fn unconditional_writes(&self) -> Vec<Request> {
        self.rules.borrow().unconditional_writes.lock().expect("never poisoned").clone()
    }

    /// The bytes in the bodies of the responses since the last call.
    pub fn take_response_bytes(&self) -> u32 {
        self.rules.borrow().response_bytes.swap(0, Ordering::Relaxed)
    }

    /// Forces a race: `other_client` runs just before the first matching request goes through.
    pub fn before_first(
        &self,
        matches: impl Fn(&Request) -> bool + Send + Sync + 'static,
        other_client: impl FnOnce() + Send + 'static,
    ) {
        let other_client = Mutex::new(Some(other_client));
        self.intercept(move |request| {
            let first = other_client.lock().expect("never poisoned").take_if(|_| matches(request));
            if let Some(other_client) = first {
                other_client();
            }
            Verdict::Pass
        });
    }

    /// Makes the watches of one resource, such as `jobs`, lag until [`heal`](Self::heal).
    pub fn hold_watches(&self, resource: &str) {
        self.rules.send_modify(|rules| rules.held.extend([resource.to_owned()]));
    }

    /// Ends every open watch with a 410. Events that were held are lost.
    pub fn expire_watches(&self) {
        self.rules.send_modify(|rules| (rules.epoch, rules.expired) = (rules.epoch + 1, true));
    }

    /// Breaks the connection of every open watch.
    pub fn cut_watches(&self) {
        self.rules.send_modify(|rules| (rules.epoch, rules.expired) = (rules.epoch + 1, false));
    }

    /// Has the API server's clock seem to stand at `time`, for ages that a test can't set, such as a deletion's.
    pub fn set_clock(&self, time: Timestamp) {
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&time).expect("a year with four digits");
        self.rules.send_modify(|rules| rules.date = date.parse().ok());
    }

    /// Passes everything again, starting with the events that were held.
    pub fn heal(&self) {
        self.intercept(|_| Verdict::Pass);
        self.rules.send_modify(|rules| rules.held.clear());
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn forward(incoming: http::Request<Incoming>, upstream: Api, rules: watch::Receiver<Rules>) -> io::Result<Reply> {
    let (mut head, body) = incoming.into_parts();
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let request = describe(&head);
    let (Rules { noise, judge, date, unconditional_writes, response_bytes, .. }, judged) =
        (rules.borrow().clone(), request.clone());
    if request.is_repair() && !has_preconditions(&request, &body) {
        unconditional_writes.lock().expect("never poisoned").push(request.clone());
    }
    let decide = move || match noise(&judged) {
        Verdict::Pass => judge(&judged),
        verdict => verdict,
    };
    let verdict = spawn_blocking(decide).await?;
    match verdict {
        Verdict::Fail(code) => return Ok(failure(code)),
        Verdict::Text(code, text) => return Ok(reply(Response::builder().status(code), text.to_owned())),
        Verdict::Throttle(seconds) => {
            let head = Response::builder().status(429).header(header::RETRY_AFTER, seconds);
            return Ok(reply(head, "Too many requests, please try again later.\n".to_owned()));
        }
        Verdict::Drop => return Err(io::ErrorKind::ConnectionReset.into()),
        Verdict::Silence => return std::future::pending().await,
        _ => {}
    }
    head.headers.remove(header::HOST);
    let mut response =
        upstream.0.send(http::Request::from_parts(head, Body::from(body))).await.map_err(io::Error::other)?;
    if let Some(date) = date {
        response.headers_mut().insert(header::DATE, date);
    }
    match verdict {
        Verdict::LoseReply => return Err(io::ErrorKind::ConnectionReset.into()),
        Verdict::Then(afterwards) => spawn_blocking(afterwards).await?,
        _ => {}
    }
    let response = if request.verb == "watch" && response.status().is_success() {
        response.map(|events| gated(events, request.resource, rules))
    } else {
        response.map(|body| body.map_err(io::Error::other).boxed_unsync())
    };
    let count = move |frame: Frame<Bytes>| {
        let length = frame.data_ref().map_or(0, Bytes::len);
        response_bytes.fetch_add(length.try_into().expect("a small frame"), Ordering::Relaxed);
        frame
    };
    Ok(response.map(|body| body.map_frame(count).boxed_unsync()))
}

/// Passes whole lines of a watch, unless it is held or has expired.
fn gated(events: Body, resource: String, rules: watch::Receiver<Rules>) -> UnsyncBoxBody<Bytes, io::Error> {
    let epoch = rules.borrow().epoch;
    let lines = stream::unfold(Some((events, resource, rules)), move |open| async move {
        let (mut events, resource, mut rules) = open?;
        let lines = tokio::select! {
            lines = next_lines(&mut events) => lines,
            _ = rules.wait_for(|rules| rules.epoch != epoch) => None,
        };
        let now = rules.wait_for(|rules| rules.epoch != epoch || !rules.held.contains(&resource)).await.ok()?.clone();
        if now.epoch != epoch && !now.expired {
            return Some((Err(io::ErrorKind::ConnectionReset.into()), None));
        }
        if now.epoch != epoch {
            let gone =
                json!({"kind": "Status", "status": "Failure", "reason": "Expired", "code": 410, "message": "too old"});
            return Some((Ok(Frame::data(format!("{{\"type\":\"ERROR\",\"object\":{gone}}}\n").into())), None));
        }
        Some((Ok(Frame::data(lines?)), Some((events, resource, rules))))
    });
    StreamBody::new(lines).boxed_unsync()
}

async fn next_lines(events: &mut Body) -> Option<Bytes> {
    let mut lines = Vec::new();
    while !lines.ends_with(b"\n") {
        lines.extend_from_slice(&events.frame().await?.ok()?.into_data().ok()?);
    }
    Some(lines.into())
}

fn failure(code: u16) -> Reply {
    let status =
        json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": "injected fault"});
    reply(Response::builder().status(code).header(header::CONTENT_TYPE, "application/json"), status.to_string())
}

fn reply(head: http::response::Builder, body: String) -> Reply {
    head.body(Full::from(body).map_err(io::Error::other).boxed_unsync()).expect("a valid code")
}

fn has_preconditions(write: &Request, body: &[u8]) -> bool {
    let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let required: &[&str] = match &*write.verb {
        "create" => &[],
        "delete" => &["/preconditions/uid", "/preconditions/resourceVersion"],
        _ => &["/metadata/resourceVersion"],
    };
    required
        .iter()
        .all(|field| body.pointer(field).is_some_and(|value| value.as_str().is_some_and(|text| !text.is_empty())))
}

fn describe(head: &http::request::Parts) -> Request {
    let segments: Vec<_> = head.uri.path().split('/').skip(1).collect();
    let path = segments.get(if segments[0] == "api" { 2.. } else { 3.. }).unwrap_or_default();
    let (namespace, path) = match path {
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        _ => ("", path),
    };
    let [resource, name, subresource] =
        std::array::from_fn(|place| path.get(place).copied().unwrap_or_default().to_owned());
    let verb = match head.method.as_str() {
        "GET" if head.uri.query().is_some_and(|query| query.contains("watch=true")) => "watch",
        "GET" if name.is_empty() => "list",
        "POST" => "create",
        "PUT" => "update",
        other => &other.to_lowercase(),
    };
    let (verb, namespace, path) = (verb.to_owned(), namespace.to_owned(), head.uri.path().to_owned());
    Request {
        verb,
        resource,
        subresource,
        namespace,
        name,
        path,
        query: head.uri.query().unwrap_or_default().to_owned(),
        code: 0,
    }
}
