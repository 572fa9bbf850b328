//! The evidence that links a workload to a finalizer.

use outrigger_common::kinds::is_built_in;

use super::{
    catalogue::{DefaultWorkload, glob},
    facts::Facts,
    rbac::Precision,
    records::{Lease, is_distinctive},
    workload::Workload,
};
use crate::{label::label, reader::Object};

impl Facts<'_> {
    /// Each piece is a clause, such as `it runs keda, which added the finalizer`.
    pub fn evidence(&self, workload: &Workload) -> Vec<String> {
        let evidence = [
            self.by_manager(workload),
            self.by_rbac(workload),
            self.by_lease(workload),
            self.by_olm(workload),
            self.by_helm(workload),
            self.by_catalogue(workload),
        ];
        evidence.into_iter().flatten().collect()
    }

    fn by_manager(&self, workload: &Workload) -> Option<String> {
        let adder = self.managers.adder.as_deref().filter(|adder| is_distinctive(adder))?;
        let runs_it = workload.id().name() == adder || workload.programs().any(|program| program == adder);
        runs_it.then(|| format!("it runs {adder}, which added the finalizer"))
    }

    /// Many programs may update a built-in resource, so that permission alone is not evidence.
    fn by_rbac(&self, workload: &Workload) -> Option<String> {
        let resource = self.object.resource();
        let (grants, what) = if is_built_in(&resource.group) {
            (&self.related_grants, "the API group that the finalizer belongs to".to_owned())
        } else {
            (&self.grants, resource.to_string())
        };
        let mut precise =
            grants.iter().filter(|grant| grant.precision > Precision::Broad && grant.reaches(self.object));
        let grant = precise.find(|grant| grant.is_for(workload))?;
        Some(format!("{} lets its ServiceAccount {} update {what}", label(&grant.role), workload.service_account()))
    }

    fn by_lease(&self, workload: &Workload) -> Option<String> {
        let lease = self.leases_of(workload).find(|lease| self.is_named_for_it(lease))?;
        Some(format!("its pod is the holder of {}", label(&lease.id)))
    }

    fn by_olm(&self, workload: &Workload) -> Option<String> {
        let id = workload.id();
        let mut csvs = self.csvs.iter();
        let csv =
            csvs.find(|(csv, names)| csv.namespace() == id.namespace() && names.iter().any(|name| name == id.name()));
        csv.map(|(csv, _)| format!("{} installs it, and owns the CRD", label(csv))).or_else(|| {
            let mut labels = self.crd.as_ref()?.metadata.labels.keys();
            let shared =
                labels.find(|key| key.starts_with("operators.coreos.com/") && workload.label(key).is_some())?;
            Some(format!("it has OLM's label {shared}, as the CRD does"))
        })
    }

    fn by_helm(&self, workload: &Workload) -> Option<String> {
        let release = &self.crd.as_ref()?.fields.metadata.annotations;
        let name = release.name.as_ref().filter(|_| release == workload.helm_release())?;
        Some(format!("it is in the Helm release {name}, as the CRD is"))
    }

    /// An operator can be installed in any namespace, so only a common name has to be in the default one.
    fn by_catalogue(&self, workload: &Workload) -> Option<String> {
        let operator = self.operator?;
        let matches = |default: &DefaultWorkload| {
            let is_at_home = default.namespace.as_deref() == workload.id().namespace();
            let counts = |text: &str| is_at_home || is_distinctive(text.trim_matches('*'));
            let has_labels =
                default.labels.iter().all(|(key, value)| workload.label(key).is_some_and(|found| glob(value, found)));
            (glob(&default.name, workload.id().name()) && counts(&default.name))
                || (has_labels && default.labels.values().any(|value| counts(value)))
        };
        operator.workloads.iter().any(matches).then(|| format!("the catalogue knows it as {}", operator.name))
    }

    pub fn leases_of<'a>(&'a self, workload: &'a Workload) -> impl Iterator<Item = &'a Object<Lease>> {
        let leases = self.leases.iter().map(|lease| &**lease);
        leases.filter(|lease| {
            lease.id.namespace() == workload.id().namespace() && workload.has_pod(lease.fields.holder())
        })
    }

    /// Kubebuilder names a Lease `HASH.DOMAIN`, and the API group `NAME.DOMAIN`. Others name it after the program.
    pub fn is_named_for_it(&self, lease: &Object<Lease>) -> bool {
        let (name, group) = (lease.id.name(), &*self.object.resource().group);
        let domain = if is_built_in(group) { self.finalizer.split('/').next().unwrap_or_default() } else { group };
        let parent = domain.split_once('.').map(|(_, parent)| parent).filter(|parent| parent.contains('.'));
        let suffix = name.split_once('.').map(|(_, suffix)| suffix);
        let adder = self.managers.adder.as_deref().filter(|adder| is_distinctive(adder));
        (domain.contains('.') && name.ends_with(domain))
            || (parent.is_some() && parent == suffix)
            || adder
                .and_then(|adder| name.strip_prefix(adder))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
    }
}
