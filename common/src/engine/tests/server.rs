//! An API server in memory, with one kind. It runs on tokio's paused clock.

use std::{
    collections::{BTreeMap, VecDeque},
    convert::Infallible,
    io,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, channel::mpsc, stream};
use http::{Request, Response, header};
use http_body_util::{StreamBody, combinators::UnsyncBoxBody};
use hyper::body::Frame;
use jiff::{Timestamp, fmt::rfc2822::DateTimePrinter};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Connection, Resource};

pub const THINGS: Resource = Resource::new("example.com", "v1", "Thing", "things");
const COLLECTION: &str = "/apis/example.com/v1/things";

type Reply = Response<UnsyncBoxBody<Bytes, io::Error>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Discover,
    List,
    Watch,
    Get,
    Delete,
    Event,
}

/// A response that takes the place of the real one.
#[derive(Clone)]
pub enum Fault {
    /// A Status object from the API server.
    Status(u16),
    /// Any other body.
    Text(u16, &'static str),
    RetryAfter(u16, u64),
    Silence,
    /// Half of the real body, and then a broken connection.
    CutOff,
    /// Lets one request through, so that the next fault hits a later one.
    None,
}

#[derive(Clone, Debug)]
pub struct Logged {
    pub verb: Verb,
    pub query: BTreeMap<String, String>,
    pub at: Instant,
}

#[derive(Clone)]
pub struct Server(Arc<Mutex<Storage>>);

pub struct Storage {
    pub version: u64,
    pub things: BTreeMap<String, Value>,
    pub is_installed: bool,
    /// The largest part of a body that is sent at once.
    pub frame_size: usize,
    /// The server's clock, as of an instant.
    pub clock: (Timestamp, Instant),
    pub events: Vec<(u64, Value)>,
    watches: Vec<(u64, mpsc::UnboundedSender<io::Result<String>>)>,
    faults: VecDeque<(Verb, Fault)>,
    log: Vec<Logged>,
}

impl Server {
    pub fn with(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (things, events, watches, faults, log) = Default::default();
        let clock = (Timestamp::now(), Instant::now());
        let storage =
            Storage { version: 1, things, is_installed: true, frame_size: 4096, clock, events, watches, faults, log };
        let server = Self(Arc::new(Mutex::new(storage)));
        for name in names {
            server.put(name.as_ref());
        }
        server
    }

    pub fn storage(&self) -> MutexGuard<'_, Storage> {
        self.0.lock().unwrap()
    }

    pub fn connect(&self) -> Connection {
        let server = self.clone();
        let service = tower::service_fn(move |request| {
            let reply = server.storage().answer(&request);
            async move {
                match reply {
                    Some(reply) => Ok::<_, Infallible>(reply),
                    None => std::future::pending().await,
                }
            }
        });
        Connection::from_client(kube::Client::new(service, "default"), crate::program!())
    }

    pub fn put(&self, name: &str) {
        let thing =
            json!({"metadata": {"name": name, "uid": name}, "spec": {"note": "a \"]},\" and an é", "size": 12}});
        self.storage().change("MODIFIED", thing);
    }

    /// The next `times` requests with this verb get `fault`.
    pub fn fail(&self, verb: Verb, times: usize, fault: Fault) {
        self.storage().faults.extend(std::iter::repeat_n((verb, fault), times));
    }

    pub fn break_watches(&self) {
        for (_, watch) in self.storage().watches.drain(..) {
            let _ = watch.unbounded_send(Err(io::ErrorKind::ConnectionReset.into()));
        }
    }

    pub fn send_line_to_watches(&self, line: &str) {
        for (_, watch) in &self.storage().watches {
            let _ = watch.unbounded_send(Ok(format!("{line}\n")));
        }
    }

    pub fn send_to_watches(&self, event: &Value) {
        self.storage().broadcast(u64::MAX, event);
    }

    pub fn requests(&self, verb: Verb) -> Vec<Logged> {
        self.storage().log.iter().filter(|request| request.verb == verb).cloned().collect()
    }

    pub fn verbs(&self) -> Vec<Verb> {
        self.storage().log.iter().map(|request| request.verb).collect()
    }

    /// The time between one request with this verb and the next.
    pub fn pauses(&self, verb: Verb) -> Vec<Duration> {
        self.requests(verb).windows(2).map(|pair| pair[1].at - pair[0].at).collect()
    }
}

impl Storage {
    fn change(&mut self, type_: &str, mut thing: Value) {
        self.version += 1;
        thing["metadata"]["resourceVersion"] = self.version.to_string().into();
        let name = thing["metadata"]["name"].as_str().unwrap().to_owned();
        let _ = if type_ == "DELETED" { self.things.remove(&name) } else { self.things.insert(name, thing.clone()) };
        let event = json!({"type": type_, "object": thing});
        self.broadcast(self.version, &event);
        self.events.push((self.version, event));
    }

    fn broadcast(&self, version: u64, event: &Value) {
        for (_, watch) in self.watches.iter().filter(|(after, _)| *after < version) {
            let _ = watch.unbounded_send(Ok(line(event)));
        }
    }

