use jiff::SignedDuration;

use super::*;
use crate::{TimerId, duration};

/// Deletes a thing a minute after its timer started, with no due time on any finding.
fn waiting_a_minute(holds_once: bool) -> Scripted {
    let id = TimerId::new("wait");
    let timer = if holds_once { Timer::after(id, MINUTE).holding_once() } else { Timer::after(id, MINUTE) };
    let plan = move |thing: &ObjectRef, context: &Context| {
        let is_over = duration::later(context.started(id), MINUTE) <= context.now;
        is_over.then(|| repair(thing, Action::Delete(thing.clone()))).into_iter().collect()
    };
    Scripted { timers: Box::new(move |_, _| vec![timer]), ..Scripted::new(plan) }
}

/// The seconds from the start of the run to its one delete.
async fn deleted_after(
    controller: &Scripted,
    server: &Server,
    once: bool,
    meanwhile: impl Future<Output = ()>,
) -> Option<u64> {
    let start = Instant::now();
    let run = async {
        meanwhile.await;
        sleep(MINUTE * 200).await;
    };
    controller.run(server, once, run).await;
    server.requests(Verb::Delete).first().map(|delete| (delete.at - start).as_secs())
}

#[tokio::test(start_paused = true)]
async fn a_timer_keeps_its_start_while_the_object_changes() {
    let server = Server::with(["a"]);
    let change = async {
        sleep(SECOND * 30).await;
        server.put("a");
    };
    assert_eq!(deleted_after(&waiting_a_minute(false), &server, false, change).await, Some(60));
}

#[tokio::test(start_paused = true)]
async fn once_stays_only_for_a_timer_that_holds_it() {
    for (holds_once, deleted) in [(true, Some(60)), (false, None)] {
        assert_eq!(deleted_after(&waiting_a_minute(holds_once), &Server::with(["a"]), true, async {}).await, deleted);
    }
}

#[tokio::test(start_paused = true)]
async fn timers_and_grace_periods_start_again_after_a_watch_has_failed() {
    for controller in [waiting_a_minute(false), Scripted::deleting(Due::After(MINUTE))] {
        let server = Server::with(["a"]);
        let outage = async {
            sleep(SECOND * 30).await;
            server.fail(Verb::Watch, 1, Fault::RetryAfter(429, 45));
            server.break_watches();
        };
        assert_eq!(deleted_after(&controller, &server, false, outage).await, Some(30 + 45 + 60));
    }
}

#[tokio::test(start_paused = true)]
async fn a_due_time_follows_the_clock_of_the_server() {
    for hours in [-5, 5] {
        let server = Server::with(["a"]);
        let servers = jiff::Timestamp::now() + SignedDuration::from_hours(hours);
        server.storage().clock = (servers, Instant::now());
        let controller = Scripted::deleting(Due::Expiry(servers + MINUTE * 90));
        assert_eq!(deleted_after(&controller, &server, false, async {}).await, Some(90 * 60));
    }
}
