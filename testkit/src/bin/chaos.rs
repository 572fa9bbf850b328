//! `chaos BINARIES`, set by the variables `CONTROLLER`, `ONLY`, `SEED`, `RUNS` and `CLUSTERS`.

use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use testkit::chaos::{Plan, Selection, Subject};

fn main() -> ExitCode {
    let binaries = PathBuf::from(std::env::args().nth(1).expect("usage: chaos BINARIES"));
    let plan = Plan {
        seed: setting("SEED").unwrap_or_else(|| fastrand::u64(..1_000_000)),
        selection: match setting::<String>("RUNS").as_deref() {
            Some("quick") => Selection::Quick,
            Some("each") => Selection::EachKind,
            _ => Selection::Runs(setting("RUNS").unwrap_or(200)),
        },
        only: setting::<String>("ONLY").iter().flat_map(|names| names.split(',')).map(str::to_owned).collect(),
        clusters: setting("CLUSTERS").unwrap_or(5),
    };
    println!("SEED={}", plan.seed);
    let mut subjects = Subject::all(&binaries);
    subjects.retain(|subject| setting::<String>("CONTROLLER").is_none_or(|wanted| wanted == subject.controller));

    let (passed, failed): (Vec<_>, Vec<_>) = plan.execute(&subjects).into_iter().partition(|run| run.passed);
    let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for run in &passed {
        *counts.entry(run.controller).or_default().entry(run.disturbance.kind()).or_default() += 1;
    }
    for (controller, kinds) in counts {
        println!("{controller} passed {kinds:?}");
    }
    for run in &failed {
        println!("FAILED: make chaos CONTROLLER={} ONLY={}", run.controller, run.disturbance);
    }
    println!("{} passed, {} failed", passed.len(), failed.len());
    if failed.is_empty() && !passed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok().filter(|text| !text.is_empty())?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name}={text} makes no sense")))
}
