//! Warns about single connections that no row shows well: to the API server, to a Service whose pods or ports change, and
//! to a pod that exists only now and then.

use std::{collections::BTreeSet, net::IpAddr};

use netpol_ctl::spec::Protocol;
use outrigger_common::Name;

use super::{
    api_server::ApiServer,
    backends::{Backend, Backends},
    groups::{self, Group, Member, Traits},
    model::Model,
    objects::Shape,
    policies::{MOMENTS, Moment},
    ports::{NamedPorts, Ports},
    roles::Role,
    words,
};

/// Returns the warning, and why there may be one for other workloads.
pub fn api_server(model: &Model, server: &ApiServer) -> (Option<String>, Vec<String>) {
    let usual = Ports::one(Protocol::Tcp, 443).union(&Ports::one(Protocol::Tcp, 6443));
    let ports = if server.ports.is_empty() { &usual } else { &server.ports };
    let endpoints = with_addresses(model, &server.addresses);
    let loses_it = |group: &&Group| {
        let reached =
            endpoints.iter().map(|it| MOMENTS.map(|moment| model.allowed(&group.traits, it, moment).overlaps(ports)));
        let (had, has): (Vec<_>, Vec<_>) = reached.map(<(_, _)>::from).unzip();
        // If we don't know where it is, only a workload that may reach it nowhere is sure to lose it.
        had.iter().zip(&has).any(|(had, has)| *had && !has) && !(server.addresses.is_empty() && has.contains(&true))
    };
    let has_it =
        |group: &Group| endpoints.iter().any(|it| model.allowed(&group.traits, it, Moment::After).overlaps(ports));
    let losers = model.groups.iter().filter(|group| !group.traits.host_network).flat_map(|group| {
        let is_lost = loses_it(&group);
        group.members.iter().filter(move |member| is_lost || (model.is_new(member) && !has_it(group)))
    });
    let is_client = |Member { workload: name, .. }: &&Member| {
        let account = model.cluster.workloads.by_name.get(name).map(|workload| workload.service_account.as_str());
        account.is_some_and(|account| server.clients.contains(&Name::namespaced(name.namespace.clone(), account)))
    };
    let (clients, others): (Vec<_>, Vec<_>) = losers.partition(is_client);
    let place = match words::some(&server.addresses) {
        addresses if addresses.is_empty() => String::new(),
        addresses => format!(" Allow {ports} to {addresses}, and not the address of its Service."),
    };
    let clients: BTreeSet<_> = clients.into_iter().map(|member| &member.name).collect();
    let warning = (!clients.is_empty()).then(|| {
        let clients = words::workloads(model, &clients);
        format!("{clients} will not be able to reach the API server, despite a ServiceAccount that has a role.{place}")
    });
    (warning, if others.is_empty() { Vec::new() } else { server.gaps.clone() })
}

/// If a Service moves to other pods or ports, its clients can lose it although every pod allows what it did.
pub fn services(model: &Model, backends: &Backends) -> Vec<String> {
    let warnings = backends.touched.iter().filter_map(|[old, new]| {
        let (before, after) = (targets(model, old, Moment::Before), targets(model, new, Moment::After));
        if before == after {
            return None;
        }
        if after.is_empty() {
            return Some(format!("Service {} will no longer have any pod behind one of its ports.", new.service));
        }
        let reaches = |source: &Group, targets: &[(&Traits, Ports)], moment| {
            let mut others = targets.iter().filter(|(target, _)| !source.is_one_pod() || **target != source.traits);
            others.any(|(target, port)| model.allowed(&source.traits, target, moment).overlaps(port))
        };
        let is_target = |source: &Group| source.is_one_pod() && after.iter().any(|(target, _)| **target == source.traits);
        let loses_it = |it: &Group| reaches(it, &before, Moment::Before) && !reaches(it, &after, Moment::After) && !is_target(it);
        let losers = [false, true].map(|kind| model.groups_where(|it| it.is_addresses() == kind && loses_it(it)));
        let losers: Vec<_> = losers.iter().filter(|it| !it.is_clear()).map(|it| words::ends(model, it)).collect();
        let users = backends.of_api_server.iter().chain(&backends.of_ingresses).filter(|it| it.service == new.service);
        let users = words::some(users.map(|it| it.user.to_string()).collect::<BTreeSet<_>>());
        let serves = if users.is_empty() { users } else { format!(" It serves {users}.") };
        let ports = after.iter().fold(Ports::default(), |all, (_, port)| all.union(port));
        (!losers.is_empty()).then(|| {
            let (losers, service) = (losers.join(", "), &new.service);
            format!("{losers} can no longer reach Service {service}, because no policy allows {ports} of the pods that it will select.{serves}")
        })
    });
    warnings.collect::<BTreeSet<_>>().into_iter().collect()
}

