//! The connection to the API server: deadlines, the rate limit, its clock and request metrics.

mod body;
mod cached;
mod checkpoint;
mod clock;
mod credentials;
pub mod discovery;
mod failure;
mod first_page;
pub mod kubeconfig;
mod pager;
mod proxy;
mod rate_limiter;
mod reads;
mod throttling;

use std::{sync::Arc, time::Duration};

use http::{HeaderValue, Request, Response, header};
use jiff::{SignedDuration, Timestamp};
use kube::{Client, Config, client::Body};
use tokio::time::Instant;

pub(crate) use self::{
    body::BodyReader,
    pager::{Listed, Pager},
    reads::WATCH_SECONDS,
};
use self::{body::Deadline, clock::ServerClock, pager::PageSizes, rate_limiter::RateLimiter, throttling::Lane};
pub use self::{
    cached::{CachedReads, Listing},
    checkpoint::Checkpoint,
};
use crate::{Cause, Error, Fatal, Program, Resource, metrics::SHARED, types::RawObject};

/// A client for one API server. It is cheap to clone.
#[derive(Clone)]
pub struct Connection {
    pub(crate) program: Program,
    /// The name of this pod or machine, for Events and the Lease.
    pub(crate) instance: Arc<str>,
    pub(crate) rate_limiter: Arc<RateLimiter>,
    client: Client,
    /// `None` for a client that was handed to us.
    host: Option<Arc<str>>,
    timeout: Duration,
    clock: Arc<ServerClock>,
    page_sizes: Arc<PageSizes>,
    /// Set by [`with_retries`](Self::with_retries).
    retry_lane: Option<Arc<Lane>>,
    keeps_alive: bool,
}

/// What a response holds. The two have different media types when only the metadata is asked for.
#[derive(Clone, Copy)]
enum Form {
    Object,
    List,
}

impl Connection {
    /// `qps` is the client-side rate limit, or 0 for none. `timeout` is how long to wait for one response.
    ///
    /// It runs the kubeconfig's credential plugin, which blocks.
    pub fn new(mut config: Config, program: Program, qps: u32, timeout: Duration) -> Result<Self, Fatal> {
        // kube would resend a write for minutes, long after the decision or the lease behind it.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(timeout.max(Duration::from_secs(u64::from(WATCH_SECONDS) * 2)));
        config.headers.push((header::USER_AGENT, format!("{}/{}", program.name, program.version).parse()?));
        let host = Some(config.cluster_url.authority().map_or("", |authority| authority.as_str()).into());
        let user = config.auth_info.clone();
        let client = Client::try_from(config)
            .map_err(|error| format!("cannot use the kubeconfig: {}", credentials::explain(&error, &user)))?;
        Ok(Self { host, rate_limiter: Arc::new(RateLimiter::new(qps)), timeout, ..Self::from_client(client, program) })
    }

    /// Uses `client` as it is, with no rate limit. It can be any tower service, such as a mock or a snapshot.
    /// An [`Error`] that the service returns reaches the plans unchanged.
    pub fn from_client(client: Client, program: Program) -> Self {
        Self {
            program,
            instance: hostname::get().map_or_else(|_| program.name.into(), |host| host.to_string_lossy().into()),
            rate_limiter: Arc::new(RateLimiter::new(0)),
            client,
            host: None,
            timeout: Duration::from_secs(35),
            clock: Arc::new(ServerClock::new()),
            page_sizes: Arc::default(),
            retry_lane: None,
            keeps_alive: true,
        }
    }

    /// Closes the connection after each list. A long list leaves a buffer of up to 800 kB with a connection that stays
    /// open, and repeated lists would leave one with each of them.
    #[must_use]
    pub fn closing_after_lists(self) -> Self {
        Self { keeps_alive: false, ..self }
    }

    /// The API server's time, to within about a second. Before its first response, this machine's time.
    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// How far this machine's clock is ahead of the API server's.
    pub fn clock_skew(&self) -> SignedDuration {
        self.clock.skew()
    }

    /// The namespace of the kubeconfig's context, or of the pod that we run in.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub(crate) fn start_metrics_at_zero(&self) {
        SHARED.start_at_zero(self.program.name, self.host.as_deref().unwrap_or_default());
    }

    /// Sends a request about one object at once, and parses the response.
    pub(crate) async fn send(&self, resource: &Resource, request: Request<Vec<u8>>) -> Result<RawObject, Error> {
        self.open(resource, Form::Object, request).await?.parse(RawObject::parse).await
    }

    /// Sends a request about `resource`, and returns when the body of a successful response begins.
    async fn open(&self, resource: &Resource, form: Form, mut request: Request<Vec<u8>>) -> Result<BodyReader, Error> {
        if matches!(form, Form::List) && !self.keeps_alive {
            request.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        if resource.metadata_only {
            let media_types = match form {
                Form::Object => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json",
                Form::List => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
            };
            request.headers_mut().entry(header::ACCEPT).or_insert(HeaderValue::from_static(media_types));
        }
        match self.request(request).await {
            // Boxed, so that every request in flight does not carry the state of this rare one.
            Err(error) if error.cause == Cause::NotServed => {
                Err(Box::pin(self.confirm_not_served(resource, error)).await)
            }
            response => response,
        }
    }

    async fn request(&self, request: Request<Vec<u8>>) -> Result<BodyReader, Error> {
        match &self.retry_lane {
            Some(lane) => Box::pin(self.request_with_retries(request, lane)).await,
            None => self.request_once(request).await,
        }
    }

    #[expect(clippy::disallowed_methods, reason = "this is the one place that sends requests")]
    async fn request_once(&self, request: Request<Vec<u8>>) -> Result<BodyReader, Error> {
        let (method, sent) = (request.method().clone(), Instant::now());
        let deadline = Deadline { sent, timeout: self.timeout };
        let response = deadline
            .wait(Box::pin(self.client.send(request.map(Body::from))))
            .await
            .and_then(|response| response.map_err(credentials::of_request));
        if let Some(host) = &self.host {
            let status = response.as_ref().map(Response::status);
            let code = status.as_ref().map_or("<error>", |status| status.as_str());
            SHARED.requests.with_label_values(&[code, method.as_str(), host]).inc();
        }
        let (head, body) = response.map_err(|error| self.unreachable(error))?.into_parts();
        let mut body = BodyReader::new(body, deadline);
        if !head.status.is_success() {
            return Err(failure::from_response(&head, &body.rest().await.unwrap_or_default()));
        }
        self.clock.observe(&head.headers, sent);
        Ok(body)
    }

    fn unreachable(&self, error: Error) -> Error {
        let Some(host) = &self.host else { return error };
        let is_about_validity =
            ["not valid yet", "certificate expired"].iter().any(|words| error.to_string().contains(words));
        let suspects = if is_about_validity { "this machine's clock" } else { "the network" };
        let message =
            format!("cannot reach the API server at {host}: {error}; check {suspects}, --kubeconfig and --context");
        error.reworded(&message)
    }
}

/// Builds requests for the objects of `resource`.
pub(crate) fn requests(resource: &Resource, namespace: Option<&str>) -> kube::core::Request {
    let root = if resource.group.is_empty() { "api" } else { "apis" };
    let scope = namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
    kube::core::Request::new(format!("/{root}/{}/{scope}{}", resource.api_version(), resource.plural))
}
