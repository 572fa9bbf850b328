//! The writes that a tree calls for, in the order to make them.

use std::fmt;

use outrigger_common::{Diagnosis, ObjectRef, Remedy, Write, text::printable};

use crate::label::full_label;

/// One remedy, for one object or for like ones.
pub struct Step {
    pub remedy: Remedy,
    pub objects: Vec<ObjectRef>,
    /// False until an earlier step has removed what blocks this one.
    pub is_ready: bool,
}

/// Leaves out a step that would be blocked anyway by something that `unstick` can't remove.
pub fn steps(root: &Diagnosis) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for blocker in root.deepest_first() {
        let can_be_cleared = blocker.causes.iter().all(|obstacle| remedy(obstacle).is_some());
        let Some(remedy) = remedy(blocker).filter(|_| can_be_cleared) else { continue };
        let is_ready = blocker.causes.is_empty();
        let is_alike = |step: &&mut Step| {
            let is_for_many = matches!(remedy.write, Write::RemoveFinalizer(_));
            let is_same = |first: &ObjectRef| {
                first.resource().plural == blocker.object.resource().plural
                    && (is_for_many || first.key() == blocker.object.key())
            };
            step.remedy == *remedy && step.is_ready == is_ready && step.objects.first().is_some_and(is_same)
        };
        match steps.iter_mut().find(is_alike) {
            Some(step) if step.objects.contains(&blocker.object) => {}
            Some(step) => step.objects.push(blocker.object.clone()),
            None => steps.push(Step { remedy: remedy.clone(), objects: vec![blocker.object.clone()], is_ready }),
        }
    }
    steps
}

pub fn remedy(diagnosis: &Diagnosis) -> Option<&Remedy> {
    diagnosis.fix.as_ref()?.remedy.as_ref()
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

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.objects.split_first() else { return Ok(()) };
        write!(f, "{}", describe(&self.remedy.write, first))?;
        if !others.is_empty() {
            write!(f, ", and from {} more", others.len())?;
        }
        write!(f, "\n    {}", self.remedy.consequence)
    }
}

pub fn listed(steps: &[Step]) -> String {
    steps.iter().fold(String::new(), |list, step| format!("{list}\n  - {step}"))
}
