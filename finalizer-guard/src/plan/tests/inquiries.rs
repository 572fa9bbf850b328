use std::time::Duration;

use outrigger_common::{Cause, Context, Error, Mode, Name, ObjectRef, kinds::DEPLOYMENTS};
use serde_json::json;

use super::world::{HOLD, LISTED, NOW, World, change, metadata, widgets};
use crate::{
    api::{GUARDS, Kind::Deployment},
    owner::{Owner, State},
    plan::inquiry,
    state::{Answer, Event, Verdict},
};

fn running(namespace: &str, name: &str) -> Owner {
    let workloads = vec![ObjectRef::named(DEPLOYMENTS, Name::namespaced(namespace, name))];
    Owner { state: State::Running, workloads, ..Owner::unread(Vec::new()) }
}

/// Guard `a` has seen its operator go, and found no other.
fn released() -> World {
    let mut world = World::new();
    world.guard("a", &json!({}));
    world.operator("a", metadata(&[], false));
    world.widget("first", metadata(&[LISTED], true));
    world.operator("a", None);
    world
}

fn after(seconds: u64) -> Context<'static> {
    Context::at(NOW).with_mode(Mode::Run).with_age(Duration::from_secs(seconds))
}

#[test]
fn any_answer_but_missing_stops_the_removals_until_it_changes() {
    let unread = |cause| Owner::unread(vec![Error::new(cause, "no")]);
    let cases = [
        (true, running("other", "a"), "OperatorMoved"),
        (true, running("ns", "renamed"), "OperatorMoved"),
        (false, running("other", "a"), "OperatorMoved"),
        (false, running("ns", "a-manager"), "SimilarName"),
        (true, unread(Cause::Forbidden), "MissingRight"),
        (true, unread(Cause::Unavailable), "ApiFailing"),
        (true, Owner::unread(Vec::new()), "OperatorUnknown"),
    ];
    for (is_seen, owner, reason) in cases {
        let (mut world, context) = (World::new(), Context::at(NOW));
        world.1 = Some(owner);
        world.operator("a", metadata(&[], false).filter(|_| is_seen));
        world.guard("a", &json!({"assumeInstalled": true}));
        world.widget("stuck", metadata(&[LISTED], true));
        world.operator("a", None);
        assert_eq!((world.report(&context).0, &*world.due(&context)), (reason, ""));
        assert!(inquiry::due(&world.0, &world.0.guards["a"], &after(10)).is_some(), "{reason}");
        world.1 = None;
        world.answer("a");
        assert_eq!(world.due(&context), "strip stuck");
    }
}

#[test]
fn an_answer_covers_only_what_was_known_when_it_was_asked_for() {
    let later_object =
        Event::Object(widgets(), change(GUARDS, Name::namespaced("ns", "late"), metadata(&[LISTED], true)));
    let new_workload = Event::Workload(Deployment, change(GUARDS, Name::namespaced("x", "y"), metadata(&[], false)));
    for (event, meanwhile, afterwards) in
        [(later_object, "strip first", "strip first, strip late"), (new_workload, "", "strip first")]
    {
        let mut world = released();
        world.0.observe(event);
        assert_eq!(world.due(&after(0)), meanwhile);
        assert!(inquiry::due(&world.0, &world.0.guards["a"], &after(1)).is_some());
        world.answer("a");
        assert_eq!(world.due(&after(0)), afterwards);
    }
}

#[test]
fn it_asks_again_during_a_release_and_stops_if_no_answer_comes() {
    let mut world = released();
    let asks = |world: &World, seconds| inquiry::due(&world.0, &world.0.guards["a"], &after(seconds)).is_some();
    assert_eq!([asks(&world, 4), asks(&world, 5)], [false, true]);
    for (seconds, due) in [(24, "strip first"), (25, "")] {
        world.assess(&after(seconds));
        assert_eq!(world.due(&after(seconds)), due);
    }
    world.widget("first", None);
    assert!(!asks(&world, 3600), "an idle guard reads nothing");
}

#[test]
fn a_hold_ends_without_a_strip_when_the_operator_has_moved() {
    let (mut world, context) = (World::new(), Context::at(NOW));
    world.1 = Some(running("new", "a"));
    world.guard("a", &json!({"hold": true, "release": "All"}));
    world.widget("alive", metadata(&[LISTED], false));
    world.operator("a", metadata(&[HOLD], false));
    assert_eq!((world.report(&context).0, &*world.due(&context)), ("Guarding", ""));
    world.operator("a", metadata(&[HOLD], true));
    assert_eq!((world.report(&context).0, &*world.due(&context)), ("OperatorMoved", "unhold a"));
}

#[test]
fn a_stream_of_new_workloads_does_not_starve_a_release_unless_one_has_the_operators_name() {
    for (name, due) in [("other", "strip first"), ("a", "")] {
        let mut world = released();
        let appear = |world: &mut World, namespace: &str| {
            world.0.observe(Event::Workload(
                Deployment,
                change(GUARDS, Name::namespaced(namespace, name), metadata(&[], false)),
            ));
        };
        appear(&mut world, "x");
        world.answer("a");
        appear(&mut world, "y");
        assert_eq!(world.due(&after(0)), due);
    }
}

#[test]
fn a_read_that_fails_twice_delays_the_removals_and_the_third_failure_blocks_the_guard() {
    let mut world = released();
    let phases = [(); 3].map(|()| {
        let number = world.0.guards.get_mut("a").unwrap().inquiries.start();
        let verdict = Verdict::Blocked(Owner::unread(vec![Error::new(Cause::Unavailable, "no")]));
        world.0.observe(Event::Answer("a".into(), Answer { number, verdict }.into()));
        world.assess(&after(0));
        assert_eq!(world.due(&after(0)), "");
        world.report(&after(0)).0
    });
    assert_eq!(phases, ["Releasing", "Releasing", "ApiFailing"]);
}
