//! Reads a response as it arrives, so that memory does not grow with its size.

use std::time::Duration;

use bytes::{Buf, BytesMut};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::{Cause, Error, duration, types::RawObject};

/// No object is this large: etcd takes 1.5 MiB by default.
const LARGEST_VALUE: usize = 64 << 20;
/// A value that has only partly arrived has to be scanned again, and few objects are larger than this.
const READ_AHEAD: usize = 32 << 10;

/// The time that one request may take, from sending it to the end of its response.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub sent: Instant,
    pub timeout: Duration,
}

impl Deadline {
    pub async fn wait<T>(self, step: impl Future<Output = T>) -> Result<T, Error> {
        tokio::time::timeout(self.timeout.saturating_sub(self.sent.elapsed()), step).await.map_err(|_| {
            let message = format!("no response within {} (--request-timeout)", duration::of_flag(self.timeout));
            Error::new(Cause::Unreachable, message).timing_out()
        })
    }
}

pub(crate) struct BodyReader {
    deadline: Option<Deadline>,
    body: Body,
    unread: BytesMut,
    ended: bool,
}

impl BodyReader {
    pub(super) fn new(body: Body, deadline: Deadline) -> Self {
        Self { deadline: Some(deadline), body, unread: BytesMut::new(), ended: false }
    }

    pub fn without_deadline(self) -> Self {
        Self { deadline: None, ..self }
    }

    /// The whole body, as one JSON value.
    pub async fn parse<T>(&mut self, parse: impl FnOnce(&str) -> serde_json::Result<T>) -> Result<T, Error> {
        parse(text(&self.rest().await?)?).map_err(Error::unexpected_response)
    }

    /// The whole lines that have arrived, or `None` at the end. A last line that was cut short is dropped. Safe to cancel.
    pub async fn lines(&mut self) -> Result<Option<BytesMut>, Error> {
        let mut searched = 0;
        loop {
            if let Some(place) = memchr::memrchr(b'\n', self.unread.get(searched..).unwrap_or_default()) {
                return Ok(Some(self.unread.split_to(searched + place + 1)));
            }
            searched = self.unread.len();
            if !self.fill().await? {
                return Ok(None);
            }
        }
    }

    /// The next JSON value.
    pub async fn value<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        Ok(self.value_and_json().await?.0)
    }

    /// The next JSON value, which has to be an object.
    pub async fn object(&mut self) -> Result<RawObject, Error> {
        let (object, json) = self.value_and_json().await?;
        Ok(RawObject::new(object, text(&json)?))
    }

    async fn value_and_json<T: DeserializeOwned>(&mut self) -> Result<(T, BytesMut), Error> {
        let mut wanted = READ_AHEAD;
        loop {
            while self.unread.len() < wanted && self.fill().await? {}
            let mut values = serde_json::Deserializer::from_slice(&self.unread).into_iter();
            match values.next() {
                // A number at the very end may have more digits to come.
                Some(Ok(value)) if values.byte_offset() < self.unread.len() => {
                    let length = values.byte_offset();
                    return Ok((value, self.unread.split_to(length)));
                }
                Some(Err(error)) if !error.is_eof() && (self.ended || !may_end_inside_a_number(&self.unread)) => {
                    return Err(Error::unexpected_response(error));
                }
                _ if self.ended => return Err(cut_short()),
                // Doubling keeps a large value from being scanned once for each of its frames.
                _ => wanted = self.unread.len() * 2,
            }
        }
    }

    /// Consumes `punctuation` if it comes next.
    pub async fn accept(&mut self, punctuation: u8) -> Result<bool, Error> {
        loop {
            let spaces = self.unread.len() - self.unread.trim_ascii_start().len();
            self.unread.advance(spaces);
            if let Some(next) = self.unread.first().copied() {
                self.unread.advance(usize::from(next == punctuation));
                return Ok(next == punctuation);
            }
            if !self.fill().await? {
                return Err(cut_short());
            }
        }
    }

    /// Reads to the end, after which the connection can be used again.
    pub async fn rest(&mut self) -> Result<BytesMut, Error> {
        while self.fill().await? {}
        Ok(self.unread.split())
    }

    /// Returns whether more may come.
    async fn fill(&mut self) -> Result<bool, Error> {
        if self.unread.len() > LARGEST_VALUE {
            return Err(Error::unexpected_response(format_args!(
                "an object is larger than {} MiB",
                LARGEST_VALUE >> 20
            )));
        }
        let frame = match self.deadline {
            _ if self.ended => None,
            Some(deadline) => deadline.wait(self.body.frame()).await?,
            None => self.body.frame().await,
        };
        match frame {
            Some(Ok(frame)) => self.unread.extend_from_slice(&frame.into_data().unwrap_or_default()),
            // When its own timeout ends a response that has begun, the API server cuts it off.
            Some(Err(error)) => {
                return Err(Error::from(error).context("the connection closed during the response").timing_out());
            }
            None => self.ended = true,
        }
        Ok(!self.ended)
    }
}

fn text(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(Error::unexpected_response)
}

/// When serde_json skips a number that is cut off after one of these, it calls it invalid instead of incomplete.
fn may_end_inside_a_number(json: &[u8]) -> bool {
    json.last().is_some_and(|last| b"-+.eE".contains(last))
}

fn cut_short() -> Error {
    Error::new(Cause::Unavailable, "the response ended before it was complete")
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use bytes::Bytes;
    use http_body_util::StreamBody;
    use hyper::body::Frame;
    use kube::Client;

    use super::*;

    /// kube builds a streaming body only from a response.
    async fn reader(frames: [&[u8]; 2]) -> BodyReader {
        let frames = frames.map(Bytes::copy_from_slice);
        let service = tower::service_fn(move |_| {
            let frames = frames.clone().map(|frame| Ok::<_, Infallible>(Frame::data(frame)));
            std::future::ready(Ok::<_, Infallible>(http::Response::new(StreamBody::new(futures::stream::iter(frames)))))
        });
        #[expect(clippy::disallowed_methods, reason = "only a client can turn a stream of chunks into a Body")]
        let response = Client::new(service, "default").send(http::Request::new(Body::empty())).await.unwrap();
        BodyReader::new(response.into_body(), Deadline { sent: Instant::now(), timeout: Duration::from_mins(1) })
    }

    #[tokio::test]
    async fn a_large_object_reads_the_same_wherever_a_frame_ends() {
        let rest = r#"é\n", "numbers": [-1.5e+3, 2E-7, 10], "other": [true, null], "metadata": {"name": "a"}}"#;
        let object = format!(r#"{{"padding": "{}{rest}"#, "x".repeat(READ_AHEAD));
        let body = format!("{object}]");
        for place in object.len() - rest.len()..body.len() {
            let mut reader = reader(body.as_bytes().split_at(place).into()).await;
            let read = reader.object().await.unwrap_or_else(|error| panic!("cut at {place}: {error}"));
            assert!(read.json() == object && &*read.metadata.name().name == "a", "cut at {place}");
            assert!(reader.accept(b']').await.unwrap());
        }
    }
}
