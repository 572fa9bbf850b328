use super::*;

#[tokio::test(start_paused = true)]
async fn no_plan_can_make_an_action_repeat_without_backoff() {
    let actions =
        [Action::Nothing, Action::Fail(Cause::Refused), Action::Fail(Cause::Postponed), Action::Fail(Cause::WriteLoop)];
    let subjects: [fn(u32) -> Vec<u32>; 4] =
        [|_| vec![0], |_| vec![0, 0], |plan| vec![plan / 2], |plan| vec![plan / 2, plan / 2 + 1]];
    for (action, subjects) in actions.iter().flat_map(|action| subjects.map(|subjects| (action.clone(), subjects))) {
        let (plans, description) = (Cell::new(0), format!("{action:?} about {:?}", subjects(10)));
        let controller = Scripted::new(move |thing, _| {
            let subjects = subjects(plans.replace(plans.get() + 1)).into_iter();
            subjects.map(|subject| repair(thing, action.clone()).about(subject)).collect()
        });
        controller.run(&Server::with(["a"]), false, sleep(MINUTE * 5)).await;
        let attempts = controller.acted_at.take();
        let in_ten_seconds = attempts.iter().filter(|at| **at < attempts[0] + SECOND * 10).count();
        assert!((2..=20).contains(&in_ten_seconds), "{description}: {in_ten_seconds}");
        // An action that finds nothing to write is tried every two seconds.
        assert!(attempts.len() < 200, "{description}: {}", attempts.len());
    }
}

#[tokio::test(start_paused = true)]
async fn a_warning_with_a_new_identity_in_every_plan_backs_off_too() {
    let (server, plans) = (Server::with(["a"]), Cell::new(0));
    let controller = Scripted::new(move |thing, _| {
        assert!(plans.get() < 1000, "the engine spins");
        vec![Finding::warning(thing, BROKEN, "it is odd").about(plans.replace(plans.get() + 1))]
    });
    controller.run(&server, false, sleep(MINUTE)).await;
    assert!((2..=20).contains(&server.requests(Verb::Event).len()), "{:?}", server.pauses(Verb::Event));
}

#[tokio::test(start_paused = true)]
async fn separate_findings_about_one_object_do_not_slow_each_other() {
    let server = Server::with(["a"]);
    let warnings =
        |thing: &ObjectRef| (0..30).map(|subject| Finding::warning(thing, BROKEN, "").about(subject)).collect();
    Scripted::new(move |thing, _| warnings(thing)).run(&server, false, sleep(SECOND)).await;
    assert_eq!(server.requests(Verb::Event).len(), 30);
}

#[tokio::test(start_paused = true)]
async fn a_throttled_write_waits_and_is_decided_again_on_a_live_read() {
    for code in [429, 503] {
        let server = Server::with(["a"]);
        server.fail(Verb::Delete, 1, Fault::RetryAfter(code, 7));
        Scripted::deleting(Due::Now).run(&server, true, sleep(MINUTE)).await;
        let verbs: Vec<_> = server.verbs().into_iter().filter(|verb| *verb != Verb::Watch).collect();
        assert_eq!(verbs, [Verb::List, Verb::Delete, Verb::Get, Verb::Delete]);
        assert_eq!(server.pauses(Verb::Delete), [SECOND * 7]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_throttled_write_is_dropped_if_the_object_went_meanwhile() {
    let server = Server::with(["a"]);
    server.fail(Verb::Delete, 1, Fault::RetryAfter(429, 7));
    let unseen_delete = async {
        sleep(SECOND).await;
        server.storage().things.clear();
        sleep(MINUTE).await;
    };
    Scripted::deleting(Due::Now).run(&server, false, unseen_delete).await;
    assert_eq!(server.requests(Verb::Delete).len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_throttled_write_is_never_resent_however_long_the_overload_lasts() {
    let server = Server::with(["a"]);
    server.fail(Verb::Delete, 12, Fault::RetryAfter(429, 1));
    Scripted::deleting(Due::Now).run(&server, false, sleep(MINUTE)).await;
    assert_eq!([Verb::Delete, Verb::Get].map(|verb| server.requests(verb).len()), [13, 12]);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_sheds_load_gets_one_write_for_each_worker_and_wait() {
    let server = Server::with((0..500).map(|number| number.to_string()));
    server.fail(Verb::Delete, 10_000, Fault::RetryAfter(429, 10));
    Scripted::deleting(Due::Now).run(&server, false, sleep(SECOND * 35)).await;
    assert_eq!(server.requests(Verb::Delete).len(), (WORKERS - 1) * 4);
}

#[tokio::test(start_paused = true)]
async fn a_single_change_is_repaired_while_the_actions_of_a_list_are_slow() {
    let server = Server::with((0..500).map(|number| number.to_string()));
    server.fail(Verb::Delete, WORKERS - 1, Fault::Silence);
    let change = async {
        sleep(SECOND).await;
        server.put("new");
        sleep(SECOND).await;
        let things = &server.storage().things;
        assert_eq!((things.contains_key("new"), things.len()), (false, 500));
    };
    Scripted::deleting(Due::Now).run(&server, false, change).await;
}

#[tokio::test(start_paused = true)]
async fn no_more_actions_run_at_once_than_there_are_workers() {
    let server = Server::with([""; 0]);
    server.fail(Verb::Delete, 100, Fault::Silence);
    let changes = async {
        for number in 0..20 {
            sleep(SECOND).await;
            server.put(&number.to_string());
        }
    };
    Scripted::deleting(Due::Now).run(&server, false, changes).await;
    assert_eq!(server.requests(Verb::Delete).len(), WORKERS);
}

#[tokio::test(start_paused = true)]
async fn once_retries_what_a_proxy_refused_but_not_what_the_api_server_refused() {
    let cases =
        [(Fault::Text(403, r#"{"error": "denied"}"#), true), (Fault::Text(404, ""), true), (Fault::Status(403), false)];
    for (refusal, is_deleted) in cases {
        let server = Server::with(["a"]);
        server.fail(Verb::Delete, 1, refusal);
        assert!(matches!(Scripted::deleting(Due::Now).run(&server, true, sleep(MINUTE)).await, End::Finished));
        assert_eq!(server.storage().things.is_empty(), is_deleted);
    }
}

#[tokio::test(start_paused = true)]
async fn actions_that_never_wait_do_not_hold_up_a_shutdown() {
    let server = Server::with((0..200).map(|number| number.to_string()));
    let controller = Scripted::new(|thing, _| vec![repair(thing, Action::Nothing)]);
    let first_action = async {
        while controller.acted_at.borrow().is_empty() {
            tokio::task::yield_now().await;
        }
    };
    controller.run(&server, false, first_action).await;
    assert!(controller.acted_at.take().len() < 200);
}
