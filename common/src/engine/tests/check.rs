use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::{Report, check};

async fn report(server: &Server) -> Report {
    check(&Scripted::deleting(Due::Now), &server.connect(), None).await
}

fn names(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.object.name()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_list_reads_the_same_however_it_is_split_into_frames() {
    for frame_size in (1..40).chain([100, 100_000]) {
        let server = Server::with(["a", "b", "c"]);
        server.storage().frame_size = frame_size;
        assert_eq!(names(&report(&server).await), ["a", "b", "c"], "{frame_size}");
        assert_eq!(server.verbs(), [Verb::List]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_empty_list_may_have_null_for_its_items() {
    let server = Server::with(["a"]);
    server.fail(Verb::List, 1, Fault::Text(200, r#"{"metadata": {"resourceVersion": "5"}, "items": null}"#));
    let report = report(&server).await;
    assert!(report.findings.is_empty() && report.failed_watches.is_empty());
}

#[tokio::test(start_paused = true)]
async fn what_is_not_a_whole_list_is_never_taken_for_an_empty_one() {
    let bodies = [
        "",
        "{}",
        "[]",
        "<html>Sign in</html>",
        r#"{"items": []}"#,
        r#"{"metadata": {"resourceVersion": "5"}}"#,
        r#"{"metadata": {"resourceVersion": "5"}, "items": 7}"#,
        r#"{"metadata": {"resourceVersion": "5"}, "items": ["#,
    ];
    for body in bodies {
        let server = Server::with(["a"]);
        server.fail(Verb::List, 10, Fault::Text(200, body));
        assert_eq!(
            report(&server).await.required_failure().map(|watch| watch.error.cause),
            Some(Cause::Unavailable),
            "{body}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_is_absent_only_if_discovery_agrees() {
    let not_installed = Server::with(["a"]);
    not_installed.storage().is_installed = false;
    assert_eq!(report(&not_installed).await.not_installed, [Source::all(THINGS)]);

    let one_stray = Server::with(["a"]);
    one_stray.fail(Verb::List, 1, Fault::Text(404, "no route"));
    assert_eq!(names(&report(&one_stray).await), ["a"]);

    for discovery in [Fault::Text(404, "no route"), Fault::Text(200, "{}"), Fault::Text(200, r#"{"groups": []}"#)] {
        let wrong_server = Server::with(["a"]);
        wrong_server.fail(Verb::List, 100, Fault::Text(404, "no route"));
        wrong_server.fail(Verb::Discover, 100, discovery);
        let report = report(&wrong_server).await;
        assert!(report.not_installed.is_empty() && report.required_failure().is_some());
    }
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_honoured_ten_times() {
    for (refusals, is_checked) in [(10, true), (11, false)] {
        let server = Server::with(["a"]);
        server.fail(Verb::List, refusals, Fault::RetryAfter(429, 8));
        assert_eq!(report(&server).await.required_failure().is_none(), is_checked);
        assert_eq!(server.pauses(Verb::List).iter().map(Duration::as_secs).collect::<Vec<_>>(), [8; 10]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_report_names_an_optional_watch_that_failed() {
    let (server, controller) = (Server::with(["a"]), Scripted { is_optional: true, ..Scripted::idle() });
    server.fail(Verb::List, 1, Fault::Status(403));
    let report = check(&controller, &server.connect(), None).await;
    assert!(report.required_failure().is_none());
    let failures: Vec<_> = report.failed_watches.iter().map(ToString::to_string).collect();
    assert_eq!(failures, ["cannot read things.example.com: code 403. Until then, things are not repaired"]);
}

#[tokio::test(start_paused = true)]
async fn plans_get_the_given_time_or_else_that_of_the_server() {
    let server = Server::with(["a"]);
    let (given, servers) = (Timestamp::UNIX_EPOCH, Timestamp::UNIX_EPOCH + SignedDuration::from_hours(9));
    server.storage().clock = (servers, Instant::now());
    for (now, expected) in [(Some(given), given), (None, servers)] {
        let controller = Scripted::new(move |thing, context| {
            assert_eq!((context.now, context.mode()), (expected, Mode::Check));
            vec![repair(thing, Action::Nothing)]
        });
        let report = check(&controller, &server.connect(), now).await;
        assert_eq!((report.now, report.findings.len()), (expected, 1));
    }
}
