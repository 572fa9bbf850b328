//! Chooses the runs for each scenario, and spreads them all over one pool of control planes.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Mutex,
};

use super::{
    Disturbance, Fault, Scenario,
    noise::{Noise, NoiseKind},
    run::Run,
    scenarios,
};
use crate::Cluster;

/// Runs leave their namespaces behind, so a control plane is replaced before they slow it down.
const RUNS_PER_CLUSTER: usize = 60;
/// The faults that test `common` rather than a plan run on this controller in the quick slice.
const REPRESENTATIVE: &str = "job-ttl-ctl";

/// One controller and its scenario.
pub struct Subject {
    pub controller: &'static str,
    binary: PathBuf,
    faults: fn(usize) -> Vec<Fault>,
    run: fn(&Cluster, &Path, Disturbance) -> usize,
}

impl Subject {
    /// `binaries` is the folder that has the controllers.
    pub fn all(binaries: &Path) -> Vec<Self> {
        vec![
            Self::of::<scenarios::jobs::Jobs>(binaries),
            Self::of::<scenarios::network_policies::NetworkPolicies>(binaries),
            Self::of::<scenarios::olm::Subscriptions>(binaries),
            Self::of::<scenarios::compliance::Scans>(binaries),
            Self::of::<scenarios::finalizers::Finalizers>(binaries),
        ]
    }

    fn of<S: Scenario>(binaries: &Path) -> Self {
        Self {
            controller: S::CONTROLLER,
            binary: binaries.join(S::CONTROLLER),
            faults: Fault::all::<S>,
            run: Run::<S>::execute,
        }
    }
}

pub enum Selection {
    /// Every stale view, a crash and a race for each controller, and one of each other kind for one of them.
    Quick,
    /// Every stale view, and one of each other kind, for each controller.
    EachKind,
    /// About this many runs for each controller, evenly over the kinds. Every fault runs at least once.
    Runs(usize),
}

pub struct Plan {
    pub seed: u64,
    pub selection: Selection,
    /// Just the runs with one of these names or kinds.
    pub only: Vec<String>,
    pub clusters: usize,
}

pub struct Outcome {
    pub controller: &'static str,
    pub disturbance: Disturbance,
    pub passed: bool,
}

impl Plan {
    pub fn execute(&self, subjects: &[Subject]) -> Vec<Outcome> {
        let pool = Pool { idle: Mutex::default(), size: self.clusters };
        let undisturbed = pool.run(subjects.iter().map(|subject| (subject, Disturbance::default())).collect());
        let mut runs = Vec::new();
        for (subject, _, writes) in &undisturbed {
            let chosen = writes.map(|writes| self.choose(subject, &(subject.faults)(writes))).unwrap_or_default();
            runs.extend(chosen.into_iter().map(|disturbance| (*subject, disturbance)));
        }
        let disturbed = pool.run(runs);
        let outcomes = undisturbed.into_iter().filter(|(.., writes)| writes.is_none()).chain(disturbed);
        outcomes
            .map(|(subject, disturbance, writes)| Outcome {
                controller: subject.controller,
                disturbance,
                passed: writes.is_some(),
            })
            .collect()
    }

    fn choose(&self, subject: &Subject, faults: &[Fault]) -> Vec<Disturbance> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut kinds = by_kind(faults);
        let quota = match self.selection {
            Selection::Runs(runs) => runs.div_ceil(kinds.len() + NoiseKind::ALL.len() + 1),
            Selection::Quick | Selection::EachKind => 1,
        };
        let mut chosen = Vec::new();
        for variants in &mut kinds {
            random.shuffle(variants);
            let runs_all =
                matches!(self.selection, Selection::Runs(_)) || matches!(variants[0].fault, Some(Fault::StaleView(_)));
            chosen.extend(variants.iter().cycle().take(if runs_all { quota.max(variants.len()) } else { quota }));
        }
        let takers: Vec<_> = faults.iter().filter(|fault| fault.takes_noise()).collect();
        for _ in 0..quota {
            let noises = NoiseKind::ALL.map(|kind| Noise { kind, seed: random.u64(..1_000_000) });
            chosen.extend(noises.map(|noise| Disturbance { fault: None, noise: Some(noise) }));
            chosen
                .push(Disturbance { fault: random.choice(&takers).map(|fault| **fault), noise: random.choice(noises) });
        }
        if matches!(self.selection, Selection::Quick) && subject.controller != REPRESENTATIVE {
            chosen.retain(|run| ["StaleView", "Crash", "Race"].contains(&run.kind().as_str()));
        }
        if self.only.is_empty() {
            return chosen;
        }
        let matching = |only: &String| match replay(only, faults) {
            Some(run) => vec![run],
            None => chosen.iter().filter(|run| run.kind() == *only).copied().collect(),
        };
        self.only.iter().flat_map(matching).collect()
    }
}

/// Keeps the order of `faults`.
fn by_kind(faults: &[Fault]) -> Vec<Vec<Disturbance>> {
    let (mut places, mut kinds) = (BTreeMap::new(), Vec::<Vec<_>>::new());
    for run in faults.iter().map(|fault| Disturbance { fault: Some(*fault), noise: None }) {
        let place = *places.entry(run.kind()).or_insert(kinds.len());
        kinds.resize_with(kinds.len().max(place + 1), Vec::new);
        kinds[place].push(run);
    }
    kinds
}

/// The one run that `name` spells, such as `Crash:3+BadAnswers:4711`.
fn replay(name: &str, faults: &[Fault]) -> Option<Disturbance> {
    let fault = |name: &str| faults.iter().find(|fault| fault.to_string() == name).copied();
    match name.split_once('+') {
        Some((first, second)) => Some(Disturbance { fault: Some(fault(first)?), noise: Some(Noise::parse(second)?) }),
        None => Some(Disturbance { fault: fault(name), noise: Noise::parse(name) })
            .filter(|run| *run != Disturbance::default()),
    }
}

struct Pool {
    /// With how many runs each has had.
    idle: Mutex<Vec<(Cluster, usize)>>,
    size: usize,
}

impl Pool {
    /// Adds to each run how many writes it made, or `None` if it failed.
    fn run<'a>(&self, runs: Vec<(&'a Subject, Disturbance)>) -> Vec<(&'a Subject, Disturbance, Option<usize>)> {
        let (queue, results) = (Mutex::new(runs.into_iter()), Mutex::new(Vec::new()));
        let next = || queue.lock().expect("never poisoned").next();
        std::thread::scope(|scope| {
            for _ in 0..self.size {
                scope.spawn(|| {
                    for (subject, disturbance) in std::iter::from_fn(next) {
                        let writes = self.run_one(subject, disturbance);
                        results.lock().expect("never poisoned").push((subject, disturbance, writes));
                    }
                });
            }
        });
        results.into_inner().expect("never poisoned")
    }

    fn run_one(&self, subject: &Subject, disturbance: Disturbance) -> Option<usize> {
        let idle = self.idle.lock().expect("never poisoned").pop();
        let (cluster, runs) = idle.unwrap_or_else(|| (Cluster::fresh(), 0));
        let writes = catch_unwind(AssertUnwindSafe(|| (subject.run)(&cluster, &subject.binary, disturbance))).ok();
        if writes.is_none() {
            eprintln!("FAILED above: {} under {disturbance}", subject.controller);
        } else if runs < RUNS_PER_CLUSTER {
            self.idle.lock().expect("never poisoned").push((cluster, runs + 1));
        }
        writes
    }
}
