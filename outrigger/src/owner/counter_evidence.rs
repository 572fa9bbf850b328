//! Why finding no workload may not mean that the controller is gone.

use jiff::SignedDuration;
use outrigger_common::{duration, kinds::is_built_in, text::counted};

use super::{
    facts::Facts,
    rbac::{Grant, Precision},
    workload::Workload,
};
use crate::label::full_label;

/// A manager that wrote this recently may still be at work.
const RECENT: SignedDuration = SignedDuration::from_mins(5);

impl Facts<'_> {
    /// Returns one sentence for each reason. If there is none, the controller is missing.
    pub fn counter_evidence(&self) -> Vec<String> {
        let mut signs: Vec<_> = self.failures.iter().take(3).map(|error| format!("A lookup failed: {error}")).collect();
        if let Some(operator) = self.operator.filter(|operator| operator.may_be_unseen()) {
            let note = operator.note.as_deref().unwrap_or_default();
            signs.push(format!(
                "The finalizer belongs to {}, which may be running although no workload was found. {note}",
                operator.name
            ));
        }
        if let Some(lease) =
            self.leases.iter().find(|lease| self.is_named_for_it(lease) && lease.fields.is_held(self.now))
        {
            signs.push(format!("{} is still being renewed, by {}.", full_label(&lease.id), lease.fields.holder()));
        }
        if let Some((manager, time)) =
            self.managers.reaction.as_ref().filter(|(_, time)| self.now.duration_since(*time) < RECENT)
        {
            let age = duration::human(duration::between(*time, self.now));
            signs.push(format!("The field manager {manager} updated the object {age} ago, after its deletion."));
        }
        signs.extend(self.outside_user());
        signs.extend(self.suspects().or_else(|| self.namesake()));
        signs
    }

    /// A controller outside the cluster logs in as a user, who may have its permissions through a group.
    fn outside_user(&self) -> Option<String> {
        let resource = self.object.resource();
        let grant = self.grants.iter().find(|grant| {
            let is_user = grant.subject.kind != "ServiceAccount" && !grant.subject.name.starts_with("system:");
            is_user
                && grant.precision == Precision::NamesSubresource
                && grant.reaches(self.object)
                && !is_built_in(&resource.group)
        })?;
        let kind = grant.subject.kind.to_lowercase();
        Some(format!("The {kind} {} has the permissions of a controller of {resource}.", grant.subject.name))
    }

    /// Workloads that could be the controller, although no evidence links them to this finalizer.
    fn suspects(&self) -> Option<String> {
        let resource = self.object.resource();
        let is_suspect = |grant: &Grant, workload: &Workload| match grant.precision {
            Precision::Broad => grant.reaches(self.object) && self.resembles(workload),
            // Its RoleBinding here may have gone with the namespace.
            _ => grant.reaches(self.object) || !is_built_in(&resource.group),
        };
        let mut suspects = self.holders(is_suspect);
        let first = full_label(suspects.next()?.id());
        let others = suspects.filter(|workload| !workload.is_pod()).count();
        let others = if others == 0 {
            String::new()
        } else {
            format!(" and {}", counted(others, "other workload", "other workloads"))
        };
        Some(format!("{first}{others} may update {resource}, here or elsewhere, and could be the controller."))
    }

    /// An operator whose only RoleBinding was in a namespace that is being deleted has no permission left to show it.
    fn namesake(&self) -> Option<String> {
        let is_operator = |workload: &&Workload| {
            let mut names = workload.programs().chain([workload.id().name()]);
            names.any(|name| ["operator", "controller", "manager"].iter().any(|word| name.contains(word)))
        };
        let found = self.workloads.iter().filter(is_operator).find(|workload| self.resembles(workload))?;
        Some(format!("{} is named like its controller, and may have lost its permissions.", full_label(found.id())))
    }

    pub fn holders(&self, accepts: impl Fn(&Grant, &Workload) -> bool) -> impl Iterator<Item = &Workload> {
        self.workloads
            .iter()
            .filter(move |workload| self.grants.iter().any(|grant| grant.is_for(workload) && accepts(grant, workload)))
    }

    /// Whether its name or its image contains a distinctive word from the finalizer, the group or the kind.
    fn resembles(&self, workload: &Workload) -> bool {
        const COMMON: [&str; 16] = [
            "api",
            "app",
            "com",
            "dev",
            "k8s",
            "net",
            "org",
            "finalizer",
            "finalizers",
            "operator",
            "controller",
            "cluster",
            "cleanup",
            "kubernetes",
            "apps",
            "protection",
        ];
        let resource = self.object.resource();
        let custom =
            if is_built_in(&resource.group) { String::new() } else { format!("{} {}", resource.group, resource.kind) };
        let text = format!("{} {custom}", self.finalizer).to_ascii_lowercase();
        let words: Vec<_> =
            text.split([' ', '.', '/', '-']).filter(|word| word.len() > 2 && !COMMON.contains(word)).collect();
        // A short word is often a part of another by chance.
        let has = |name: &str, word: &str| {
            if word.len() > 3 { name.contains(word) } else { name.split('-').any(|part| part == word) }
        };
        workload.programs().chain([workload.id().name()]).any(|name| words.iter().any(|word| has(name, word)))
    }
}
