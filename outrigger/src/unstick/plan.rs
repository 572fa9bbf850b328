//! The writes that a tree calls for, in the order to make them.

use std::{collections::HashSet, fmt};

use finalizer_guard::owner::State;
use outrigger_common::{
    Diagnosis, ObjectRef, Remedy, Write,
    text::{broken_up, printable},
};

use super::options::Options;
use crate::{deletion::removal, label::full_label, reason::deletion as reason};

/// One remedy, for one object or for like ones.
pub struct Step {
    pub remedy: Remedy,
    pub objects: Vec<ObjectRef>,
    /// False until an earlier step has removed what blocks this one.
    pub is_ready: bool,
}

/// Leaves out a step that would be blocked anyway by something that `unstick` can't remove.
pub fn steps(root: &Diagnosis, options: &Options) -> Vec<Step> {
    let (mut steps, mut seen) = (Vec::<Step>::new(), HashSet::new());
    for blocker in root.deepest_first() {
        let can_be_cleared = blocker.causes.iter().all(|obstacle| remedy(obstacle, options).is_some());
        let Some(remedy) = remedy(blocker, options).filter(|_| can_be_cleared) else { continue };
        if !seen.insert((blocker.object.resource().to_string(), describe(&remedy.write, &blocker.object))) {
            continue;
        }
        let is_ready = blocker.causes.is_empty();
        let is_alike = |step: &&mut Step| {
            matches!(remedy.write, Write::RemoveFinalizer(_))
                && (&step.remedy.write, step.is_ready) == (&remedy.write, is_ready)
                && step.objects.first().is_some_and(|first| first.resource().is(blocker.object.resource()))
        };
        match steps.iter_mut().find(is_alike) {
            Some(step) => {
                step.objects.push(blocker.object.clone());
                step.remedy.collected.extend_from_slice(&remedy.collected);
            }
            None => steps.push(Step { remedy: remedy.clone(), objects: vec![blocker.object.clone()], is_ready }),
        }
    }
    steps
}

pub fn remedy<'a>(diagnosis: &'a Diagnosis, options: &Options) -> Option<&'a Remedy> {
    let is_allowed = diagnosis.reason != reason::CONTROLLER_UNKNOWN
        || diagnosis.finalizer.as_ref().is_some_and(|it| options.counts_as_gone(State::Unknown, &it.name));
    diagnosis.fix.as_ref()?.remedy.as_ref().filter(|_| is_allowed)
}

/// The causes that will not pass by themselves, and for which there is no step among `steps`.
pub fn remaining<'a>(root: &'a Diagnosis, steps: &[Step]) -> Vec<&'a Diagnosis> {
    let planned: HashSet<_> = steps.iter().flat_map(Step::writes).collect();
    let has_step = |blocker: &Diagnosis| {
        let remedy = blocker.fix.as_ref().and_then(|fix| fix.remedy.as_ref());
        remedy.is_some_and(|remedy| planned.contains(&describe(&remedy.write, &blocker.object)))
    };
    let causes = root.deepest_first().into_iter().filter(|blocker| blocker.fix.is_some());
    causes.filter(|blocker| !reason::MAY_PASS.contains(&blocker.reason) && !has_step(blocker)).collect()
}

/// As in `remove the finalizer example.com/cleanup from widget/blue in namespace shop`.
pub fn describe(action: &Write, object: &ObjectRef) -> String {
    match action {
        Write::Delete => format!("delete {}", full_label(object)),
        Write::CreateNamespace => format!("create {} again", full_label(object)),
        Write::RemoveFinalizer(name) => {
            format!("remove the finalizer {} from {}", printable(name), full_label(object))
        }
    }
}

impl Step {
    pub fn writes(&self) -> impl Iterator<Item = String> {
        self.objects.iter().map(|object| describe(&self.remedy.write, object))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.objects.split_first() else { return Ok(()) };
        write!(f, "{}", describe(&self.remedy.write, first))?;
        if !others.is_empty() {
            write!(f, ", and from {} more", others.len())?;
        }
        write!(f, "\n    {}", broken_up(&self.remedy.consequence, "    "))?;
        if !self.remedy.collected.is_empty() {
            let collected = removal::listed(&self.remedy.collected, first.namespace());
            write!(f, "\n    The garbage collector will then delete {collected}.")?;
        }
        Ok(())
    }
}

pub fn listed(steps: &[Step]) -> String {
    steps.iter().fold(String::new(), |list, step| format!("{list}\n  - {step}"))
}
