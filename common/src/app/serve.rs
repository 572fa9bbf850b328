//! Serves metrics and probes over plain HTTP/1.

use std::{
    convert::Infallible,
    future::ready,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use bytes::Bytes;
use clap::Args;
use futures::{StreamExt, stream::FuturesUnordered};
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};

use crate::Fatal;

/// Together these bound the memory that clients who never finish a request can take.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 64;

/// The status and text for a path, or `None` if there is no such page.
type Pages<'a> = &'a dyn Fn(&str) -> Option<(StatusCode, String)>;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct PortFlags {
    /// The address on which to serve /metrics. 0 turns it off
    #[arg(long, default_value = ":8080", value_parser = bind_address, value_name = "ADDRESS")]
    metrics_bind_address: BindAddress,
    /// The address on which to serve /healthz and /readyz. 0 turns them off
    #[arg(long, default_value = ":8081", value_parser = bind_address, value_name = "ADDRESS")]
    health_probe_bind_address: BindAddress,
}

#[derive(Clone, Copy)]
enum BindAddress {
    Nowhere,
    AnyHost(u16),
    Exactly(SocketAddr),
}

pub struct Ports {
    metrics: Option<TcpListener>,
    probes: Option<TcpListener>,
}

impl PortFlags {
    pub async fn listen(&self) -> Result<Ports, Fatal> {
        Ok(Ports {
            metrics: listen(self.metrics_bind_address, "--metrics-bind-address").await?,
            probes: listen(self.health_probe_bind_address, "--health-probe-bind-address").await?,
        })
    }
}

impl Ports {
    /// Never returns. `unready` says why `/readyz` fails, and `other` has any further pages of the metrics port.
    pub async fn serve(
        self,
        scrape: &dyn Fn() -> prometheus::Result<String>,
        unready: &dyn Fn() -> Option<String>,
        other: Pages<'_>,
    ) {
        let metrics = |path: &str| match (path == "/metrics").then(scrape) {
            Some(Ok(text)) => Some((StatusCode::OK, text)),
            Some(Err(error)) => Some((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
            None => other(path),
        };
        let probes = |path: &str| match (path, unready()) {
            ("/readyz", Some(why)) => Some((StatusCode::SERVICE_UNAVAILABLE, why + "\n")),
            ("/readyz" | "/healthz", _) => Some((StatusCode::OK, "ok\n".to_owned())),
            _ => None,
        };
        tokio::join!(serve(self.metrics, &metrics), serve(self.probes, &probes));
    }
}

fn bind_address(typed: &str) -> Result<BindAddress, &'static str> {
    let address = match typed.strip_prefix(':') {
        _ if typed == "0" => Some(BindAddress::Nowhere),
        Some(port) => port.parse().ok().map(BindAddress::AnyHost),
        None => typed.parse().ok().map(BindAddress::Exactly),
    };
    address.ok_or("write :PORT, IP:PORT or 0")
}

async fn listen(address: BindAddress, flag: &str) -> Result<Option<TcpListener>, Fatal> {
    let candidates: Vec<SocketAddr> = match address {
        BindAddress::Nowhere => return Ok(None),
        BindAddress::AnyHost(port) => vec![(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()],
        BindAddress::Exactly(address) => vec![address],
    };
    let listener = TcpListener::bind(candidates.as_slice()).await;
    let listener =
        listener.map_err(|error| format!("cannot listen on {flag}: {error}; choose another port, or 0 for none"))?;
    tracing::info!(flag, address = %listener.local_addr()?, "listening");
    Ok(Some(listener))
}

/// Never returns.
async fn serve(listener: Option<TcpListener>, pages: Pages<'_>) {
    let Some(listener) = listener else { return std::future::pending().await };
    let mut connections = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => connections.push(tokio::time::timeout(CONNECTION_LIFETIME, answer(stream, pages))),
                // Out of file descriptors, most likely, which an immediate retry would spin on.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(_) = connections.next() => {}
        }
    }
}

async fn answer(stream: TcpStream, pages: Pages<'_>) {
    let service = service_fn(|request: Request<Incoming>| {
        let (status, text) =
            pages(request.uri().path()).unwrap_or_else(|| (StatusCode::NOT_FOUND, "not found\n".to_owned()));
        let mut response = Response::new(Full::new(Bytes::from(text)));
        *response.status_mut() = status;
        let is_json = status.is_success() && request.uri().path().strip_suffix(".json").is_some();
        let media_type = if is_json { "application/json" } else { prometheus::TEXT_FORMAT };
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
        ready(Ok::<_, Infallible>(response))
    });
    if let Err(error) = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!("the connection of a probe or a scrape failed: {error}");
    }
}
