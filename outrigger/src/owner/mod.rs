//! Finds the controller that owns a finalizer, and whether it is running. Kubernetes does not record either.
//!
//! ```text
//! managedFields, RBAC, Leases,  ──► evidence for a workload?  yes ──► Running or Down
//! OLM, Helm, the catalogue                                    no  ──► counter-evidence? ──► Unknown, or else Missing
//! ```
//!
//! Only `Missing` lets `unstick` write. So one piece of evidence is enough to find a workload, and any sign of a controller
//! that was not found is enough to say `Unknown`.

pub mod catalogue;
mod counter_evidence;
mod evidence;
mod facts;
mod rbac;
mod records;
mod workload;

use std::cmp::Reverse;

use outrigger_common::{
    Name, ObjectRef,
    kinds::{DEPLOYMENTS, STATEFUL_SETS},
};

pub use self::records::Lease;
use self::{facts::Facts, rbac::Precision, workload::Workload};
use crate::{
    label::full_label,
    reader::{Object, Reader},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Down,
    Missing,
    Unknown,
}

#[derive(Clone)]
pub struct Owner {
    pub state: State,
    /// Those that were found, or else those of the catalogue's default install.
    pub workloads: Vec<ObjectRef>,
    /// No RBAC rule lets the workloads update the object.
    pub lacks_permission: bool,
    pub evidence: Vec<String>,
}

pub async fn find(reader: &Reader, object: &Object, finalizer: &str) -> Owner {
    let (id, managers) = (&object.id, records::managers(object, finalizer));
    // Thousands of objects can wait for one operator, and these are all that the answer depends on.
    let question =
        format!("{:?}", (id.resource().to_string(), id.namespace(), finalizer, managers.adder, managers.reaction));
    reader.remembered(question, async { Facts::read(reader, object, finalizer).await.owner() }).await
}

impl Facts<'_> {
    fn owner(&self) -> Owner {
        let adder = self.managers.adder.iter().map(|adder| format!("The field manager {adder} added it."));
        let mut owner =
            Owner { state: State::Missing, workloads: Vec::new(), lacks_permission: false, evidence: adder.collect() };
        let candidates = self.candidates();
        if !candidates.is_empty() {
            self.describe(&candidates, &mut owner);
        } else if let Some((csv, _)) = self.csvs.first() {
            owner.evidence.push(format!("{} owns the CRD, but its Deployment does not exist.", full_label(csv)));
            (owner.state, owner.workloads) = (State::Down, vec![csv.clone()]);
        } else {
            let signs = self.counter_evidence();
            owner.state = if signs.is_empty() { State::Missing } else { State::Unknown };
            owner.evidence.extend(if signs.is_empty() { self.absence() } else { signs });
            owner.workloads = self.default_install();
        }
        owner
    }

    /// The workloads with the most evidence. A pod counts only if it belongs to none of them.
    fn candidates(&self) -> Vec<(&Workload, Vec<String>)> {
        let found = self.workloads.iter().map(|workload| (workload, self.evidence(workload)));
        let mut found: Vec<_> = found.filter(|(_, evidence)| !evidence.is_empty()).collect();
        let parents: Vec<_> = found.iter().map(|(workload, _)| *workload).filter(|one| !one.is_pod()).collect();
        found.retain(|(one, _)| {
            let is_represented =
                |parent: &&Workload| parent.id().namespace() == one.id().namespace() && parent.has_pod(one.id().name());
            !(one.is_pod() && parents.iter().any(is_represented))
        });
        let most = found.iter().map(|(_, evidence)| evidence.len()).max();
        found.retain(|(_, evidence)| Some(evidence.len()) == most);
        // Others can run the same program as a sidecar, so the one that is named like it comes first.
        let adder = self.managers.adder.as_deref().unwrap_or_default();
        let likeness = |name: &str| if adder.contains(name) { name.len() } else { 0 };
        found.sort_by_key(|(workload, _)| (self.trouble(workload).is_some(), Reverse(likeness(workload.id().name()))));
        found
    }

    fn describe(&self, candidates: &[(&Workload, Vec<String>)], owner: &mut Owner) {
        owner.workloads = candidates.iter().map(|(workload, _)| workload.id().clone()).collect();
        let is_running = candidates.iter().any(|(workload, _)| self.trouble(workload).is_none());
        owner.state = if is_running { State::Running } else { State::Down };
        for (workload, evidence) in candidates.iter().take(3) {
            let state = self.trouble(workload).unwrap_or_else(|| "is ready".to_owned());
            owner.evidence.push(format!("{} {state}: {}.", full_label(workload.id()), evidence.join("; ")));
        }
        let mut permitted = self.holders(|grant, _| grant.reaches(self.object));
        owner.lacks_permission = self.failures.is_empty() && !permitted.any(|one| owner.workloads.contains(one.id()));
        if owner.lacks_permission {
            owner.evidence.push(format!("No RBAC rule lets it update {} here.", self.object.resource()));
        }
    }

    fn trouble(&self, workload: &Workload) -> Option<String> {
        let held: Vec<_> = self.leases_of(workload).map(|lease| lease.fields.is_held(self.now)).collect();
        workload
            .trouble()
            .or((!held.is_empty() && !held.contains(&true)).then(|| "has stopped renewing its Lease".to_owned()))
    }

    fn absence(&self) -> Vec<String> {
        let mut evidence =
            vec!["No controller was found through managedFields, RBAC, Leases, OLM, Helm or the catalogue.".to_owned()];
        let precise =
            self.grants.iter().filter(|grant| grant.precision > Precision::Broad && grant.reaches(self.object));
        evidence.extend(precise.filter(|grant| grant.subject.kind == "ServiceAccount").take(1).map(|grant| {
            let namespace = grant.subject.namespace.as_deref().unwrap_or_default();
            format!(
                "The ServiceAccount {namespace}/{} may update it, but no workload uses that ServiceAccount.",
                grant.subject.name
            )
        }));
        let broad = self.holders(|grant, _| grant.reaches(self.object)).next();
        evidence.extend(broad.map(|one| {
            format!("Workloads with broad permissions, such as {}, are not counted.", full_label(one.id()))
        }));
        evidence
    }

    fn default_install(&self) -> Vec<ObjectRef> {
        let defaults = self.operator.iter().flat_map(|operator| &operator.workloads);
        let exact = defaults.filter(|default| !default.name.contains('*')).filter_map(|default| {
            let resource = [DEPLOYMENTS, STATEFUL_SETS].into_iter().find(|resource| resource.kind == default.kind)?;
            Some(ObjectRef::named(resource, Name::namespaced(default.namespace.as_deref()?, &*default.name)))
        });
        exact.collect()
    }
}
