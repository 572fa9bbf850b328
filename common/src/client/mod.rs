//! The connection to the API server: deadlines, the rate limit and request metrics.
#![expect(clippy::disallowed_methods, reason = "this is the one place that sends requests")]

mod discovery;
pub mod kubeconfig;
mod rate_limiter;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use http::{HeaderValue, Request, Response, header};
use http_body_util::BodyExt;
use kube::{
    Client, Config,
    api::{GetParams, ListParams, ObjectList},
    client::Body,
};
use tokio::time::Instant;

use self::rate_limiter::RateLimiter;
use crate::{Cause, Error, Fatal, Program, Resource, Source, duration, metrics::SHARED, types::RawObject};

/// The server ends each watch after this long, so a silent connection is noticed soon after.
pub(crate) const WATCH_SECONDS: u32 = 60;

/// A client for one API server. It is cheap to clone.
#[derive(Clone)]
pub struct Connection {
    pub(crate) program: Program,
    /// The name of this pod or machine, for Events and the Lease.
    pub(crate) instance: Arc<str>,
    /// Counts each request and gives it a deadline.
    client: Client,
    pub(crate) rate_limiter: Arc<RateLimiter>,
    deadline: Duration,
}

impl Connection {
    /// `qps` is the client-side rate limit, or 0 for none. `deadline` is how long to wait for one response.
    ///
    /// It runs the kubeconfig's credential plugin, which blocks.
    pub fn new(mut config: Config, program: Program, qps: u32, deadline: Duration) -> Result<Self, Fatal> {
        // kube would resend a write for minutes, long after the decision or the lease behind it.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(deadline.max(Duration::from_secs(u64::from(WATCH_SECONDS) * 2)));
        config.headers.push((header::USER_AGENT, format!("{}/{}", program.name, program.version).parse()?));
        let host: Arc<str> = config.cluster_url.authority().map_or("", |authority| authority.as_str()).into();
        let namespace = config.default_namespace.clone();
        let user = config.auth_info.clone();
        let bare = Client::try_from(config)
            .map_err(|error| format!("cannot use the kubeconfig: {}", kubeconfig::explain(&error, &user)))?;
        let service = tower::service_fn(move |request| measured(bare.clone(), host.clone(), deadline, request));
        let rate_limiter = Arc::new(RateLimiter::new(qps));
        Ok(Self { rate_limiter, deadline, ..Self::from_client(Client::new(service, namespace), program) })
    }

    /// Uses `client` as it is, with no rate limit. It can be any tower service, such as a mock or a snapshot.
    pub fn from_client(client: Client, program: Program) -> Self {
        let instance = hostname::get().map_or_else(|_| program.name.into(), |host| host.to_string_lossy().into());
        Self {
            program,
            instance,
            client,
            rate_limiter: Arc::new(RateLimiter::new(0)),
            deadline: Duration::from_secs(35),
        }
    }

