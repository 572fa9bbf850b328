//! When the status reports a rollout that is under way.

use std::time::Duration;

use outrigger_common::{Controller, Due, Timer, duration};
use serde_json::json;

use super::world::{World, context};
use crate::{action::Action, state::Key};

fn timers(world: &World) -> Vec<Timer> {
    world.controller.timers(&world.state, &Key::Set("base".into()), &context())
}

/// When the status is written, if the set's timer started `seconds` ago.
fn status_due(world: &World, seconds: u64) -> Option<Due> {
    let context = context().with_age(Duration::from_secs(seconds));
    let findings = world.controller.plan(&world.state, &Key::Set("base".into()), &context);
    findings.iter().find(|finding| matches!(finding.action, Some(Action::Record { .. }))).map(|finding| finding.due)
}

fn rolling_out() -> World {
    let mut world = World::new();
    world.set("base", &["a", "b"], &json!({}));
    world.plan(&Key::Namespace("app".into()));
    world
}

#[test]
fn a_namespace_that_changes_during_a_rollout_does_not_restart_the_grace_period() {
    let mut world = rolling_out();
    let (running, now) = (timers(&world), context().now);
    assert_eq!(running.len(), 1);
    assert_eq!(status_due(&world, 0), Some(Due::At(duration::later(now, Duration::from_secs(2)))));

    world.namespace("new", "app");
    assert_eq!((status_due(&world, 1), timers(&world)), (None, running.clone()));
    world.plan(&Key::Namespace("new".into()));
    assert_eq!((status_due(&world, 2), timers(&world)), (Some(Due::At(now)), running));
}

#[test]
fn a_report_restarts_the_grace_period_and_the_last_write_ends_it() {
    let mut world = rolling_out();
    let first = timers(&world);
    world.record_status(|_| {}).unwrap();
    assert!(matches!(timers(&world)[..], [second] if second != first[0]));

    while let Some(write) = world.next_write() {
        world.carry_out(write);
    }
    assert_eq!((status_due(&world, 0), timers(&world)), (Some(Due::Last), Vec::new()));
}
