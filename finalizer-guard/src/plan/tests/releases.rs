use outrigger_common::{Cause, Condition, Context, Due, Error, Level, Mode, Name, ObjectRef, WatchStatus};
use serde_json::json;

use super::world::{HOLD, LISTED, NOW, World, change, metadata, widgets};
use crate::{
    action::Action,
    api::{GUARDS, Phase},
    plan::{Finding, operator, plan, report},
    state::{Event, Guard, GuardsFrom, Key, Origin, Stage},
};

#[test]
fn the_phase_and_the_writes_follow_from_the_spec_and_the_operators_history() {
    use Phase::{Guarding, Releasing, Unarmed, Waiting};
    let (all, hold) = (json!({"release": "All"}), json!({"hold": true}));
    let cases = [
        (json!({}), "", Unarmed, ""),
        (json!({"releaseOnCrdDeletion": true}), "crd", Unarmed, ""),
        (json!({"assumeInstalled": true, "release": "All"}), "", Releasing, "strip stuck"),
        (json!({"assumeInstalled": true}), "pod", Guarding, ""),
        (all.clone(), "installed", Guarding, ""),
        (all.clone(), "installed crd", Guarding, ""),
        (all.clone(), "installed deleted", Guarding, ""),
        (all.clone(), "installed pod gone", Guarding, ""),
        (all.clone(), "installed gone installed", Guarding, ""),
        (all, "installed gone", Releasing, "strip alive, strip stuck"),
        (json!({}), "installed gone", Releasing, "strip stuck"),
        (json!({"gracePeriod": "1s"}), "installed gone", Waiting, ""),
        (json!({"releaseOnCrdDeletion": true, "release": "All"}), "installed crd", Releasing, "strip stuck"),
        (json!({"releaseOnCrdDeletion": true, "gracePeriod": "1s"}), "installed crd", Guarding, ""),
        (hold.clone(), "installed", Guarding, "hold a"),
        (hold.clone(), "deleted", Guarding, ""),
        (hold.clone(), "pod held", Releasing, "strip stuck"),
        (hold.clone(), "pod held finished", Releasing, "unhold a"),
        (hold, "pod held gone", Waiting, ""),
        (json!({"hold": true, "gracePeriod": "1s"}), "pod held", Waiting, ""),
        (json!({"hold": true, "gracePeriod": "1s"}), "pod held finished", Releasing, "unhold a"),
        (json!({}), "pod held", Guarding, "unhold a"),
    ];
    for (spec, history, phase, due) in cases {
        let mut world = World::new();
        world.guard("a", &spec);
        world.widget("alive", metadata(&[LISTED], false));
        world.widget("stuck", metadata(&[LISTED], true));
        for step in history.split_whitespace() {
            match step {
                "installed" => world.operator("a", metadata(&[], false)),
                "deleted" => world.operator("a", metadata(&["foregroundDeletion"], true)),
                "held" => world.operator("a", metadata(&[HOLD], true)),
                "gone" => world.operator("a", None),
                "pod" => world.pod("a", true),
                "finished" => world.widget("stuck", None),
                _ => world.crd(true),
            }
        }
        let context = Context::at(NOW);
        let found =
            (report::of(&world.0, &world.0.guards["a"], &context).map(|report| report.phase), world.due(&context));
        assert_eq!(found, (Some(phase), due.to_owned()), "{spec} after {history:?}");
    }
}

#[test]
fn a_watch_that_is_not_synced_proves_no_absence() {
    let mut world = World::new();
    world.guard("a", &json!({"hold": true}));
    world.operator("a", metadata(&[HOLD], false));
    assert_eq!(world.due(&Context::at(NOW)), "unhold a");
    let objects = world.0.source(&widgets()).unwrap();
    for status in [WatchStatus::Syncing, WatchStatus::Failing(Error::new(Cause::Unavailable, "down"))] {
        let watches = [(objects.clone(), status)].into();
        let context = Context::at(NOW).with_watches(&watches);
        assert_eq!(world.due(&context), "");
        assert_eq!(operator::assess(&world.0, &world.0.guards["a"], &context).0.stage, Stage::Unknown);
    }
}

#[test]
fn a_guard_that_does_not_parse_protects_the_resources_that_it_may_list() {
    let listing = |resource| json!([{"group": "example.com", "resource": resource, "finalizers": [LISTED]}]);
    for (resources, protects) in [(listing("widgets"), true), (listing("gadgets"), false), (json!("?"), true)] {
        let (mut world, context) = (World::new(), Context::at(NOW));
        world.guard("a", &json!({"assumeInstalled": true}));
        world.widget("stuck", metadata(&[LISTED], true));
        world.guard("b", &json!({"resources": resources, "release": "FromALaterVersion"}));
        assert_eq!(plan(&world.0, &Key::Report("b".into()), &context)[0].reason, "Unreadable");
        assert_eq!(world.due(&context).is_empty(), protects, "{resources}");
        assert_eq!(world.findings(&context)[0].message.contains("guard b does not parse"), protects);
        assert_eq!(report::of(&world.0, &world.0.guards["a"], &context).unwrap().phase == Phase::Blocked, protects);
        world.see(Event::Guard(Box::new(change(GUARDS, Name::cluster("b"), None))));
        assert_eq!(world.due(&context), "strip stuck");
    }
}

