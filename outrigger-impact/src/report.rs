//! Reads everything, and puts the answer together.

use std::{cmp::Reverse, collections::BTreeSet};

use outrigger_common::{Connection, Fatal, text::counted};

use super::{
    backends::Backends,
    caveats::Caveats,
    cluster::Cluster,
    model::Model,
    other_policies::{self, OtherPolicies},
    policies::{Moment, Policies},
    proposal::{Files, Proposal},
    rows::{self, Effect, Row},
    warnings::{Losses, Reason, Warning},
    words,
};

pub struct Inputs {
    cluster: Cluster,
    proposal: Proposal,
    backends: Backends,
    others: OtherPolicies,
}

pub struct Report<'a> {
    pub model: Model<'a>,
    /// Those that matter most come first.
    pub rows: Vec<Row>,
    pub warnings: Vec<Warning>,
    pub caveats: Caveats,
    pub notes: Vec<String>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

impl Inputs {
    pub async fn read(connection: &Connection, files: Files) -> Result<Self, Fatal> {
        let cluster = Cluster::read(connection).await?;
        let proposal = files.propose(connection, &cluster).await?;
        let (backends, others) =
            futures::future::join(Backends::read(connection), other_policies::find(connection)).await;
        Ok(Self { cluster, proposal, backends, others })
    }

    pub fn analyse(&self, own_namespace: &str) -> Report<'_> {
        let Self { cluster, proposal, backends, others } = self;
        let model = Model::new(cluster, Policies::new(&cluster.policies, &proposal.writes));
        let mut rows = rows::compare(&model);
        rows.sort_by_cached_key(|row| {
            let [sources, destinations] = [&row.sources, &row.destinations]
                .map(|groups| model.groups_in(groups).map(|group| group.members.len().max(1)).sum::<usize>());
            let role = row.to.role.or(row.from.role);
            (role.is_none(), role, Reverse(sources * destinations))
        });
        let mut warnings = Losses::new(&model, &rows).warnings(backends, own_namespace);
        warnings.extend((!others.found.is_empty()).then(|| Warning {
            reason: Reason::PoliciesNotModelled,
            message: format!(
                "The cluster has other kinds of network policy, which this report ignores and which can override any row: {}.",
                others.found.join(", ")
            ),
        }));
        let cidrs = proposal.cidr_warnings.iter().cloned();
        warnings.extend(cidrs.map(|message| Warning { reason: Reason::AmbiguousCidr, message }));
        let caveats = Caveats::of(&model, &rows);
        let notes =
            proposal.notes.iter().cloned().chain(unused(&model, proposal)).chain(caveats.notes.clone()).collect();
        let gaps =
            [&proposal.gaps, &cluster.gaps, &backends.gaps, &others.gaps].into_iter().flatten().cloned().collect();
        Report { model, rows, warnings, caveats, notes, gaps }
    }
}

/// A typo in a selector or a namespace would otherwise look like a harmless change.
fn unused(model: &Model, proposal: &Proposal) -> Option<String> {
    let used = model.groups.iter().flat_map(|group| model.selecting(group)).filter(|it| it.exists(Moment::After));
    let used: BTreeSet<_> = used.map(|policy| &policy.name).collect();
    // A set's policy may well have nothing to select in some of its namespaces.
    let used_somewhere: BTreeSet<_> = used.iter().map(|name| &name.name).collect();
    let written = proposal.writes.iter().filter(|(_, spec)| spec.is_some()).map(|(name, _)| name);
    let unused = written.filter(|name| {
        !used.contains(name) && (proposal.plain.binary_search(name).is_ok() || !used_somewhere.contains(&name.name))
    });
    let unused = words::policies(unused);
    (!unused.is_empty()).then(|| format!("No workload is selected by {unused}. Check the namespace and podSelector."))
}

impl Report<'_> {
    pub fn has(&self, effect: Effect) -> bool {
        self.rows.iter().any(|row| row.change.delta(effect).is_some())
    }

    /// What was compared, so that a reader can tell if it is less than they expect.
    pub fn summary(&self) -> String {
        let Model { cluster, policies, .. } = &self.model;
        let changed: BTreeSet<_> = policies.all.iter().filter(|it| it.only.is_some()).map(|it| &it.name).collect();
        format!(
            "Compared {} in {}, with {} now and {} to create, update or delete.",
            counted(cluster.workloads.by_name.len(), "workload", "workloads"),
            counted(cluster.namespaces.len(), "namespace", "namespaces"),
            counted(cluster.policies.len(), "policy", "policies"),
            changed.len(),
        )
    }
}
