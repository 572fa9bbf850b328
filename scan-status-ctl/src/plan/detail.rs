//! Prints a diagnosis as the lines below the table of `check`: the similar causes, and then the fix as a script.

use outrigger_common::{Diagnosis, Step};

pub fn detail(diagnosis: &Diagnosis) -> Vec<String> {
    let steps = diagnosis.root_cause().fix.iter().flat_map(|fix| &fix.steps).map(|step| match step {
        Step::Inspect(command) | Step::Run(command) => command.to_string(),
        Step::Note(note) => format!("# {note}"),
        Step::Caution(caution) => format!("# Warning: {caution}"),
    });
    diagnosis.evidence.iter().cloned().chain(steps).collect()
}
