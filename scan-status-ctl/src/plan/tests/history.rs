use outrigger_common::Name;
use testkit::fixtures::compliance::{ENDED, LAST_SCANNED, LATER, Manifest, STARTED, result, scan};

use super::{NS, World};
use crate::{
    objects::{CheckStatus, Severity},
    state::History,
};

fn history(world: &World) -> &History {
    &world.state.histories[&Name::namespaced(NS, "a")]
}

/// Failures and stale results, as the metrics would give them.
fn published(world: &World) -> Option<(u32, u32)> {
    let run = history(world).last_run.as_ref()?;
    Some((run.checks.get(&(CheckStatus::Fail, Severity::High)).copied().unwrap_or(0), run.stale))
}

fn two_failures() -> [Manifest; 2] {
    [0, 1].map(|number| result(NS, "a", number, "FAIL"))
}

fn next_run(phase: &str) -> Manifest {
    scan(NS, "a").in_phase(phase).status("startTimestamp", LATER)
}

fn passes_now(number: usize) -> Manifest {
    result(NS, "a", number, "PASS").annotation(LAST_SCANNED, LATER)
}

#[test]
fn a_run_shows_only_once_it_has_settled_whichever_watch_is_ahead() {
    for changes in [[next_run("AGGREGATING"), passes_now(0)], [passes_now(0), next_run("AGGREGATING")]] {
        let mut world = World::new(&[], two_failures().into_iter().chain([scan(NS, "a")]));
        for change in changes {
            world = world.with([change]);
            assert_eq!(published(&world), Some((2, 0)));
        }
        assert_eq!(published(&world.with([next_run("DONE")])), Some((1, 1)));
    }
}

#[test]
fn a_start_during_a_run_shows_the_last_run_if_it_is_whole_and_otherwise_nothing() {
    let start = |changes: Vec<Manifest>| published(&World::new(&[], two_failures().into_iter().chain(changes)));
    assert_eq!(start(vec![next_run("RUNNING")]), Some((2, 0)));
    assert_eq!(start(vec![next_run("AGGREGATING"), passes_now(0)]), None);
}

#[test]
fn the_last_success_outlives_a_failed_run_and_a_restart() {
    let failed = || next_run("DONE").status("result", "ERROR").status("endTimestamp", LATER);
    let world = World::new(&[], two_failures()).with([scan(NS, "a")]).with([failed()]);
    assert_eq!((history(&world).last_success, published(&world)), (ENDED.parse().ok(), Some((2, 2))));
    let restarted = World::new(&[], two_failures()).with([failed()]);
    assert_eq!(history(&restarted).last_success, STARTED.parse().ok());
}

#[test]
fn a_failed_run_that_wrote_results_does_not_become_a_success_when_the_next_one_starts() {
    let world = World::new(&[], two_failures()).with([scan(NS, "a").status("result", "ERROR")]);
    assert_eq!(history(&world.with([next_run("RUNNING")])).last_success, None);
}

#[test]
fn a_new_scan_of_the_same_name_has_no_history() {
    let world = World::new(&[], [scan(NS, "a")]).with([next_run("RUNNING").metadata("uid", "new")]);
    assert_eq!((history(&world).last_success, published(&world)), (None, None));
}
