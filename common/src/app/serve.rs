//! Serves metrics and probes over plain HTTP/1.

use std::{
    convert::Infallible,
    future::ready,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, stream::FuturesUnordered};
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};

use super::flags::BindAddress;
use crate::Fatal;

/// Together these bound the memory that clients who never finish a request can take.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 64;

/// The status and text for a path, or `None` if there is no such page.
pub(super) type Pages<'a> = &'a dyn Fn(&str) -> Option<(StatusCode, String)>;

pub(super) async fn listen(address: BindAddress, flag: &str) -> Result<Option<TcpListener>, Fatal> {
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
pub(super) async fn serve(listener: Option<TcpListener>, pages: Pages<'_>) {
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
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
        ready(Ok::<_, Infallible>(response))
    });
    if let Err(error) = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!("the connection of a probe or a scrape failed: {error}");
    }
}