    /// `None` for no answer at all.
    fn answer<B>(&mut self, request: &Request<B>) -> Option<Reply> {
        let pairs = request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
        let query: BTreeMap<_, _> = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        let path = request.uri().path();
        let verb = match (request.method().as_str(), path.strip_prefix(COLLECTION)) {
            ("POST", _) => Verb::Event,
            ("DELETE", _) => Verb::Delete,
            (_, None) => Verb::Discover,
            (_, Some("")) if query.contains_key("watch") => Verb::Watch,
            (_, Some("")) => Verb::List,
            _ => Verb::Get,
        };
        self.log.push(Logged { verb, query: query.clone(), at: Instant::now() });
        let fault =
            self.faults.iter().position(|(target, _)| *target == verb).and_then(|place| self.faults.remove(place));
        let mut reply = match fault.map_or(Fault::None, |(_, fault)| fault) {
            Fault::Status(code) => self.reply(code, &status(code, "").to_string()),
            Fault::Text(code, text) => self.reply(code, text),
            Fault::RetryAfter(code, seconds) => {
                let mut reply = self.reply(code, "Too many requests, please try again later.");
                reply.headers_mut().insert(header::RETRY_AFTER, seconds.into());
                reply
            }
            Fault::Silence => return None,
            Fault::CutOff => {
                let page = self.page(&query).to_string().into_bytes();
                let parts = [Ok(page[..page.len() / 2].to_vec()), Err(io::ErrorKind::ConnectionReset.into())];
                streamed(200, stream::iter(parts))
            }
            Fault::None => self.serve(verb, path.rsplit('/').next().unwrap(), &query),
        };
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&(self.clock.0 + self.clock.1.elapsed()));
        reply.headers_mut().insert(header::DATE, date.unwrap().parse().unwrap());
        Some(reply)
    }

    fn serve(&mut self, verb: Verb, name: &str, query: &BTreeMap<String, String>) -> Reply {
        let body = match (verb, self.things.get(name).cloned()) {
            (Verb::Discover, _) if name == "apis" => {
                let group = if self.is_installed { "example.com" } else { "apps" };
                json!({"groups": [{"name": group, "versions": [{"version": "v1"}]}]})
            }
            _ if !self.is_installed => return self.reply(404, "404 page not found"),
            (Verb::Discover, _) => json!({"resources": [{"name": "things", "kind": "Thing", "namespaced": false}]}),
            (Verb::List, _) => self.page(query),
            (Verb::Watch, _) => return self.watch(query["resourceVersion"].parse().unwrap()),
            (Verb::Event, _) => json!({}),
            (Verb::Get | Verb::Delete, None) => return self.reply(404, &status(404, name).to_string()),
            (Verb::Get, Some(thing)) => thing,
            (Verb::Delete, Some(thing)) => {
                self.change("DELETED", thing);
                status(200, name)
            }
        };
        self.reply(200, &serde_json::to_string_pretty(&body).unwrap())
    }

    /// As for a custom resource, `items` comes before `metadata`.
    fn page(&self, query: &BTreeMap<String, String>) -> Value {
        let skipped = query.get("continue").map_or(0, |token| token.parse().unwrap());
        let items: Vec<_> = self.things.values().skip(skipped).take(query["limit"].parse().unwrap()).collect();
        let next = Some(skipped + items.len()).filter(|next| *next < self.things.len()).map(|next| next.to_string());
        json!({"a": 10, "items": items, "metadata": {"resourceVersion": self.version.to_string(), "continue": next}})
    }

    /// It ends after a minute, as the client asks.
    fn watch(&mut self, after: u64) -> Reply {
        let (sender, receiver) = mpsc::unbounded();
        for (_, event) in self.events.iter().filter(|(version, _)| *version > after) {
            sender.unbounded_send(Ok(line(event))).unwrap();
        }
        self.watches.push((after, sender));
        let lines = receiver.take_until(tokio::time::sleep(Duration::from_mins(1)));
        streamed(200, lines.map(|line| line.map(String::into_bytes)))
    }

    fn reply(&self, code: u16, body: &str) -> Reply {
        let frames: Vec<_> = body.as_bytes().chunks(self.frame_size).map(|frame| Ok(frame.to_vec())).collect();
        streamed(code, stream::iter(frames))
    }
}

pub fn status(code: u16, name: &str) -> Value {
    json!({"kind": "Status", "code": code, "message": format!("code {code}"), "details": {"name": name}})
}

fn line(event: &Value) -> String {
    format!("{{\"type\":{},\"object\":{}}}\n", event["type"], event["object"])
}

fn streamed(code: u16, frames: impl futures::Stream<Item = io::Result<Vec<u8>>> + Send + 'static) -> Reply {
    let body = StreamBody::new(frames.map(|frame| frame.map(|bytes| Frame::data(Bytes::from(bytes)))));
    Response::builder().status(code).body(UnsyncBoxBody::new(body)).unwrap()
}
