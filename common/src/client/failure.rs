//! What a failed response means, and who gave it.
//!
//! A proxy or a load balancer can answer with any status code. Only a Status object shows that the
//! API server has spoken, so any other failure is retried and proves nothing about an object.

use std::time::Duration;

use http::{HeaderMap, StatusCode, header, response::Parts};
use kube::core::Status;
use serde::Deserialize;

use super::clock;
use crate::{Cause, Error, duration, text};

/// A 404 that names no object comes back as `NotServed`, for the caller to confirm by discovery.
pub(super) fn from_response(head: &Parts, body: &[u8]) -> Error {
    #[derive(Deserialize)]
    struct Typed {
        kind: String,
        #[serde(flatten)]
        status: Status,
    }

    let typed = serde_json::from_slice::<Typed>(body).ok();
    let status = typed.filter(|typed| typed.kind == "Status" && typed.status.code == head.status.as_u16());
    let mut error = match (status, head.status) {
        (Some(typed), _) => Error::from(&typed.status),
        (None, StatusCode::UNAUTHORIZED) => Error::from(&Status::default().with_code(401)),
        (None, code) => {
            let cause = if code == StatusCode::NOT_FOUND { Cause::NotServed } else { Cause::Unavailable };
            let body = text::quoted(String::from_utf8_lossy(body).trim());
            Error::new(cause, format!("the server responded with {code}: {body}"))
        }
    };
    error.timed_out |= head.status == StatusCode::GATEWAY_TIMEOUT && error.cause == Cause::Unavailable;
    error.is_too_many_requests = head.status == StatusCode::TOO_MANY_REQUESTS;
    let is_overloaded = error.is_too_many_requests || head.status.is_server_error();
    match retry_after(&head.headers).filter(|_| is_overloaded) {
        Some(wait) => error.retry_after(wait),
        None => error,
    }
}

/// The header holds seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse().ok();
    let until_date =
        || Some(duration::between(clock::date(headers, &header::DATE)?, clock::date(headers, &header::RETRY_AFTER)?));
    seconds.map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio::time::Instant;

    use super::*;

    fn failure(code: u16, headers: &[(&str, &str)], body: &str) -> Error {
        let response =
            headers.iter().fold(http::Response::builder(), |response, (name, value)| response.header(*name, *value));
        from_response(&response.status(code).body(()).unwrap().into_parts().0, body.as_bytes())
    }

    #[test]
    fn only_a_status_from_the_api_server_is_final() {
        let status = |code: u16| json!({"kind": "Status", "code": code, "details": {"name": "a"}}).to_string();
        let finals = [(404, Cause::NotFound), (409, Cause::Conflict), (410, Cause::Expired), (422, Cause::Refused)];
        for (code, cause) in finals {
            assert_eq!(failure(code, &[], &status(code)).cause, cause);
            let unconfirmed = if code == 404 { Cause::NotServed } else { Cause::Unavailable };
            let others =
                ["", "<html>", r#"{"message": "no"}"#, r#"{"details": {"name": "a"}, "code": 404}"#, &status(500)];
            for body in others {
                assert_eq!(failure(code, &[], body).cause, unconfirmed, "{code} {body}");
            }
        }
        assert_eq!(failure(302, &[], "").cause, Cause::Unavailable);
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_is_read_as_seconds_or_a_date_and_has_a_limit() {
        let date = ("date", "Tue, 01 Jan 2030 00:00:00 GMT");
        let cases = [
            (429, "32", Some(32)),
            (503, "Tue, 01 Jan 2030 00:00:07 GMT", Some(7)),
            (500, "18446744073709551615", Some(60)),
            (429, "soon", None),
            (403, "5", None),
        ];
        for (code, value, seconds) in cases {
            let retry_at = failure(code, &[date, ("retry-after", value)], "Too many requests").retry_at;
            assert_eq!(retry_at.map(|at| (at - Instant::now()).as_secs()), seconds, "{code} {value}");
        }
    }
}
