//! Qualifies a diagnosis that depends on when the snapshot was taken, if that is unknown.

use outrigger_common::{Diagnosis, Reason};

use crate::reason::deletion::AGE_UNKNOWN;

/// `later` is the diagnosis of the same object at a much later time.
pub fn qualify(mut root: Diagnosis, later: &Diagnosis) -> Diagnosis {
    let causes = causes(later);
    if self::causes(&root) == causes {
        return root;
    }
    let suspect = causes.first().map_or(later.reason, |(reason, _)| *reason);
    root.not_checked
        .push(format!("when the snapshot was taken (pass --as-of); at a later time, the cause may be {suspect}"));
    // Without causes or a step, it says that nothing is wrong so far.
    if root.causes.is_empty() && root.fix.as_ref().is_none_or(|fix| fix.steps.is_empty()) {
        let state = "may be stuck, but its age is unknown".to_owned();
        return Diagnosis { reason: AGE_UNKNOWN, state, ..root }.fix(AGE_UNKNOWN.fix());
    }
    root
}

/// The root causes and their advice. States are left out, because they contain ages.
fn causes(root: &Diagnosis) -> Vec<(Reason, &str)> {
    root.deepest_first().into_iter().filter_map(|it| Some((it.reason, it.fix.as_ref()?.advice.as_str()))).collect()
}
