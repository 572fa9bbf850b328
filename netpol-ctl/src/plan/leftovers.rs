//! Reports the policies that a set has left in namespaces that it no longer selects for them.
//!
//! Keeping them opens no traffic, but after a selector that was too wide they may be blocking some.

use outrigger_common::{Finding, ObjectRef, Reason, text::counted};

use super::reason;
use crate::{action::Action, api::Status, state::counts::Rollup};

const EXAMPLES: usize = 3;

/// For the log and for `check`.
pub fn finding(set: &ObjectRef, rollup: &Rollup) -> Option<Finding<Action>> {
    // The count would be too low while namespaces are yet to be planned.
    let message = advice(rollup).filter(|_| rollup.is_complete())?;
    Some(Finding::notice(set, reason::LEFTOVER_POLICIES, message))
}

/// A Warning Event, if there are more than the stored status says. So a restart does not repeat it.
pub fn warning(stored: Option<&Status>, rollup: &Rollup) -> Option<(Reason, String)> {
    let is_known = stored.is_some_and(|it| it.leftover_policies.is_none_or(|count| count >= rollup.total().leftover));
    Some((reason::LEFTOVER_POLICIES, advice(rollup).filter(|_| !is_known)?))
}

/// For the end of the Ready condition's message.
pub fn summary(rollup: &Rollup) -> Option<String> {
    let count = rollup.total().leftover as usize;
    (count > 0).then(|| {
        let policies = counted(count, "policy is", "policies are");
        format!("{policies} left over in namespaces that the set's or the policy's own namespaceSelector leaves out")
    })
}

fn advice(rollup: &Rollup) -> Option<String> {
    let summary = summary(rollup)?;
    let examples: Vec<_> = rollup.namespaces_with_leftovers().take(EXAMPLES).collect();
    Some(format!(
        "{summary}, such as {}. Leftover policies still apply to traffic; netpol-ctl check lists them as Kept, and onDeselect: Delete removes them",
        examples.join(", ")
    ))
}