    pub fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now()
    }

    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    /// Sends a request at once, and returns the body of the answer.
    pub(crate) async fn send(&self, resource: &Resource, mut request: Request<Vec<u8>>) -> Result<String, Error> {
        accept(resource, "PartialObjectMetadata", &mut request);
        let answer = tokio::time::timeout(self.deadline, self.client.request_text(request)).await;
        Ok(answer.map_err(|_| no_answer(self.deadline))??)
    }

    /// Reads one object live. `None` means that the server named it as not found.
    pub(crate) async fn get(&self, source: &Source, name: &str) -> Result<Option<String>, Error> {
        let request = requests(&source.resource, source.namespace.as_deref()).get(name, &GetParams::default());
        self.rate_limiter.charge();
        match self.send(&source.resource, request.map_err(kube::Error::BuildRequest)?).await {
            Ok(json) => Ok(Some(json)),
            Err(error) if error.cause == Cause::NotFound => Ok(None),
            Err(error) => Err(error.needing("get", &source.resource, None)),
        }
    }

    /// Reads `source` live, a page at a time.
    pub(crate) async fn read(&self, source: &Source, mut each: impl FnMut(RawObject)) -> Result<(), Error> {
        if let (Some(name), None, false) = (&source.name, &source.labels, source.in_any_namespace) {
            let json = if source.is_discovery() { self.discover(name).await } else { self.get(source, name).await };
            if let Some(json) = json? {
                each(serde_json::from_str(&json)?);
            }
            return Ok(());
        }
        let mut params = ListParams::default().limit(source.resource.page_size);
        params.label_selector = source.labels.as_deref().map(str::to_owned);
        params.field_selector = source.field_selector();
        loop {
            let request = requests(&source.resource, source.namespace.as_deref()).list(&params);
            let mut request = request.map_err(kube::Error::BuildRequest)?;
            accept(&source.resource, "PartialObjectMetadataList", &mut request);
            self.rate_limiter.charge();
            let page = self.send(&source.resource, request).await;
            let page = page.map_err(|error| error.needing("list", &source.resource, None))?;
            let page: ObjectList<RawObject> = serde_json::from_str(&page)?;
            page.items.into_iter().for_each(&mut each);
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(());
            }
        }
    }

    /// A client for one watcher. kube's watcher hides bookmarks, so this notes in `heard` when
    /// bytes last came.
    pub(crate) fn client_for_watch(&self, resource: Resource, observed_at: Arc<Mutex<Instant>>) -> Client {
        let connection = self.clone();
        let service = tower::service_fn(move |mut request: Request<Body>| {
            let is_watch = request.uri().query().is_some_and(|query| query.split('&').any(|pair| pair == "watch=true"));
            accept(
                &resource,
                if is_watch { "PartialObjectMetadata" } else { "PartialObjectMetadataList" },
                &mut request,
            );
            let (connection, observed_at) = (connection.clone(), observed_at.clone());
            async move {
                connection.rate_limiter.turn().await;
                let response = connection.client.send(request).await?;
                Ok::<_, kube::Error>(response.map(|body| {
                    body.map_frame(move |frame| {
                        if let Ok(mut observed_at) = observed_at.lock() {
                            *observed_at = Instant::now();
                        }
                        frame
                    })
                }))
            }
        });
        Client::new(service, self.client.default_namespace())
    }
}

/// Builds requests for the objects of `resource`.
pub(crate) fn requests(resource: &Resource, namespace: Option<&str>) -> kube::core::Request {
    kube::core::Request::new(<RawObject as kube::Resource>::url_path(resource, namespace))
}

fn accept<B>(resource: &Resource, form: &str, request: &mut Request<B>) {
    if resource.metadata_only
        && let Ok(value) =
            HeaderValue::try_from(format!("application/json;as={form};g=meta.k8s.io;v=v1,application/json"))
    {
        request.headers_mut().entry(header::ACCEPT).or_insert(value);
    }
}

async fn measured(
    client: Client,
    host: Arc<str>,
    deadline: Duration,
    request: Request<Body>,
) -> Result<Response<Body>, Error> {
    let method = request.method().clone();
    let response = match tokio::time::timeout(deadline, client.send(request)).await {
        Ok(response) => response.map_err(Error::from),
        Err(_) => Err(no_answer(deadline)),
    };
    let status = response.as_ref().map(Response::status);
    let code = status.as_ref().map_or("<error>", |status| status.as_str());
    SHARED.requests.with_label_values(&[code, method.as_str(), &host]).inc();
    response.map_err(|error| {
        let message =
            format!("cannot reach the API server at {host}: {error}; check the network, --kubeconfig and --context");
        Error::new(Cause::Unreachable, message)
    })
}

fn no_answer(deadline: Duration) -> Error {
    Error::new(Cause::Unreachable, format!("no answer within {} (--request-timeout)", duration::human(deadline)))
}
