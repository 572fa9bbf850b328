//! `make bench`: the release binaries against a real control plane, beside their peers. Linux only.
//!
//! It prints a table and judges each row against its target. It is no timed test: a miss is not a failure.

mod bare;
mod churn;
mod cli;
mod dumps;
mod impact;
mod instructions;
mod jobs;
mod meter;
mod network;
mod others;
mod pods;
mod policies;
mod policy_sets;
mod sizes;
mod table;

use std::{path::PathBuf, time::Duration};

use self::{meter::Meter, table::Target};
use crate::{Cluster, Launcher, Running};

const UNLIMITED: &str = "--kube-api-qps=0";

type Section = (&'static str, fn(&mut Bench));

/// The timed ones come first, while no loaded cluster is around.
const SECTIONS: [Section; 23] = [
    ("sizes", sizes::run),
    ("instructions", instructions::run),
    ("empty", others::empty),
    ("fleet", cli::fleet),
    ("must-gather", cli::must_gather),
    ("why", cli::why),
    ("outages", dumps::outages),
    ("largest", dumps::largest),
    ("bytes", network::bytes),
    ("round-trips", network::round_trips),
    ("serve", cli::serve),
    ("drain", jobs::drain),
    ("policies", policies::rollout),
    ("policy-sets", policy_sets::one_for_each_namespace),
    ("impact", impact::run),
    ("guard", others::guard),
    ("jobs", jobs::waiting),
    ("pods", pods::waiting),
    ("scans", others::scans),
    ("olm", others::olm),
    ("churn", churn::run),
    ("jobs-x10", jobs::tenfold),
    ("policies-x10", policies::tenfold),
];

pub struct Bench {
    binaries: PathBuf,
    rounds: usize,
    /// Controllers that have their load in memory and nothing left to do.
    loaded: Vec<(&'static str, Running)>,
}

/// Runs the sections in `only`, or all.
pub fn run(binaries: PathBuf, rounds: usize, only: &[&str]) {
    assert!(
        only.iter().all(|name| SECTIONS.iter().any(|(known, _)| known == name)),
        "the sections are {:?}",
        SECTIONS.map(|(name, _)| name)
    );
    let mut bench = Bench { binaries, rounds, loaded: Vec::new() };
    table::header();
    for (name, section) in SECTIONS {
        if name == "churn" {
            bench.watch_idle();
        }
        if only.is_empty() || only.contains(&name) {
            section(&mut bench);
        }
    }
}

impl Bench {
    fn controller(&self, cluster: &Cluster, name: &str) -> Launcher {
        cluster.controller(self.binaries.join(name))
    }

    /// The median of each figure that `round` returns.
    fn medians<const N: usize>(&self, round: impl FnMut() -> [f64; N]) -> [f64; N] {
        let rounds: Vec<_> = std::iter::repeat_with(round).take(self.rounds).collect();
        std::array::from_fn(|figure| median(rounds.iter().map(|round| round[figure])))
    }

    fn watch_idle(&mut self) {
        const WINDOW: Duration = Duration::from_mins(2);
        if self.loaded.is_empty() {
            return;
        }
        let usage = |(_, running): &(_, Running)| {
            let busy = running.requests().iter().filter(|request| request.is_write() || request.verb == "list").count();
            (busy, Meter(running.id()).cpu_seconds())
        };
        let before: Vec<_> = self.loaded.iter().map(usage).collect();
        std::thread::sleep(WINDOW);
        for (loaded, before) in self.loaded.drain(..).zip(before) {
            let (busy, cpu) = usage(&loaded);
            let busy = u32::try_from(busy - before.0).expect("fewer than 4 billion");
            let measure = format!("{}, loaded and idle for two minutes: writes and lists", loaded.0);
            table::row(&measure, busy.into(), "requests", Target::Under(0.0));
            let share = (cpu - before.1) / WINDOW.as_secs_f64() * 100.0;
            table::row("The same: CPU", share, "% of a core", Target::Under(0.1));
        }
    }
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
