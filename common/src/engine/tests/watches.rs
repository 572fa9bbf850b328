use serde_json::json;

use super::{server::status, *};

fn versions_watched(server: &Server) -> Vec<String> {
    server.requests(Verb::Watch).iter().map(|watch| watch.query["resourceVersion"].clone()).collect()
}

fn limits(server: &Server) -> Vec<u32> {
    server.requests(Verb::List).iter().map(|list| list.query["limit"].parse().unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_broken_or_refused_watch_resumes_and_misses_nothing() {
    let refusals = [
        Fault::Status(500),
        Fault::Status(403),
        Fault::RetryAfter(429, 1),
        Fault::Text(404, "no route"),
        Fault::Text(400, r#"{"error": "bad gateway"}"#),
        Fault::Text(410, "gone"),
        Fault::Text(200, ""),
        Fault::Text(200, "{\"type\":\"ERROR\",\"object\":{\"message\":\"no code\"}}\n"),
        Fault::Silence,
    ];
    for refusal in refusals {
        let (server, controller) = (Server::with(["a"]), Scripted::idle());
        let outage = async {
            sleep(SECOND).await;
            server.put("b");
            sleep(SECOND).await;
            server.fail(Verb::Watch, 2, refusal);
            server.break_watches();
            server.put("c");
            sleep(MINUTE * 2).await;
        };
        controller.run(&server, false, outage).await;
        assert_eq!(controller.observed.take(), ["+a", "+b", "+c"]);
        assert_eq!(versions_watched(&server)[..4], ["2", "3", "3", "3"]);
        assert_eq!(limits(&server), [5000]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_waits_as_long_as_retry_after_says() {
    let server = Server::with(["a"]);
    server.fail(Verb::Watch, 2, Fault::RetryAfter(429, 20));
    Scripted::idle().run(&server, false, sleep(MINUTE)).await;
    assert_eq!(server.pauses(Verb::Watch).iter().map(Duration::as_secs).collect::<Vec<_>>(), [20, 20]);
}

#[tokio::test(start_paused = true)]
async fn an_expired_version_leads_to_a_new_list() {
    let (server, controller) = (Server::with(["a", "b"]), Scripted::idle());
    let expiry = async {
        sleep(SECOND).await;
        server.storage().things.remove("a");
        server.send_to_watches(&json!({"type": "ERROR", "object": status(410, "")}));
        sleep(SECOND).await;
    };
    controller.run(&server, false, expiry).await;
    assert_eq!(controller.observed.take(), ["+a", "+b", "-a"]);
}

#[tokio::test(start_paused = true)]
async fn bookmarks_move_the_version_and_silence_leads_to_a_new_list_only_if_etcd_was_restored() {
    let server = Server::with(["a"]);
    let bookmarks = async {
        for version in 100..130 {
            sleep(SECOND * 49).await;
            let object =
                json!({"apiVersion": "v1", "kind": "Thing", "metadata": {"resourceVersion": version.to_string()}});
            server.send_to_watches(&json!({"type": "BOOKMARK", "object": object}));
        }
        sleep(MINUTE * 9).await;
        assert_eq!((limits(&server).len(), versions_watched(&server).last().unwrap().as_str()), (1, "129"));
        server.storage().version = 129;
        sleep(MINUTE * 12).await;
        assert_eq!(limits(&server), [5000, 1, 1]);
        server.storage().version = 128;
        sleep(MINUTE * 10).await;
    };
    Scripted::idle().run(&server, false, bookmarks).await;
    assert_eq!(limits(&server), [5000, 1, 1, 1, 5000]);
}

#[tokio::test(start_paused = true)]
async fn silence_after_an_outage_leads_to_a_new_list_only_if_etcd_was_restored() {
    for (restored, lists, observed) in
        [(false, &[5000, 1][..], &["+a", "+b"][..]), (true, &[5000, 1, 5000], &["+a", "+b", "-b"])]
    {
        let (server, controller) = (Server::with(["a", "b"]), Scripted::idle());
        let outage = async {
            sleep(SECOND).await;
            server.break_watches();
            if restored {
                server.storage().things.remove("b");
                server.storage().version -= 1;
                server.storage().events.pop();
            }
            sleep(SECOND * 15).await;
        };
        controller.run(&server, false, outage).await;
        assert_eq!(limits(&server), lists);
        assert_eq!(controller.observed.take(), observed);
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_always_ends_at_once_backs_off() {
    let server = Server::with(["a"]);
    server.fail(Verb::Watch, 1000, Fault::Text(200, ""));
    Scripted::idle().run(&server, false, sleep(MINUTE)).await;
    assert!((5..=10).contains(&server.requests(Verb::Watch).len()), "{:?}", server.pauses(Verb::Watch));
}

#[tokio::test(start_paused = true)]
async fn a_page_is_halved_after_a_timeout_and_the_list_goes_on_where_it_was() {
    for timeout in [Fault::Silence, Fault::Status(504), Fault::CutOff] {
        let (server, controller) = (Server::with((0..7000).map(|number| format!("{number:04}"))), Scripted::idle());
        server.fail(Verb::List, 1, Fault::None);
        server.fail(Verb::List, 2, timeout);
        assert!(matches!(controller.run(&server, true, sleep(MINUTE * 5)).await, End::Finished));
        assert_eq!(limits(&server), [5000, 5000, 2500, 1250, 1250]);
        assert_eq!(controller.observed.take().len(), 7000);
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_is_installed_later_is_listed_within_ten_seconds() {
    let (server, controller) = (Server::with(["a"]), Scripted::idle());
    server.storage().is_installed = false;
    let install = async {
        sleep(MINUTE * 5).await;
        assert!(controller.observed.borrow().is_empty());
        server.storage().is_installed = true;
        sleep(SECOND * 11).await;
    };
    controller.run(&server, false, install).await;
    assert_eq!(controller.observed.take(), ["+a"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_does_not_parse_is_not_skipped_in_silence() {
    let (server, controller) = (Server::with(["a"]), Scripted::idle());
    let garbled = async {
        sleep(SECOND).await;
        server.storage().things.remove("a");
        server.send_to_watches(&json!({"type": "DELETED", "object": {"metadata": {"name": 7}}}));
        sleep(SECOND).await;
    };
    controller.run(&server, false, garbled).await;
    assert_eq!(controller.observed.take(), ["+a", "-a"]);
}

#[tokio::test(start_paused = true)]
async fn an_event_that_is_cut_short_is_asked_for_again() {
    let (server, controller) = (Server::with(["a"]), Scripted::idle());
    let cut_short = async {
        sleep(SECOND).await;
        server.send_line_to_watches(r#"{"type": "DELETED", "object": {"metadata": {}"#);
        sleep(SECOND).await;
    };
    controller.run(&server, false, cut_short).await;
    let versions = versions_watched(&server);
    assert!(matches!(&versions[..], [first, second] if first == second), "{versions:?}");
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_is_refused_as_expired_leads_to_a_new_list() {
    let server = Server::with(["a"]);
    server.fail(Verb::Watch, 1, Fault::Status(410));
    Scripted::idle().run(&server, false, sleep(SECOND * 5)).await;
    assert_eq!(server.verbs(), [Verb::List, Verb::Watch, Verb::List, Verb::Watch]);
}
