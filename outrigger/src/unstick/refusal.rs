//! The steps that `unstick` leaves out, and why.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use outrigger_common::{Diagnosis, ObjectRef, Write, duration, text::quoted};

use super::{
    options::Options,
    plan::{self, Step, listed},
};
use crate::{label::full_label, reader::Object, reason::deletion as reason};

const MOST_NAMED: usize = 5;

#[derive(Default)]
pub struct Refusals {
    /// Each object that is too young, and how long it has been terminating.
    young: Vec<(ObjectRef, Duration)>,
    risky: Vec<Step>,
}

impl Refusals {
    /// Takes them out of `steps`. A step that changes another object goes by the age of the `root`.
    pub fn take_from(
        steps: &mut Vec<Step>,
        root: &Object,
        tree: &Diagnosis,
        now: Timestamp,
        options: &Options,
    ) -> Self {
        let waiting =
            tree.deepest_first().into_iter().filter_map(|it| Some((&it.object, it.finalizer.as_ref()?.since?)));
        let since = waiting.chain(root.metadata.deleted_at().map(|time| (&root.id, time)));
        let ages: HashMap<_, _> = since.map(|(object, time)| (object.uid(), duration::between(time, now))).collect();
        let mut refusals = Self::default();
        for Step { remedy, objects, .. } in steps.iter_mut() {
            objects.retain(|object| {
                let subject = if matches!(remedy.write, Write::RemoveFinalizer(_)) { object } else { &root.id };
                let age = ages.get(subject.uid()).copied().unwrap_or_default();
                let is_new = refusals.young.last().is_none_or(|(last, _)| last != subject);
                refusals.young.extend((age < options.min_age && is_new).then(|| (subject.clone(), age)));
                age >= options.min_age
            });
        }
        steps.retain(|step| !step.objects.is_empty());
        refusals.risky = steps.extract_if(.., |step| !options.allows(&step.remedy.write)).collect();
        refusals
    }

    /// `None` if nothing was left out.
    pub fn explain(&self, options: &Options) -> Option<String> {
        let young = self.young.iter().min_by_key(|(_, age)| *age).map(|(object, age)| {
            format!(
                "{} has been terminating for only {}, so its controller may still finish. Run this again in {}, or pass a shorter --min-age.",
                full_label(object),
                duration::human(*age),
                duration::human(options.min_age.saturating_sub(*age))
            )
        });
        let risky = (!self.risky.is_empty()).then(|| format!("These steps need --accept-risk:{}", listed(&self.risky)));
        young.into_iter().chain(risky).reduce(|young, risky| format!("{young}\n\n{risky}"))
    }
}

/// Says so if the deletion will still be stuck after `steps`.
pub fn foresee(root: &Diagnosis, steps: &[Step]) -> Option<String> {
    let remaining = plan::remaining(root, steps);
    let named = remaining.iter().take(MOST_NAMED).map(|it| format!("\n  - {} {}", full_label(&it.object), it.state));
    let rest =
        remaining.len().checked_sub(MOST_NAMED).filter(|rest| *rest > 0).map(|it| format!("\n  - and {it} more"));
    let causes: String = named.chain(rest).collect();
    (!remaining.is_empty()).then(|| format!("These steps will not finish the deletion. This will remain:{causes}"))
}

/// Points out each `--controller-gone` that has no effect, as after a typo.
pub fn unused_flags(root: &Diagnosis, options: &Options) -> impl Iterator<Item = String> {
    let unknown = root.deepest_first().into_iter().filter(|blocker| blocker.reason == reason::CONTROLLER_UNKNOWN);
    let unknown: Vec<_> = unknown.filter_map(|blocker| Some(&blocker.finalizer.as_ref()?.name)).collect();
    let unused = options.controller_gone.iter().filter(move |name| !unknown.contains(name));
    unused.map(|name| {
        format!(
            "\n--controller-gone has no effect, because nothing here waits for {} with an unknown controller.",
            quoted(name)
        )
    })
}
