//! Sets `status.installedCSV` again, which the code calls the link. The operator keeps running, and no approval is
//! needed.

use std::time::Duration;

use outrigger_common::{Command, Due, Timer, duration};

use crate::{
    action::{Action, Step},
    objects::{CSVS, SUBSCRIPTIONS},
    plan::{
        Finding,
        changes::Change,
        reason,
        view::{Orphan, View},
    },
};

/// The writer would treat one more patch as a write loop.
const MOST_PATCHES: u32 = 5;
/// A link that is lost this soon after our patch was overwritten by a status that OLM had computed before it.
const OVERWRITE_WINDOW: Duration = Duration::from_mins(1);
/// How long `run --once` waits to see that the link is not overwritten.
const SETTLING: Duration = Duration::from_secs(5);

pub fn plan(view: &View, orphan: &Orphan, why_not_deleted: Option<&str>) -> Finding {
    let (Orphan { csv, subscription }, now) = (orphan, view.context.now);
    let relinks = view.state.memory(csv.object).and_then(|memory| memory.relinks.as_ref());
    let due = match relinks.filter(|run| run.go_on(subscription.object, now)) {
        Some(run) if run.count >= MOST_PATCHES => {
            let why = format!(
                "its status.installedCSV was overwritten {MOST_PATCHES} times, and the next try is after {:.0}",
                run.forgotten_at()
            );
            let managers = Command::on("get", subscription.object).args(&["-o", "yaml", "--show-managed-fields"]);
            let fix = reason::RELINK_OVERWRITTEN.fix().inspect(managers);
            return orphan.blocked(view, reason::RELINK_OVERWRITTEN, &why, fix);
        }
        Some(run) if now < duration::later(run.last, OVERWRITE_WINDOW) => Due::Now,
        _ => Due::After(view.flags.grace),
    };
    let step = Step::Relink {
        subscription: subscription.object.clone(),
        before: subscription.link.clone(),
        csv: csv.object.clone(),
        why_not_deleted: why_not_deleted.map(str::to_owned),
        planned_at: now,
    };
    let action = Action { step, evidence: vec![view.source(SUBSCRIPTIONS), view.source(CSVS)] };
    let why = why_not_deleted.map(|why| format!(". It is not deleted, because {why}")).unwrap_or_default();
    let message = format!("{}; the Subscription's status.installedCSV should name it{why}", orphan.describe());
    let finding = Finding::notice(subscription.object, reason::LINK_LOST, message).about(csv.object.uid());
    orphan
        .explained(finding.since(subscription.updated()), view.offer(reason::LINK_LOST.fix(), &Change::Relink(orphan)))
        .action("relink", action)
        .past_tense("relinked")
        .due(due)
}

/// After a patch, wait to see that it is not overwritten. After giving up, try again later.
pub fn timers(view: &View) -> impl Iterator<Item = Timer> {
    let runs = view.csvs.iter().filter_map(|csv| view.state.memory(csv.object)?.relinks.as_ref());
    runs.flat_map(|run| {
        let settled = Timer::at(duration::later(run.last, SETTLING)).holding_once();
        (run.count >= MOST_PATCHES).then(|| Timer::at(run.forgotten_at())).into_iter().chain([settled])
    })
}
