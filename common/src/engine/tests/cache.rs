use super::*;

#[tokio::test(start_paused = true)]
async fn our_own_delete_is_observed_once_although_the_watch_reports_it_too() {
    let (server, controller) = (Server::with(["a"]), Scripted::deleting(Due::After(SECOND)));
    controller.run(&server, false, sleep(MINUTE)).await;
    assert_eq!(controller.observed.take(), ["+a", "-a"]);
    assert_eq!(server.requests(Verb::Delete).len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_live_read_shows_what_the_watch_has_not() {
    let (server, controller) =
        (Server::with(["a"]), Scripted { reads_live: true, ..Scripted::deleting(Due::After(MINUTE)) });
    let unseen_delete = async {
        sleep(SECOND).await;
        server.storage().things.clear();
        sleep(MINUTE).await;
    };
    controller.run(&server, false, unseen_delete).await;
    assert_eq!(controller.observed.take(), ["+a", "-a"]);
    assert!(server.requests(Verb::Delete).is_empty());
}

#[tokio::test(start_paused = true)]
async fn only_the_api_server_can_say_that_an_object_is_gone() {
    for answer in [Fault::Text(404, "no route"), Fault::Text(404, "{}"), Fault::Status(404), Fault::Text(200, "{}")] {
        let (server, controller) = (Server::with(["a"]), Scripted { reads_live: true, ..Scripted::deleting(Due::Now) });
        server.fail(Verb::Get, 1000, answer);
        controller.run(&server, false, sleep(MINUTE)).await;
        assert_eq!(controller.observed.take(), ["+a"]);
        assert!(server.requests(Verb::Get).len() > 1 && server.requests(Verb::Delete).is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn the_objects_of_a_kind_that_is_uninstalled_are_observed_as_gone() {
    let (server, controller) = (Server::with(["a"]), Scripted::idle());
    let uninstall = async {
        sleep(SECOND).await;
        server.storage().is_installed = false;
        server.break_watches();
        sleep(SECOND).await;
    };
    controller.run(&server, false, uninstall).await;
    assert_eq!(controller.observed.take(), ["+a", "-a"]);
}
