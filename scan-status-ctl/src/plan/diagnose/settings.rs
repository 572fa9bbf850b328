//! Settings that the operator rejects, or can't use.

use outrigger_common::{Diagnosis, Fix, text};
use serde_json::json;

use crate::{
    objects::{LowLimit, Phase},
    plan::{reason, run::Run, stall::Stall},
};

pub fn of_run(run: Run) -> Vec<Stall> {
    let invalid = |(cause, fix)| Stall::new(reason::INVALID_SETTING, cause, fix).since(run.scan.started);
    timeout(run).or_else(|| limits(run)).map(invalid).into_iter().collect()
}

/// The operator takes no step with such a scan, in any phase.
fn timeout(run: Run) -> Option<(Diagnosis, Fix)> {
    let (typed, corrected) = (text::quoted(&run.scan.settings.timeout), run.scan.settings.corrected_timeout()?);
    let cause = Diagnosis::waiting(run.object, format!("has spec.timeout {typed}, which is not a Go duration"));
    Some((cause, run.set(&format!("set timeout to {corrected}"), &["timeout"], &json!(corrected))))
}

fn limits(run: Run) -> Option<(Diagnosis, Fix)> {
    let low = run.scan.settings.low_limit().filter(|_| run.scan.phase == Phase::Launching)?;
    let LowLimit { resource, limit, request, default } = low;
    let state = format!(
        "has spec.scanLimits.{resource} {}, which is under the scanner's fixed request of {request}, so the API \
         server refuses the pod",
        text::quoted(&limit)
    );
    Some((Diagnosis::waiting(run.object, state), run.set_limit(resource, default)))
}

/// The operator ends such a scan in ERROR, and then can't delete it.
pub fn size(run: Run) -> Option<(Diagnosis, Fix)> {
    let (typed, corrected) = (text::quoted(&run.scan.settings.size), run.scan.settings.corrected_size()?);
    let cause =
        Diagnosis::waiting(run.object, format!("has spec.rawResultStorage.size {typed}, which is not a quantity"));
    Some((cause, run.set(&format!("set the size to {corrected}"), &["rawResultStorage", "size"], &json!(corrected))))
}
