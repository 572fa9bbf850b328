//! The cluster-scoped objects of a Helm release whose namespace has gone, and of an OLM package that has no CSV.

use std::collections::{BTreeMap, HashSet};

use olm_csv_ctl::{CSVS, SUBSCRIPTIONS};
use outrigger_common::{
    Diagnosis, Fix, ObjectRef, Severity,
    kinds::{CLUSTER_ROLES, CRDS, NAMESPACES, SERVICE_ACCOUNTS},
};

use super::{
    Survey,
    uninstalls::{Cleanup, Part, Tie},
};
use crate::{
    bindings, callers,
    reader::{Inventory, Object, place},
    reason::leftover as reason,
    tally, workload,
};

/// What says whether an object is still in use.
struct Cluster<'a> {
    survey: &'a Survey<'a>,
    inventory: &'a Inventory,
    /// The resources that have objects.
    in_use: HashSet<String>,
}

pub async fn find(survey: &Survey<'_>) -> Vec<Part> {
    let inventory = &*survey.lookup.reader.inventory(None).await;
    let cluster = Cluster {
        survey,
        inventory,
        in_use: inventory
            .objects
            .chunk_by(|one, next| one.id.resource() == next.id.resource())
            .filter_map(<[_]>::first)
            .map(|it| it.id.resource().to_string())
            .collect(),
    };
    let mut parts = cluster.releases().await;
    parts.extend(cluster.packages().await);
    parts
}