#[test]
fn a_guard_from_a_file_waits_for_the_operator_of_the_installed_guard_with_its_name() {
    let (mut world, context) = (World::new(), Context::at(NOW));
    let misspelt = json!([{"kind": "Deployment", "namespace": "ns", "name": "typo"}]);
    world.guard("a", &json!({"assumeInstalled": true, "operators": misspelt}));
    let Guard { object, spec, .. } = world.0.guards.remove("a").unwrap();
    (world.0.guards_from, world.0.guards) =
        (GuardsFrom::Files, [("a".into(), Guard::new(object, Origin::File, spec))].into());
    world.guard("a", &json!({"gracePeriod": "1h"}));
    world.widget("stuck", metadata(&[LISTED], true));
    for (operator, pod, due) in [(true, false, ""), (false, true, ""), (false, false, "strip stuck")] {
        world.operator("a", metadata(&[], false).filter(|_| operator));
        world.pod("a", pod);
        assert_eq!(world.due(&context), due, "operator: {operator}, pod: {pod}");
    }
}

#[test]
fn a_guard_from_a_file_stops_while_the_installed_guard_with_its_name_is_stopped() {
    let (mut world, context) = (World::new(), Context::at(NOW));
    world.guard("a", &json!({"assumeInstalled": true}));
    world.0.guards.get_mut("a").unwrap().origin = Origin::File;
    world.0.guards.get_mut("a").unwrap().generation = 0;
    world.widget("stuck", metadata(&[LISTED], true));
    for (generation, due) in [(1, ""), (2, "strip stuck")] {
        let namesake = json!({
            "metadata": {"generation": generation},
            "spec": world.0.guards["a"].spec,
            "status": {"putBack": {"object": "Widget ns/stuck", "generation": 1}},
        });
        world.see(Event::Guard(Box::new(change(GUARDS, Name::cluster("a"), Some(namesake)))));
        assert_eq!(world.due(&context), due, "generation {generation}");
    }
}

#[test]
fn the_status_reports_a_new_phase_at_once_and_progress_later() {
    let mut world = World::new();
    world.guard("a", &json!({"assumeInstalled": true}));
    let stuck = || metadata(&[LISTED], true);
    for (name, value, at_once) in [("x", stuck(), true), ("y", stuck(), false), ("x", None, false), ("y", None, true)] {
        world.widget(name, value);
        let record = plan(&world.0, &Key::Report("a".into()), &Context::at(NOW)).remove(1);
        assert_eq!(record.due == Due::Now, at_once, "{name}");
        let Some(Action::Record { after, .. }) = record.action else { panic!("no status is written") };
        world.0.guards.get_mut("a").unwrap().status = *after;
    }
}

#[test]
fn only_check_repeats_an_obstacle_from_the_status_and_only_until_the_guard_is_edited() {
    let cases = [(Mode::Check, 1, "MissingRight"), (Mode::Check, 0, "Released"), (Mode::Run, 1, "Released")];
    for (mode, generation, reason) in cases {
        let (mut world, context) = (World::new(), Context::at(NOW).with_mode(mode));
        world.guard("a", &json!({"assumeInstalled": true}));
        let ready = Condition::new("Ready", false.into(), "MissingRight", "grant it", generation, NOW);
        world.0.guards.get_mut("a").unwrap().status.conditions = vec![ready];
        assert_eq!(plan(&world.0, &Key::Report("a".into()), &context)[0].reason, reason);
    }
}

#[test]
fn only_a_finalizer_that_was_added_after_the_pods_went_stops_the_guard() {
    for (is_bare_before_the_pod_goes, stops) in [(true, false), (false, true)] {
        let mut world = World::new();
        world.guard("a", &json!({"assumeInstalled": true}));
        world.pod("a", is_bare_before_the_pod_goes);
        world.widget("old", metadata(&[], false));
        world.pod("a", false);
        world.widget("created-with-it", metadata(&[LISTED], false));
        world.widget("old", metadata(&[LISTED], false));
        assert_eq!(world.0.guards["a"].put_back.is_some(), stops);
    }
}

#[test]
fn a_finalizer_that_an_etcd_restore_brings_back_does_not_stop_the_guard() {
    for (version, stops) in [("4", false), ("6", true), ("not-a-number", true)] {
        let mut world = World::new();
        world.guard("a", &json!({"assumeInstalled": true}));
        for (version, finalizers) in [("5", &[][..]), (version, &[LISTED])] {
            let name = Name::namespaced("ns", "one");
            let mut seen = change(GUARDS, name.clone(), metadata(finalizers, false));
            seen.object = ObjectRef::stored(GUARDS, name, "uid", version);
            world.see(Event::Object(widgets(), seen));
        }
        assert_eq!(world.0.guards["a"].put_back.is_some(), stops, "{version}");
    }
}

