//! Gives a finding its diagnosis, and prints that as the lines below the table of `check`:
//!
//! ```text
//! Cause: InstallPlan shop/install-x7k2p is Failed: a custom resource does not fit the new CRD
//! Blocks: billing, search
//! Fix: Fix what the InstallPlan reports, and then let it run again.
//! Run: kubectl patch installplans.operators.coreos.com/install-x7k2p -n shop ...
//! Caution: Do not delete the InstallPlan.
//! ```

use outrigger_common::{Diagnosis, Fix, ObjectRef, Step, text::printable};

use super::Finding;

/// Every object in the chain has the finding's reason, and the last has the fix.
pub fn explained(mut finding: Finding, cause: impl Into<Option<Diagnosis>>, fix: Fix) -> Finding {
    let reason = finding.reason;
    let diagnosis = diagnosis_of(&mut finding);
    (diagnosis.causes, diagnosis.fix) = (Vec::from_iter(cause.into()), None);
    diagnosis.for_each(&|one| one.reason = reason);
    diagnosis.root_cause_mut().fix = Some(fix);
    finding
}

pub fn diagnosis_of(finding: &mut Finding) -> &mut Diagnosis {
    finding.diagnosis.get_or_insert_with(|| Diagnosis::new(&finding.object, finding.reason, "is stuck").into())
}

pub fn detail(diagnosis: &Diagnosis) -> Vec<String> {
    let causes = diagnosis.chain().skip(1).map(|cause| format!("Cause: {} {}", cause.object, cause.state));
    // A line is cut at 1 kB, which three of the longest names still fit in.
    let names: Vec<_> = diagnosis.affects.iter().map(ObjectRef::name).collect();
    let blocked = names.chunks(3).map(|names| format!("Blocks: {}", names.join(", ")));
    let not_checked = diagnosis.not_checked.iter().map(|what| format!("Not checked: {what}"));
    let fix = diagnosis.root_cause().fix.iter().flat_map(|Fix { advice, steps, .. }| {
        (!advice.is_empty()).then(|| format!("Fix: {advice}")).into_iter().chain(steps.iter().map(line))
    });
    let lines = causes.chain(blocked).chain(not_checked).chain(diagnosis.evidence.iter().cloned()).chain(fix);
    lines.map(|line| printable(&line)).collect()
}

fn line(step: &Step) -> String {
    match step {
        Step::Inspect(command) => format!("Inspect: {command}"),
        Step::Run(command) => format!("Run: {command}"),
        Step::Note(note) => format!("Note: {note}"),
        Step::Caution(caution) => format!("Caution: {caution}"),
    }
}
