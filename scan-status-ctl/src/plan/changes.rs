//! Every printed command that changes the cluster, with what has to hold for it to work and to do no harm.
//!
//! Each has been seen to work beside the real operator. A rule gets one only through [`Run::offer`] or [`Offer`].

use outrigger_common::{Command, Fix, ObjectRef, Readable, Step, text::valid_name};
use serde_json::{Value, json};

use super::{
    blocker::{Blocker, blocked_by},
    replacement,
    run::Run,
};
use crate::objects::{Pod, SUITES};

/// A change whose only precondition is the fault that it is for.
pub enum Plain<'a> {
    /// Opens an editor, so the user decides.
    Edit(&'a ObjectRef),
    Patch(&'a ObjectRef, &'a Value),
    ScaleUp(&'a ObjectRef),
    /// A claim that is Pending, a result server's Deployment, or a pod that never ran. None holds data.
    DeleteEmpty(&'a ObjectRef),
}

/// A change to one run of a scan.
pub enum Change<'a> {
    /// For a scan that is DONE.
    Rescan,
    /// For one that is not. Unlike a delete, this keeps the results and the volume.
    Restart,
    /// Without its scanner pods a scan goes back to LAUNCHING, which alone creates the claim and the result server.
    Relaunch,
    DeletePod(&'a Readable<'a, Pod>),
    /// It follows a restart if a new aggregator would corrupt the results.
    ForceDeletePod(&'a Readable<'a, Pod>),
}

pub trait Offer {
    fn offer(self, change: &Plain) -> Fix;
}

impl Offer for Fix {
    fn offer(self, change: &Plain) -> Fix {
        self.run(match *change {
            Plain::Edit(object) => Command::on("edit", object),
            Plain::Patch(object, patch) => Command::patch(object, patch),
            Plain::ScaleUp(deployment) => Command::on("scale", deployment).args(&["--replicas=1"]),
            Plain::DeleteEmpty(object) => Command::on("delete", object),
        })
    }
}

impl Run<'_> {
    /// The commands, or the precondition that does not hold.
    fn commands(self, change: &Change) -> Result<Vec<Command>, Blocker> {
        let rescan = Command::on("annotate", self.object).args(&["--overwrite", "compliance.openshift.io/rescan="]);
        Ok(match *change {
            Change::Rescan => vec![rescan],
            Change::Restart => {
                self.may_restart()?;
                // The operator acts on the annotation only in a DONE scan.
                vec![rescan, Command::patch_status(self.object, &json!({"phase": "DONE"}))]
            }
            Change::Relaunch => {
                self.has_unique_name()?;
                let pods =
                    format!("compliance.openshift.io/scan-name={},workload=scanner", valid_name(self.object.name()));
                vec![Command::kubectl(&["delete", "pods", "-n", &self.view.flags.operator_namespace, "-l", &pods])]
            }
            Change::DeletePod(pod) => {
                replacement::keeps_results_intact(self, pod)?;
                replacement::would_help(self, pod.object)?;
                vec![Command::on("delete", pod.object)]
            }
            Change::ForceDeletePod(pod) => {
                replacement::keeps_results_intact(self, pod).or_else(|_| self.may_restart())?;
                vec![Command::on("delete", pod.object).args(&["--force"])]
            }
        })
    }

    /// A restart makes the suite DONE for a moment, in which the operator applies the remediations of the aborted run.
    fn may_restart(self) -> Result<(), Blocker> {
        if self.scan.suite.is_some() && self.suite().is_none() {
            self.view.knows(&self.view.source(SUITES), &self.view.state.suites)?;
        }
        self.view.state.suites.in_namespace(self.object.namespace().unwrap_or_default()).try_for_each(|stored| {
            let suite = super::blocker::parses(stored)?;
            let is_its_own = suite.lists(self.object.name()) || self.scan.suite.as_deref() == Some(stored.object.name());
            let Some(setting) = suite.remediates_by.filter(|_| is_its_own) else { return Ok(()) };
            let place = if suite.binding.is_some() && setting.starts_with("spec.") { " in its ScanSetting" } else { "" };
            blocked_by(format!(
                "suite {} has {setting}, and a restart would apply the remediations of the aborted run; turn that off{place} first",
                stored.object.name()
            ))
        })
    }

    /// Adds the commands of `change`. If a precondition does not hold, the fix says so, and only reads.
    pub fn offer(self, mut fix: Fix, change: &Change) -> Fix {
        let blocker = match self.commands(change) {
            Ok(commands) => return fix.run_all(commands),
            Err(blocker) => blocker.to_string(),
        };
        // It would introduce the commands.
        fix.steps.pop_if(|step| matches!(step, Step::Note(_)));
        if fix.advice.contains(&blocker) {
            return fix;
        }
        let advice = format!("wait with this fix, because {blocker}; after that, {}", fix.advice);
        Fix { advice, ..fix }.inspect(Command::on("describe", self.suite().map_or(self.object, |suite| suite.object)))
    }
}
