//! Qualifies an explanation that depends on when the snapshot was taken, if that is unknown.

use crate::{
    deletion::Cause,
    fix::Fix,
    tree::{Blocker, Explanation},
};

/// `later` is the explanation of the same object at a much later time.
pub fn qualify(explanation: Explanation, later: &Blocker) -> Explanation {
    let Explanation { mut root, mut not_checked } = explanation;
    let causes = causes(later);
    if self::causes(&root) == causes {
        return Explanation { root, not_checked };
    }
    let suspect = causes.first().map_or(later.cause, |(cause, _)| cause);
    not_checked
        .push(format!("when the snapshot was taken (pass --as-of); at a later time, the cause may be {suspect}"));
    // Without blockers or a command, it says that nothing is wrong so far.
    if root.blockers.is_empty() && root.fix.as_ref().is_none_or(|fix| fix.command.is_none()) {
        root = Blocker::new(&root.object, Cause::AgeUnknown.as_str(), "may be stuck, but its age is unknown")
            .evidence(root.evidence)
            .fix(Fix::pass_as_of());
    }
    Explanation { root, not_checked }
}

/// The root causes and their advice. Messages are left out, because they contain ages.
fn causes(root: &Blocker) -> Vec<(&'static str, &str)> {
    let blockers = root.deepest_first().into_iter();
    blockers.filter_map(|blocker| Some((blocker.cause, blocker.fix.as_ref()?.advice.as_str()))).collect()
}