/// cert-manager starts a pod beside the Ingress for each HTTP-01 challenge, so this shows only at the next renewal.
pub fn certificate_solvers(model: &Model, backends: &Backends) -> Option<String> {
    let labels = [("acme.cert-manager.io/http01-solver".to_owned(), "true".to_owned())].into();
    let (named_ports, port) =
        (NamedPorts::from([("http".to_owned(), vec![(Protocol::Tcp, 8089)])]), Ports::one(Protocol::Tcp, 8089));
    let shape = Shape { labels, named_ports, host_network: false };
    let senders = senders(model, Role::IngressController);
    let is_reached =
        |solver: &Traits, moment| senders.iter().any(|it| model.allowed(it, solver, moment).overlaps(&port));
    let solvers = groups::traits_of(model.cluster, &model.policies, &shape, backends.with_certificates.iter());
    let cut_off = solvers.filter(|solver| is_reached(solver, Moment::Before) && !is_reached(solver, Moment::After));
    let namespaces = words::some(cut_off.filter_map(|solver| solver.namespace));
    (!namespaces.is_empty()).then(|| {
        format!(
            "The ingress controller can no longer reach the pods that cert-manager starts in {namespaces} for an HTTP-01 \
             challenge, so a renewal that uses one will fail. Allow TCP 8089 to the pods with the label \
             acme.cert-manager.io/http01-solver=true."
        )
    })
}

/// A workload in the files that today's policies already keep from DNS has no row.
pub fn new_without_dns(model: &Model) -> Option<String> {
    let servers: Vec<_> = model.groups.iter().map(|it| &it.traits).filter(|it| it.role == Some(Role::Dns)).collect();
    let ports = Ports::one(Protocol::Udp, 53).union(&Ports::one(Protocol::Udp, 5353));
    let is_cut_off = |group: &&Group| {
        let may_reach = |server: &&Traits| {
            server.host_network || MOMENTS.iter().any(|it| model.allowed(&group.traits, server, *it).overlaps(&ports))
        };
        !group.traits.host_network && !servers.is_empty() && !servers.iter().any(may_reach)
    };
    let has_new = |group: &&Group| group.members.iter().any(|member| model.is_new(member));
    let cut_off = model.groups.iter().filter(has_new).filter(is_cut_off);
    words::members(model, cut_off, |member| model.is_new(member))
        .map(|new| format!("{new} will not be able to reach DNS."))
}

/// Neither has an Ingress or a webhook in the files whose backend today's policies already close to `senders`.
pub fn closed_backends(model: &Model, backends: &[Backend], who: &str, senders: &[&Traits]) -> Vec<String> {
    let is_closed = |backend: &&Backend| {
        let targets = targets(model, backend, Moment::After);
        let is_open = |(target, port): &(&Traits, Ports)| {
            senders.iter().any(|sender| MOMENTS.iter().any(|it| model.allowed(sender, target, *it).overlaps(port)))
        };
        !senders.is_empty() && !targets.is_empty() && !targets.iter().any(is_open)
    };
    let closed = backends.iter().filter(|backend| backend.is_applied).filter(is_closed);
    let warnings =
        closed.map(|it| format!("{who} will not be able to reach Service {}, which serves {}.", it.service, it.user));
    warnings.collect::<BTreeSet<_>>().into_iter().collect()
}

/// To most network plugins, the traffic of a `hostNetwork` pod comes from its node's address.
pub fn senders<'a>(model: &'a Model, role: Role) -> Vec<&'a Traits> {
    let senders = model.groups.iter().filter(|group| group.traits.role == Some(role)).flat_map(|group| {
        let workloads = group.members.iter().filter_map(|it| model.cluster.workloads.by_name.get(it.workload));
        let nodes: Vec<_> = workloads.flat_map(|workload| &workload.node_addresses).copied().collect();
        if group.traits.host_network { with_addresses(model, &nodes) } else { vec![&group.traits] }
    });
    senders.collect()
}

/// The pods behind the port of a Service, each with its own port.
fn targets<'a>(model: &'a Model, backend: &Backend, moment: Moment) -> Vec<(&'a Traits, Ports)> {
    let groups = model.groups.iter().filter(|group| group.traits.namespace == backend.service.namespace);
    let shapes = groups.flat_map(|group| group.members.iter().map(move |it| (&group.traits, moment.pick(it.shapes))));
    let selected = shapes.filter(|(_, shape)| backend.selects(shape));
    let ports = selected.map(|(traits, shape)| (traits, Ports::of_port(&backend.port, &shape.named_ports)));
    ports.filter(|(_, port)| !port.is_empty()).collect()
}

/// The ranges that have one of `addresses`, or all of them if those are unknown.
pub fn with_addresses<'a>(model: &'a Model, addresses: &[IpAddr]) -> Vec<&'a Traits> {
    let has_one = |group: &Group| group.networks.iter().any(|it| addresses.iter().any(|address| it.contains(address)));
    let groups = model.groups.iter().filter(|group| group.is_addresses() && (addresses.is_empty() || has_one(group)));
    groups.map(|group| &group.traits).collect()
}