impl Cluster<'_> {
    /// A missing Secret proves nothing, because Helm has other places to store a release.
    async fn releases(&self) -> Vec<Part> {
        let namespaces: HashSet<_> = self.inventory.of(NAMESPACES).map(|namespace| namespace.id.name()).collect();
        let mut releases = BTreeMap::<_, Vec<&Object>>::new();
        for object in self.inventory.objects.iter().filter(|_| self.inventory.has_all(&NAMESPACES)) {
            let release = object.metadata.release();
            if let Some(release) =
                release.filter(|it| it.namespace.as_deref().is_some_and(|it| !namespaces.contains(it)))
            {
                releases.entry(release).or_default().push(object);
            }
        }
        let mut parts = Vec::new();
        for (release, mut members) in releases {
            // A chart can install into other namespaces, and a provider can keep its releases in another cluster.
            let still_runs = members.iter().any(|member| workload::is_long_running(&member.id));
            members.retain(|it| it.id.namespace().is_none() && it.metadata.annotations.resource_policy.is_none());
            let Some(first) = members.first().filter(|_| !still_runs) else { continue };
            let (name, home) = (&release.name, release.namespace.as_deref().unwrap_or_default());
            let objects = tally::kinds(members.iter().map(|member| &member.id));
            let state = format!(
                "namespace {home} has gone, and its Helm release {name} has left {objects}. Helm refuses to install \
                 these from another namespace"
            );
            let diagnosis = Diagnosis::new(&first.id, reason::RELEASE_REMAINS, state);
            let (subject, ties) = (format!("the rest of the Helm release {name}"), vec![Tie::Release(release.clone())]);
            parts.push(self.part(Severity::Warning, diagnosis, subject, ties, &members).await);
        }
        parts
    }

    async fn packages(&self) -> Vec<Part> {
        let installers = [CSVS, SUBSCRIPTIONS];
        let is_known =
            installers.iter().all(|resource| self.inventory.has_all(resource)) && self.inventory.gaps.is_empty();
        let installed = installers.into_iter().flat_map(|resource| self.inventory.of(resource));
        let installed: HashSet<_> = installed.flat_map(|object| object.metadata.packages()).collect();
        let mut packages = BTreeMap::<_, Vec<&Object>>::new();
        for object in self.inventory.objects.iter().filter(|object| is_known && object.id.namespace().is_none()) {
            if let Some(package) = object
                .metadata
                .packages()
                .next()
                .filter(|_| !object.metadata.packages().any(|it| installed.contains(it)))
            {
                packages.entry(package).or_default().push(object);
            }
        }
        let mut parts = Vec::new();
        for (package, members) in packages {
            let created = members.iter().filter_map(|member| member.metadata.creation_timestamp).max();
            let Some(first) = members.first().filter(|it| !self.survey.may_be_installing(&it.id, created)) else {
                continue;
            };
            // OLM keeps the CRDs on purpose, and their roles with them.
            let is_kept = |it: &&Object| it.id.resource().is(&CRDS) || !it.metadata.owner_references.is_empty();
            let severity = if members.iter().all(is_kept) { Severity::Info } else { Severity::Warning };
            let objects = tally::kinds(members.iter().map(|member| &member.id));
            let state = format!("the OLM package {package} has no CSV any more, and has left {objects}");
            let diagnosis = Diagnosis::new(&first.id, reason::PACKAGE_REMAINS, state);
            let (subject, ties) =
                (format!("the rest of the OLM package {package}"), vec![Tie::Package(package.to_owned())]);
            parts.push(self.part(severity, diagnosis, subject, ties, &members).await);
        }
        parts
    }

    async fn part(
        &self,
        severity: Severity,
        diagnosis: Diagnosis,
        subject: String,
        ties: Vec<Tie>,
        members: &[&Object],
    ) -> Part {
        let cleanup = self.cleanup(members).await;
        let covered: HashSet<_> = cleanup.deletes.iter().chain(&cleanup.empty_crds).map(place).collect();
        // The rule for servers deletes a webhook that has none.
        let rest = members.iter().filter(|it| it.metadata.owner_references.is_empty()).map(|member| &member.id);
        let rest =
            tally::kinds(rest.filter(|id| !covered.contains(&place(id)) && !callers::can_be_deleted(id.resource())));
        let fix =
            (!rest.is_empty()).then(|| Fix::new(format!("No command is given for {rest}, which may still be in use.")));
        Part { severity, diagnosis: Diagnosis { fix, ..diagnosis }, subject, ties, cleanup }
    }

    /// A binding whose ServiceAccounts have gone, a role that nothing else grants, and a CRD without objects.
    async fn cleanup(&self, members: &[&Object]) -> Cleanup {
        let own: HashSet<_> = members.iter().map(|member| place(&member.id)).collect();
        let (bindings, has_all_bindings) = bindings::all(self.survey.lookup).await;
        let has_gone = |account: Option<ObjectRef>| {
            account.is_some_and(|it| self.inventory.has_all(&SERVICE_ACCOUNTS) && self.inventory.find(&it).is_none())
        };
        let (idle, live): (Vec<_>, Vec<_>) =
            bindings.iter().partition(|it| own.contains(&place(&it.id)) && it.accounts().all(has_gone));
        let granted: HashSet<_> = live.iter().map(|binding| place(&binding.role())).collect();
        let crds = members.iter().map(|member| &member.id).filter(|id| id.resource().is(&CRDS));
        let empty_crds = crds.filter(|crd| {
            let is_served =
                self.survey.lookup.reader.discovery.resources.iter().any(|it| it.resource.to_string() == crd.name());
            is_served && self.inventory.has_all(&crd.name()) && !self.in_use.contains(crd.name())
        });
        let roles = members.iter().filter(|role| {
            // It gives people access to custom resources that may remain, through a role such as `edit`.
            let is_aggregated = role.metadata.labels.keys().any(|key| key.contains("aggregate-to"));
            role.id.resource().is(&CLUSTER_ROLES)
                && has_all_bindings
                && role.metadata.owner_references.is_empty()
                && !granted.contains(&place(&role.id))
                && !is_aggregated
        });
        let deletes = idle.iter().map(|binding| binding.id.clone()).chain(roles.map(|role| role.id.clone())).collect();
        Cleanup { deletes, empty_crds: empty_crds.cloned().collect(), patches: Vec::new() }
    }
}
