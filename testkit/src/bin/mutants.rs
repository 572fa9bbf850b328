//! `mutants`, set by the variable `ONLY`.

use std::process::ExitCode;

use testkit::chaos::mutants::{MUTANTS, SourceCopy};

fn main() -> ExitCode {
    let only = std::env::var("ONLY").unwrap_or_default();
    let chosen = MUTANTS.iter().filter(|mutant| only.is_empty() || only.split(',').any(|name| name == mutant.name));
    let copy = SourceCopy::create();
    let results: Vec<_> = chosen.map(|mutant| (mutant.name, mutant.failing_runs(&copy))).collect();
    for (name, failed) in &results {
        match &failed[..] {
            [] => println!("MISSED: no run fails without {name}"),
            _ => println!("{name} is caught by {}", failed.join(", ")),
        }
    }
    let all_caught = !results.is_empty() && results.iter().all(|(_, failed)| !failed.is_empty());
    if all_caught { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
