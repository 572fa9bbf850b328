//! Every printed command that changes the cluster, with what has to hold for it to work and to do no harm.
//!
//! Each has been seen to work beside the real OLM. A rule gets one only through [`View::offer`].

use outrigger_common::{Command, Fix, ObjectRef, Readable, Step, text::valid_name};
use serde_json::json;

use super::{
    commands, groups,
    preconditions::{self as holds, Check},
    view::{Orphan, View},
};
use crate::objects::{Csv, InstallMode, Subscription};

type Subscribed<'a> = &'a Readable<'a, Subscription>;

pub enum Change<'a> {
    /// Opens an editor, so the user decides.
    Edit(&'a ObjectRef),
    /// Makes OLM look at a Subscription again.
    Nudge(&'a ObjectRef),
    /// Makes OLM check a CSV's requirements again.
    Recheck(&'a Readable<'a, Csv>),
    Approve(&'a ObjectRef),
    Relink(&'a Orphan<'a>),
    /// The controller checks the preconditions of a delete itself, just before it.
    RunController,
    ForgetGenerator(Subscribed<'a>),
    RetryUnpack(Subscribed<'a>, &'a [Subscribed<'a>]),
    RerunPlan(&'a ObjectRef),
    /// Makes OLM plan again, from this CSV or else from nothing.
    Reset(Subscribed<'a>, Option<&'a str>),
    Reinstall(&'a Orphan<'a>),
    RestartUpgrade {
        new: &'a Orphan<'a>,
        old: &'a Readable<'a, Csv>,
    },
    DeletePredecessor(&'a Readable<'a, Csv>),
    CreateAccounts(&'a Readable<'a, Csv>),
    CreateGroup,
    DeleteSurplusGroups,
    Retarget(&'a Readable<'a, Csv>),
    DeleteDuplicate {
        surplus: Subscribed<'a>,
        kept: Subscribed<'a>,
    },
    RestoreBackup(ObjectRef),
}

impl Change<'_> {
    /// The commands, or the precondition that does not hold.
    fn commands(&self, view: &View) -> Check<Vec<Command>> {
        let (delete, touch) = (commands::delete_keeping_dependents, commands::touch);
        Ok(match *self {
            Self::Edit(object) => vec![Command::on("edit", object)],
            Self::Nudge(subscription) => vec![touch(subscription)],
            Self::Approve(plan) => vec![Command::patch(plan, &json!({"spec": {"approved": true}}))],
            Self::Relink(Orphan { csv, subscription }) => vec![commands::relink(subscription, csv.name())],
            Self::RunController => vec![commands::run_controller(view.namespace, view.flags)],
            Self::ForgetGenerator(subscription) => vec![commands::forget_generator(subscription)],
            Self::RestoreBackup(ref backup) => vec![commands::restore(backup)],
            Self::Recheck(csv) => {
                holds::is_not_being_installed(view, csv)?;
                vec![touch(csv.object)]
            }
            Self::RetryUnpack(subscription, showing) => {
                let homes = crate::state::distinct(showing.iter().flat_map(|one| one.value.catalog_homes()));
                let jobs = homes.iter().map(|home| commands::unfinished_unpack_jobs("delete", home));
                jobs.chain([touch(subscription.object)]).collect()
            }
            Self::RerunPlan(plan) => {
                holds::plan_exists(view, plan)?;
                vec![Command::patch_status(
                    plan,
                    &json!({"phase": "Installing", "conditions": null, "startTime": null}),
                )]
            }
            Self::Reset(subscription, installed) => {
                holds::check_reset(view, subscription)?;
                commands::reset_status(subscription, installed)
            }
            Self::Reinstall(linked @ Orphan { csv, subscription }) => {
                holds::check_linked(view, linked)?;
                [vec![delete(csv.object)], commands::reset_status(subscription, None)].concat()
            }
            Self::RestartUpgrade { new, old } => {
                holds::check_upgrade(view, new, old)?;
                // The same fix runs a plan again that still exists, and that may help.
                let fails_again = view.install_plan_of(new.subscription).map(|plan| {
                    Command::on("wait", plan.object).args(&["--for=jsonpath={.status.phase}=Failed", "--timeout=2m"])
                });
                let reset = commands::reset_status(new.subscription, Some(old.name()));
                fails_again.into_iter().chain([delete(new.csv.object)]).chain(reset).collect()
            }
            Self::DeletePredecessor(old) => {
                holds::check_predecessor(view, old)?;
                vec![delete(old.object)]
            }
            Self::CreateAccounts(csv) => {
                holds::is_not_being_installed(view, csv)?;
                let names = csv.trouble.iter().flat_map(|trouble| &trouble.missing_accounts);
                names.map(|name| commands::ensure_account(view.namespace, name)).chain([touch(csv.object)]).collect()
            }
            Self::CreateGroup => {
                vec![commands::create_operator_group(view.namespace, &groups::targets_to_restore(view)?)]
            }
            Self::DeleteSurplusGroups => {
                groups::surplus(view)?.into_iter().map(|it| Command::on("delete", it)).collect()
            }
            Self::Retarget(csv) => {
                let group = groups::serving_only(view, csv)?;
                let target =
                    |names| Command::patch(group, &json!({"spec": {"targetNamespaces": names, "selector": null}}));
                vec![match groups::mode_for(std::slice::from_ref(csv)) {
                    Some(InstallMode::OwnNamespace) => target(Some([valid_name(view.namespace)])),
                    Some(InstallMode::AllNamespaces) => target(None),
                    Some(InstallMode::Other) | None => Command::on("edit", group),
                }]
            }
            // OLM's condition outlives a Subscription.
            Self::DeleteDuplicate { surplus, kept } => vec![Command::on("delete", surplus.object), touch(kept.object)],
        })
    }
}

impl View<'_> {
    /// Adds the commands of `change` to `fix`, or returns the precondition that does not hold.
    pub fn try_offer(&self, fix: Fix, change: &Change) -> Check<Fix> {
        Ok(fix.run_all(change.commands(self)?))
    }

    /// If a precondition does not hold, the fix says so, and only reads.
    pub fn offer(&self, fix: Fix, change: &Change) -> Fix {
        match change.commands(self) {
            Ok(commands) => fix.run_all(commands),
            Err(blocker) => {
                let advice = format!(
                    "Wait with this fix, because {}. If the fault remains after that: {}",
                    blocker.cause, fix.advice
                );
                let reads = fix.steps.iter().any(|step| matches!(step, Step::Inspect(_)));
                Fix { advice, ..fix }.steps((!reads).then(|| Step::Inspect(commands::list_all(self.namespace))))
            }
        }
    }
}