#[test]
fn only_a_running_operator_of_the_same_finalizer_explains_its_return() {
    let listing = |names: &[&str]| json!([{"group": "example.com", "resource": "widgets", "finalizers": names}]);
    for (kept, carried, stops) in [(LISTED, "b.io/x", false), ("b.io/x", "b.io/x", true), ("b.io/x", "a.io/x", true)] {
        let mut world = World::new();
        world.guard("a", &json!({"assumeInstalled": true, "resources": listing(&[LISTED, "a.io/x"])}));
        world.guard("b", &json!({"resources": listing(&[kept])}));
        world.operator("b", metadata(&[], false));
        world.widget("one", metadata(&[carried], false));
        world.0.guards.get_mut("a").unwrap().operator.long_gone = true;
        world.widget("one", metadata(&[carried, LISTED], false));
        world.widget("one", metadata(&[carried, LISTED], true));
        assert_eq!(world.0.guards["a"].put_back.is_some(), stops, "b lists {kept}, and it carried {carried}");
        assert_eq!(world.due(&Context::at(NOW)), "");
    }
}

#[test]
fn in_any_history_only_listed_finalizers_go_and_never_while_an_operator_of_theirs_is_there() {
    let (mut random, mut strips) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..200 {
        let mut world = World::new();
        for name in ["a", "b"] {
            let release = if random.bool() { "All" } else { "Terminating" };
            world.guard(name, &json!({"release": release, "assumeInstalled": random.bool()}));
        }
        for _ in 0..30 {
            let (name, exists) = (if random.bool() { "a" } else { "b" }, random.u8(..3) == 0);
            let finalizers = &["other.io/x", LISTED, "example.com/cleanup2"][random.usize(..3)..];
            match random.u8(..4) {
                0 => world.operator(name, metadata(&[], random.bool()).filter(|_| exists)),
                1 => world.pod(name, exists),
                _ => world.widget(name, metadata(finalizers, random.bool()).filter(|_| !exists)),
            }
            let mut due = 0;
            for finding in world.findings(&Context::at(NOW)).into_iter().filter(|finding| finding.due == Due::Now) {
                let Some(Action::Strip(strip)) = finding.action else { continue };
                assert!(world.0.workloads.is_empty() && world.0.pods.all().next().is_none());
                assert!(strip.edit.before.iter().filter(|name| &***name != LISTED).eq(&strip.edit.after));
                due += 1;
            }
            assert!(world.0.guards.values().all(|guard| guard.counts.due() == due), "a running count is off");
            strips += due;
        }
    }
    assert!(strips > 100, "only {strips} strips were tried");
}

#[test]
fn a_hold_that_is_listed_twice_is_removed_by_one_patch() {
    let mut world = World::new();
    world.operator("a", metadata(&[HOLD, "other.io/x", HOLD], false));
    let findings = world.findings(&Context::at(NOW));
    let [Finding { action: Some(Action::Hold { edit, .. }), .. }] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!(*edit.after, ["other.io/x".into()]);
}

#[test]
fn explaining_adds_only_fine_findings() {
    let (mut random, mut added) = (fastrand::Rng::with_seed(11), 0);
    for _ in 0..100 {
        let mut world = World::new();
        for name in ["a", "b"] {
            let grace = random.choice(["0s", "1h", "invalid"]);
            world.guard(name, &json!({"hold": random.bool(), "assumeInstalled": random.bool(), "gracePeriod": grace}));
        }
        let ready = Condition::new("Ready", false.into(), "MissingRight", "grant it", 1, NOW);
        world.0.guards.get_mut("a").unwrap().status.conditions = vec![ready];
        for _ in 0..15 {
            let (name, exists) = (if random.bool() { "a" } else { "b" }, random.bool());
            match random.u8(..3) {
                0 => world.operator(name, metadata(&[HOLD][random.usize(..2)..], random.bool()).filter(|_| exists)),
                1 => world.pod(name, exists),
                _ => world.widget(name, metadata(&[LISTED], random.bool()).filter(|_| exists)),
            }
            let mut context =
                Context::at(NOW).with_mode(random.choice([Mode::Run, Mode::DryRun, Mode::Check]).unwrap());
            let [(terse, few), (explained, many)] = [false, true].map(|explain| {
                context.explain = explain;
                let all: Vec<_> = world.0.keys().iter().flat_map(|key| plan(&world.0, key, &context)).collect();
                let decisions = all.iter().filter(|it| it.level > Level::Fine);
                let decisions = decisions.map(|it| (&it.object, it.level, it.reason, it.due, it.blocked, &it.action));
                (format!("{:?}", decisions.collect::<Vec<_>>()), all.len())
            });
            assert_eq!(terse, explained);
            added += many - few;
        }
    }
    assert!(added > 100, "only {added} findings were added");
}
