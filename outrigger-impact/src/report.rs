//! Reads everything, and puts the answer together.

use std::{cmp::Reverse, collections::BTreeSet};

use outrigger_common::{Connection, Fatal, text::counted};

use super::{
    api_server::ApiServer,
    backends::Backends,
    caveats::Caveats,
    cluster::Cluster,
    groups::{Group, Member},
    model::Model,
    other_policies::{self, OtherPolicies},
    policies::{MOMENTS, Moment, Policies},
    proposal::{Files, Proposal},
    reason,
    rows::{self, Effect, Row},
    warnings::{Losses, Warning},
    words,
};

pub struct Inputs {
    cluster: Cluster,
    proposal: Proposal,
    backends: Backends,
    api_server: ApiServer,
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
    pub async fn read(connection: &Connection, mut files: Files) -> Result<Self, Fatal> {
        let applied = &std::mem::take(&mut files.applied);
        let cluster = Cluster::read(connection, applied).await?;
        let proposal = files.propose(connection, &cluster).await?;
        let (backends, api_server, others) = futures::try_join!(
            Backends::read(connection, applied),
            ApiServer::read(connection, applied),
            other_policies::find(connection, applied)
        )?;
        Ok(Self { cluster, proposal, backends, api_server, others })
    }

    /// What a snapshot shows that it lacks.
    pub fn missing_namespaces(&self) -> Option<String> {
        let names = words::some(&self.cluster.unseen_namespaces);
        (!names.is_empty()).then(|| format!("the labels of these namespaces, which the snapshot lacks: {names}"))
    }

    pub fn analyse(&self, own_namespace: &str) -> Report<'_> {
        let Self { cluster, proposal, backends, api_server, others } = self;
        let model = Model::new(cluster, Policies::new(&cluster.policies, &proposal.writes));
        let mut rows = rows::compare(&model);
        rows.sort_by_cached_key(|row| {
            let [sources, destinations] = [&row.sources, &row.destinations]
                .map(|groups| model.groups_in(groups).map(|group| group.members.len().max(1)).sum::<usize>());
            let role = row.to.role.or(row.from.role);
            (role.is_none(), role, Reverse(sources * destinations))
        });
        let (mut warnings, unread) = Losses::new(&model, &rows).warnings(backends, api_server, own_namespace);
        warnings.extend((!others.found.is_empty()).then(|| Warning {
            reason: reason::POLICIES_NOT_MODELLED,
            message: format!(
                "There are other kinds of network policy, which this report ignores and which can override any row: {}.",
                others.found.join(", ")
            ),
        }));
        let cidrs = proposal.cidr_warnings.iter().cloned();
        warnings.extend(cidrs.map(|message| Warning { reason: reason::AMBIGUOUS_CIDR, message }));
        let caveats = Caveats::of(&model, &rows);
        let notes = proposal.notes.iter().chain(&cluster.notes).cloned().chain(changed_workloads(&model));
        let notes = notes.chain(unused(&model, proposal)).chain(caveats.notes.clone()).collect();
        let gaps = [&proposal.gaps, &cluster.gaps, &backends.gaps, &unread, &others.gaps];
        let gaps = gaps.into_iter().flatten().cloned().chain(changed_networks(&model)).collect();
        Report { model, rows, warnings, caveats, notes, gaps }
    }
}

fn changed_workloads(model: &Model) -> impl Iterator<Item = String> {
    let is_new = |member: &Member| model.is_new(member);
    let isolated = model.groups.iter().filter(|group| model.selecting(&group.traits, Moment::Before).next().is_some());
    let notes = [
        words::members(model, model.groups.iter(), is_new).map(|new| {
            format!("The files create {new}. The rows compare that with the same pods under today's policies.")
        }),
        words::members(model, isolated, is_new).map(|new| {
            format!(
                "Today's policies already restrict {new}, and no row shows that. Check that they allow what it needs."
            )
        }),
        words::members(model, model.groups_in(&model.changed), |_| true).map(|changed| {
            format!(
                "The files change the labels, the namespace's labels or the named ports that policies see of {changed}."
            )
        }),
    ];
    notes.into_iter().flatten()
}

/// We treat a pod on the host's network as any other, and most network plugins don't.
fn changed_networks(model: &Model) -> Option<String> {
    let is_matched = |group: &&Group| {
        MOMENTS.map(|moment| group.traits.at(moment)).iter().any(|it| !it.policies.is_empty() || !it.peers.is_empty())
    };
    let moves = |Member { shapes: [old, new], .. }: &Member| old.host_network != new.host_network;
    let moving = words::members(model, model.groups.iter().filter(is_matched), moves)?;
    Some(format!("the effect of the change of hostNetwork in {moving}, which depends on the network plugin"))
}

/// A typo in a selector or a namespace would otherwise look like a harmless change.
fn unused(model: &Model, proposal: &Proposal) -> Option<String> {
    let used = model.groups.iter().flat_map(|group| model.selecting(&group.traits, Moment::After));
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
            || (effect == Effect::Closes && self.warnings.iter().any(|it| reason::CLOSING.contains(&it.reason)))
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
