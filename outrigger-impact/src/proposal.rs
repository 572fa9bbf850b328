//! What the files would do to the cluster's policies.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use netpol_ctl::{Flags, Forecast, POLICIES, SETS, plain_policy, spec::PolicySpec};
use outrigger_common::{
    Connection, Fatal, Name,
    manifest::{Kind, Reader},
    text::quoted,
};

use super::{Scope, applied::Applied, cluster::Cluster};

#[derive(Default)]
pub struct Files {
    policies: BTreeMap<Name, PolicySpec>,
    deleted: Vec<Name>,
    forecast: Option<Forecast>,
    has_sets: bool,
    skipped_kinds: BTreeSet<String>,
    pub(super) applied: Applied,
    notes: Vec<String>,
    gaps: Vec<String>,
}

pub struct Proposal {
    /// The spec of each policy that is written, or `None` for one that is deleted.
    pub writes: BTreeMap<Name, Option<PolicySpec>>,
    /// The plain policies in the files.
    pub plain: Vec<Name>,
    pub notes: Vec<String>,
    pub cidr_warnings: Vec<String>,
    /// The subfolders that were not read.
    pub gaps: Vec<String>,
}

impl Files {
    /// `namespace` is used for the objects that do not specify one.
    pub fn read(paths: &[PathBuf], recursive: bool, namespace: &str, flags: Flags) -> Result<Self, Fatal> {
        let (set_kind, policy_kind) = (SETS, POLICIES);
        let kinds = vec![Kind::ClusterScoped(&set_kind), Kind::Namespaced(&policy_kind, namespace)];
        let others: Vec<_> = super::scoped_resources().collect();
        let others = others.iter().map(|(resource, scope)| match scope {
            Scope::Cluster => Kind::ClusterScoped(resource),
            Scope::Namespace => Kind::Namespaced(resource, namespace),
        });
        let mut reader = Reader::new(kinds).also(others.collect()).recursive(recursive);
        let (sets, plain): (Vec<_>, Vec<_>) =
            reader.read(paths)?.into_iter().partition(|manifest| *manifest.object.resource() == set_kind);
        let policies = plain.into_iter().map(|manifest| Ok((manifest.object.key().clone(), plain_policy(manifest)?)));
        let skipped: Vec<_> =
            reader.skipped.iter().map(|(version, kind)| quoted(&format!("{version} {kind}"))).collect();
        let note = format!("These kinds in the files are not part of the preview: {}.", skipped.join(", "));
        let gap = |folder: &PathBuf| {
            format!("the manifests in the subfolder {}: pass -R to read them", quoted(&folder.to_string_lossy()))
        };
        Ok(Self {
            deleted: Vec::new(),
            gaps: reader.skipped_folders.iter().map(gap).collect(),
            policies: policies.collect::<Result<_, Fatal>>()?,
            has_sets: !sets.is_empty(),
            forecast: Some(Forecast::new(flags, sets)?),
            skipped_kinds: reader.skipped.into_iter().map(|(_, kind)| kind).collect(),
            applied: Applied(reader.others),
            notes: (!skipped.is_empty()).then_some(note).into_iter().collect(),
        })
    }

    pub fn deleting(policies: Vec<Name>) -> Self {
        Self { deleted: policies, ..Self::default() }
    }

    pub async fn propose(self, connection: &Connection, cluster: &Cluster) -> Result<Proposal, Fatal> {
        let Self { policies, deleted, forecast, has_sets, skipped_kinds, mut notes, mut gaps, .. } = self;
        let controls_pods = |kind: &&String| cluster.workloads.by_name.keys().any(|workload| workload.kind == **kind);
        let unknown_templates = skipped_kinds.iter().filter(controls_pods);
        gaps.extend(
            unknown_templates.map(|kind| format!("what the files change in the pods of kind {}", quoted(kind))),
        );
        let (mut writes, mut cidr_warnings) = (BTreeMap::new(), Vec::new());
        if let Some(forecast) = forecast.filter(|_| has_sets || !cluster.relabelled.is_empty()) {
            let rollout = forecast.run(connection, cluster.namespaces.keys(), &cluster.relabelled).await?;
            (writes, cidr_warnings) = (rollout.writes, rollout.cidr_warnings);
            notes.extend(rollout.remarks);
        }
        let plain = policies.keys().cloned().collect();
        for (name, spec) in policies
            .into_iter()
            .map(|(name, spec)| (name, Some(spec)))
            .chain(deleted.into_iter().map(|name| (name, None)))
        {
            if has_sets && matches!(writes.get(&name), Some(Some(_))) {
                return Err(format!("NetworkPolicy {name} is in the files, and a set in them declares it too").into());
            }
            if let Some(set) = cluster.sets.get(&name).filter(|_| cluster.policies.get(&name) != spec.as_ref()) {
                let set = quoted(set);
                notes.push(format!("Policy {name} has the label of set {set}, so netpol-ctl may undo this change."));
            }
            let warnings = spec.iter().flat_map(PolicySpec::cidr_warnings);
            cidr_warnings.extend(warnings.map(|warning| format!("NetworkPolicy {name}: {warning}.")));
            writes.insert(name, spec);
        }
        Ok(Proposal { writes, plain, notes, cidr_warnings, gaps })
    }
}
