//! What is written in a namespace while the API server refuses some policies.

use std::time::Instant;

use fastrand::Rng;
use outrigger_common::{Cause, Controller, Due, Error, Outcome};
use serde_json::{Value, json};

use super::world::{NAMESPACE_WATCH, World};
use crate::{
    action::Action,
    state::{Key, admitted::SHELF_LIFE},
};

const REFUSED: u16 = 666;

/// Declares a policy for each list of ports. An empty list makes a policy without rules.
fn declare(world: &mut World, policies: &[Vec<u16>]) {
    let entries = (0..).zip(policies).map(|(number, ports)| {
        let rules: Vec<_> = ports.iter().map(|port| json!({"ports": [{"port": port}]})).collect();
        json!({"name": format!("p{number}"), "spec": {"ingress": rules}})
    });
    world.set("a", &[], &json!({"policies": entries.collect::<Value>()}));
}

/// Takes the actions that are due, as the engine does, until all of them fail. Returns the number of dry runs.
fn run(world: &mut World) -> usize {
    let is_admitted = |edit: &crate::action::Edit| !json!(edit.spec()).to_string().contains(&REFUSED.to_string());
    let mut dry_runs = 0;
    loop {
        let findings = world.plan(&Key::Namespace("app".into()));
        let has_first = findings.iter().any(|it| it.action.is_some() && it.due == Due::Now);
        let mut due = findings.into_iter().filter(|it| it.due == Due::Now || !has_first).filter_map(|it| it.action);
        let succeeds = |action: &Action| matches!(action, Action::Write(it) if is_admitted(&it.edit) && it.dry_run_first.iter().all(|(_, it)| is_admitted(it)));
        let Some(action) = due.find(succeeds) else { return dry_runs };
        let is_dry_run = matches!(&action, Action::Write(it) if !it.dry_run_first.is_empty());
        let outcome = if is_dry_run { Outcome::Admitted } else { Outcome::Changed };
        world.controller.acted(&mut world.state, &action, &outcome);
        let Action::Write(write) = action else { panic!("only a write succeeds") };
        dry_runs += write.dry_run_first.len();
        if !is_dry_run {
            world.carry_out(write);
        }
    }
}

/// Every policy selects all pods, so the first one isolates them.
fn allows(world: &World, port: u16) -> bool {
    let specs = world.specs();
    specs.is_empty() || json!(specs).to_string().contains(&format!(r#""port":{port},"#))
}

#[test]
fn a_refused_policy_never_closes_a_port_that_the_set_allows() {
    let (mut random, mut refusals) = (Rng::with_seed(12), 0);
    for round in 0..600 {
        let mut world = World::new();
        let mut policies = |ports: &[u16], fewest| -> Vec<Vec<u16>> {
            let count = random.usize(fewest..5);
            (0..count).map(|_| ports.iter().copied().filter(|_| random.u8(..3) == 0).collect()).collect()
        };
        let (before, after) = (policies(&[1, 2, 3], 0), policies(&[1, 2, 3, REFUSED], 1));
        declare(&mut world, &before);
        run(&mut world);
        let open: Vec<_> = after.concat().into_iter().filter(|port| allows(&world, *port)).collect();
        declare(&mut world, &after);
        run(&mut world);
        assert!(open.iter().all(|port| allows(&world, *port)), "round {round}: {before:?} to {after:?}");
        let is_refused = after.concat().contains(&REFUSED);
        assert_eq!(world.next_write().is_some(), is_refused, "round {round}: {before:?} to {after:?}");
        refusals += usize::from(is_refused);
    }
    assert!((200..500).contains(&refusals), "{refusals} refusals do not test both sides");
}

#[test]
fn each_of_several_policies_that_allow_traffic_gets_one_dry_run() {
    for (allowing, dry_runs) in [(0, 0), (1, 0), (2, 2), (9, 9)] {
        let mut world = World::new();
        declare(&mut world, &[vec![vec![]], vec![vec![80]; allowing]].concat());
        assert_eq!((run(&mut world), world.specs().len()), (dry_runs, allowing + 1));
    }
}

#[test]
fn a_refused_policy_holds_up_neither_another_set_nor_a_relabel() {
    let mut world = World::new();
    let peer = json!({"namespaceSelector": {"matchLabels": {"tenant": "$(namespace.labels.tenant)"}}});
    let own = json!({"name": "own", "spec": {"ingress": [{"from": [peer]}]}});
    let refused = json!({"name": "db", "spec": {"ingress": [{"ports": [{"port": REFUSED}]}]}});
    for (tenant, policies) in [("blue", json!([own])), ("green", json!([own, refused]))] {
        let labels = json!({"tier": "app", "tenant": tenant});
        world.observe(NAMESPACE_WATCH, json!({"metadata": {"name": "app", "labels": labels}}));
        world.set("a", &[], &json!({"policies": policies}));
        world.set("b", &[tenant], &json!({}));
        run(&mut world);
        assert!(world.specs()["own"].to_string().contains(tenant) && world.specs().contains_key(tenant));
    }
}

#[test]
fn a_policy_that_a_webhook_keeps_changing_does_not_hold_up_the_deny() {
    let mut world = World::new();
    declare(&mut world, &[vec![1]]);
    run(&mut world);
    declare(&mut world, &[vec![2], vec![]]);
    let dues =
        |world: &mut World| world.plan(&Key::Namespace("app".into())).into_iter().map(|it| it.due).collect::<Vec<_>>();
    assert_eq!(dues(&mut world), [Due::Now, Due::Last]);
    // The API server admits the update, and the policy stays as it was.
    let update = world.plan(&Key::Namespace("app".into())).remove(0).action.unwrap();
    world.controller.acted(&mut world.state, &update, &Outcome::Changed);
    assert_eq!(dues(&mut world), [Due::Now, Due::Now]);
}

#[test]
fn dry_runs_are_repeated_only_if_their_answer_may_have_changed() {
    fn fail(world: &mut World, policy: &str) {
        let finding = world.plan(&Key::Namespace("app".into())).into_iter().find(|it| it.object.name() == policy);
        let refusal = Outcome::Failed(Error::new(Cause::Refused, "it is refused"));
        world.controller.acted(&mut world.state, &finding.unwrap().action.unwrap(), &refusal);
    }
    let cases: [(_, fn(&mut World), _); 6] = [
        ("nothing happens", |_| {}, 0),
        ("a write of another set fails", |world| fail(world, "other"), 0),
        ("a write that had no dry run fails", |world| fail(world, "p2"), 0),
        ("an admitted write fails", |world| fail(world, "p1"), 2),
        ("the set is edited", |world| declare(world, &[vec![1], vec![2], vec![]]), 2),
        ("time passes", |world| world.state.admitted.expire("app", Instant::now() + SHELF_LIFE), 2),
    ];
    for (what, meanwhile, repeated) in cases {
        let mut world = World::new();
        declare(&mut world, &[vec![1], vec![2], vec![]]);
        world.set("b", &["other"], &json!({}));
        let mut actions = world.plan(&Key::Namespace("app".into())).into_iter().filter_map(|it| it.action);
        let dry_runs = actions.find(|it| matches!(it, Action::Write(it) if it.dry_run_first.len() == 2)).unwrap();
        world.controller.acted(&mut world.state, &dry_runs, &Outcome::Admitted);
        meanwhile(&mut world);
        assert_eq!(run(&mut world), repeated, "{what}");
    }
}
