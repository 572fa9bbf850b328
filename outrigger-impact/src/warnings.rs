//! Warns about closed connections that are easy to overlook, and that break more than one workload.

use std::{
    collections::BTreeSet,
    net::{IpAddr, Ipv4Addr},
};

use netpol_ctl::spec::Protocol;
use outrigger_common::Reason;
use serde::Serialize;

use super::{
    api_server::ApiServer,
    backends::{Backend, Backends},
    groups::{Group, Member},
    model::{GroupSet, Model},
    paths,
    policies::{Direction, Moment},
    ports::{NamedPorts, Ports},
    reason,
    roles::Role,
    rows::{Effect, Row},
    words,
};

const NODE_LOCAL_DNS: IpAddr = IpAddr::V4(Ipv4Addr::new(169, 254, 20, 10));

#[derive(Debug, Serialize)]
pub struct Warning {
    pub reason: Reason,
    pub message: String,
}

pub struct Losses<'a> {
    model: &'a Model<'a>,
    /// Each row that closes something, with the ports that it closes.
    rows: Vec<(&'a Row, &'a Ports)>,
}

impl<'a> Losses<'a> {
    pub fn new(model: &'a Model, rows: &'a [Row]) -> Self {
        let rows = rows.iter().filter_map(|row| Some((row, &row.change.delta(Effect::Closes)?.ports)));
        Self { model, rows: rows.collect() }
    }

    /// Also returns why there may be more.
    pub fn warnings(
        &self,
        backends: &Backends,
        server: &ApiServer,
        own_namespace: &str,
    ) -> (Vec<Warning>, Vec<String>) {
        let (api_server, gaps) = paths::api_server(self.model, server);
        let (model, agents) = (self.model, paths::senders(self.model, Role::Konnectivity));
        let callers = if agents.is_empty() { paths::with_addresses(model, &server.addresses) } else { agents };
        let controllers = paths::senders(model, Role::IngressController);
        let found = [
            (reason::DNS_BLOCKED, Vec::from_iter(paths::new_without_dns(model))),
            (reason::DNS_BLOCKED, self.dns()),
            (reason::DNS_BLOCKED, self.node_local_dns(backends.dns_address)),
            (reason::API_SERVER_BLOCKED, Vec::from_iter(api_server)),
            (reason::WEBHOOK_BLOCKED, self.webhooks(backends, &server.addresses)),
            (
                reason::WEBHOOK_BLOCKED,
                paths::closed_backends(model, &backends.of_api_server, "The API server", &callers),
            ),
            (reason::MONITORING_BLOCKED, self.monitoring()),
            (reason::INGRESS_BLOCKED, self.ingress(&backends.of_ingresses)),
            (
                reason::INGRESS_BLOCKED,
                paths::closed_backends(model, &backends.of_ingresses, "The ingress controller", &controllers),
            ),
            (reason::SERVICE_BLOCKED, paths::services(self.model, backends)),
            (reason::CERTIFICATE_SOLVER_BLOCKED, Vec::from_iter(paths::certificate_solvers(self.model, backends))),
            (reason::SYSTEM_NAMESPACE_ISOLATED, self.system_namespaces(own_namespace)),
        ];
        let warnings = found
            .into_iter()
            .flat_map(|(reason, messages)| messages.into_iter().map(move |message| Warning { reason, message }));
        (warnings.collect(), gaps)
    }

    fn dns(&self) -> Vec<String> {
        let model = self.model;
        let [plain, openshift] = [53, 5353].map(|port| Ports::one(Protocol::Udp, port));
        let port_of = |server: &Group| {
            if server.traits.namespace.as_deref() == Some("openshift-dns") { &openshift } else { &plain }
        };
        let servers = || model.groups.iter().filter(|group| group.traits.role == Some(Role::Dns));
        let mut losers = self.sources(|row, lost| {
            let is_server = |it: &Group| !it.traits.host_network && lost.overlaps(port_of(it));
            row.to.role == Some(Role::Dns) && model.groups_in(&row.destinations).any(is_server)
        });
        if servers().all(|server| server.traits.host_network) {
            // We don't know where DNS is, so only a workload that may reach it nowhere is sure to lose it.
            let either = plain.union(&openshift);
            let had_dns = |group: &Group| self.may_send(group, &either, Moment::Before);
            let groups = model.groups.iter().enumerate();
            losers.extend(
                groups.filter(|(_, it)| had_dns(it) && !self.may_send(it, &either, Moment::After)).map(|it| it.0),
            );
        }
        let message = || format!("{} can no longer reach DNS.", words::ends(model, &losers));
        (!losers.is_clear()).then(message).into_iter().collect()
    }

    /// A node's cache is reached by its addresses, whatever a policy says about its pods.
    fn node_local_dns(&self, service_address: Option<IpAddr>) -> Vec<String> {
        let has_cache = self.model.groups.iter().any(|it| it.traits.role == Some(Role::Dns) && it.traits.host_network);
        let addresses = [NODE_LOCAL_DNS].into_iter().chain(service_address).filter(|_| has_cache);
        let messages = addresses.filter_map(|address| {
            let port = Ports::one(Protocol::Udp, 53);
            let losers = self.sources(|row, lost| lost.overlaps(&port) && self.has_any(&row.destinations, &[address]));
            let losers = (!losers.is_clear()).then(|| words::ends(self.model, &losers))?;
            Some(format!("{losers} can no longer reach NodeLocal DNSCache at {address}, unless the network plugin always allows that."))
        });
        messages.collect()
    }

    fn webhooks(&self, backends: &Backends, addresses: &[IpAddr]) -> Vec<String> {
        let is_its_address =
            |row: &Row| row.from.is_addresses && (addresses.is_empty() || self.has_any(&row.sources, addresses));
        let (from_api_server, route) = if self.model.groups.iter().any(|it| it.traits.role == Some(Role::Konnectivity))
        {
            (self.rows_from(Role::Konnectivity), "Its traffic comes from the konnectivity-agent pods")
        } else {
            (self.rows_where(is_its_address), "That depends on how its traffic enters the pod network")
        };
        let mut messages = Vec::new();
        let mut by_service: Vec<_> = backends.of_api_server.iter().collect();
        by_service.sort_by_key(|backend| &backend.service);
        for sharing in by_service.chunk_by(|one, next| one.service == next.service) {
            let cut_off: Vec<_> = sharing.iter().filter(|it| self.is_cut_off(it, &from_api_server)).collect();
            if let Some(Backend { service, .. }) = cut_off.first() {
                let users = words::some(cut_off.iter().map(|it| it.user.to_string()).collect::<BTreeSet<_>>());
                messages.push(format!(
                    "The API server may no longer reach Service {service}, which serves {users}. {route}."
                ));
            }
        }
        messages
    }

    /// Allowing only the metrics port closes all the others, and is no mistake.
    fn monitoring(&self) -> Vec<String> {
        let loses_metrics = |row: &Row, lost: &Ports, member: &Member| {
            let metrics =
                Moment::After.pick(member.shapes).named_ports.iter().filter(|(name, _)| name.contains("metrics"));
            let mut metrics = metrics.flat_map(|(_, ports)| ports).map(|(protocol, port)| Ports::one(*protocol, *port));
            loses_all_tcp(row) || metrics.any(|port| lost.overlaps(&port))
        };
        let mut targets = BTreeSet::new();
        for (row, lost) in self.rows_from(Role::Monitoring) {
            let members = self.model.groups_in(&row.destinations).flat_map(|group| &group.members);
            targets.extend(members.filter(|member| loses_metrics(row, lost, member)).map(|member| &member.name));
        }
        let message = || format!("Monitoring can no longer scrape {}.", words::workloads(self.model, &targets));
        (!targets.is_empty()).then(message).into_iter().collect()
    }

    fn ingress(&self, backends: &[Backend]) -> Vec<String> {
        let rows = self.rows_from(Role::IngressController);
        let lost = if backends.is_empty() {
            // The cluster may use Routes or Gateways, so any workload may be a backend.
            let may_be_backend = |row: &Row| !row.to.is_addresses && row.to.role != Some(Role::Dns);
            let mut cut_off = self.model.no_groups();
            for (row, _) in rows.iter().filter(|(row, _)| loses_all_tcp(row) && may_be_backend(row)) {
                cut_off.union_with(&row.destinations);
            }
            (!cut_off.is_clear()).then(|| words::ends(self.model, &cut_off))
        } else {
            let cut_off = backends.iter().filter(|backend| self.is_cut_off(backend, &rows));
            let ingresses: BTreeSet<_> = cut_off.map(|backend| backend.user.key()).collect();
            (!ingresses.is_empty()).then(|| format!("the backends of Ingress {}", words::some(ingresses)))
        };
        let mut messages: Vec<_> =
            lost.map(|lost| format!("The ingress controller can no longer reach {lost}.")).into_iter().collect();
        let from_outside = self.rows.iter().filter(|(row, _)| row.from.is_addresses && loses_all_tcp(row));
        let cut_off = from_outside.flat_map(|(row, _)| self.model.groups_in(&row.destinations));
        let controllers = cut_off.filter(|group| group.traits.role == Some(Role::IngressController));
        let controllers: BTreeSet<_> = controllers.flat_map(|group| &group.members).map(|it| &it.name).collect();
        messages.extend((!controllers.is_empty()).then(|| {
            format!(
                "Some or all external addresses can no longer reach {}.",
                words::workloads(self.model, &controllers)
            )
        }));
        messages
    }

    fn system_namespaces(&self, own_namespace: &str) -> Vec<String> {
        let mut restricted = self.model.no_groups();
        for (row, _) in &self.rows {
            for side in row.change.delta(Effect::Closes).into_iter().flat_map(|delta| &delta.sides) {
                restricted.union_with(if *side == Direction::Egress { &row.sources } else { &row.destinations });
            }
        }
        let namespaces: BTreeSet<_> =
            self.model.groups_in(&restricted).filter_map(|group| group.traits.namespace.as_deref()).collect();
        let homes = |role| -> BTreeSet<_> {
            let groups = self.model.groups.iter().filter(|group| group.traits.role == Some(role));
            groups.filter_map(|group| group.traits.namespace.as_deref()).collect()
        };
        let (plugin, outrigger) = (homes(Role::NetworkPlugin), homes(Role::Outrigger));
        let messages = namespaces.into_iter().filter_map(|namespace| {
            let risk = if plugin.contains(namespace) {
                "where the network plugin runs. If it loses the API server, no later policy can undo this one"
            } else if outrigger.contains(namespace) || namespace == own_namespace {
                "where Outrigger runs. A controller that loses the API server can't roll anything back"
            } else if namespace == "kube-system" {
                "which the whole cluster depends on"
            } else {
                return None;
            };
            Some(format!("The change restricts pods in {namespace}, {risk}."))
        });
        messages.collect()
    }

    fn rows_where(&self, is_wanted: impl Fn(&Row) -> bool) -> Vec<(&'a Row, &'a Ports)> {
        self.rows.iter().filter(|(row, _)| is_wanted(row)).copied().collect()
    }

    /// To most network plugins, the traffic of a `hostNetwork` pod comes from its node's address.
    fn rows_from(&self, role: Role) -> Vec<(&'a Row, &'a Ports)> {
        let on_nodes = self.model.groups.iter().filter(|it| it.traits.role == Some(role) && it.traits.host_network);
        let workloads = on_nodes.flat_map(|group| &group.members);
        let workloads: Vec<_> =
            workloads.filter_map(|it| self.model.cluster.workloads.by_name.get(it.workload)).collect();
        let nodes: Vec<_> = workloads.iter().flat_map(|workload| &workload.node_addresses).copied().collect();
        let is_node = |row: &Row| !workloads.is_empty() && (nodes.is_empty() || self.has_any(&row.sources, &nodes));
        self.rows_where(|row| row.from.role == Some(role) || (row.from.is_addresses && is_node(row)))
    }

    /// The workloads among the sources of the rows that are wanted.
    fn sources(&self, is_wanted: impl Fn(&Row, &Ports) -> bool) -> GroupSet {
        let mut sources = self.model.no_groups();
        for (row, _) in self.rows.iter().filter(|(row, lost)| !row.from.is_addresses && is_wanted(row, lost)) {
            sources.union_with(&row.sources);
        }
        sources
    }

    fn has_any(&self, groups: &GroupSet, addresses: &[IpAddr]) -> bool {
        let mut networks = self.model.groups_in(groups).flat_map(|group| &group.networks);
        networks.any(|network| addresses.iter().any(|address| network.contains(address)))
    }

    /// Whether its egress allows one of `ports` to anywhere.
    fn may_send(&self, group: &Group, ports: &Ports, moment: Moment) -> bool {
        let names = NamedPorts::from([("dns".to_owned(), vec![(Protocol::Udp, 53)])]);
        let mut rules = self.model.isolating(&group.traits, Direction::Egress, moment).flat_map(|(_, rules)| rules);
        !self.model.is_isolated(&group.traits, Direction::Egress, moment)
            || rules.any(|rule| Ports::of_rule(self.model.policies.ports_of(rule), &names).overlaps(ports))
    }

    /// Whether one of `rows` closes the backend's port on one of its pods.
    fn is_cut_off(&self, backend: &Backend, rows: &[(&Row, &Ports)]) -> bool {
        let groups = self.model.groups.iter().enumerate();
        let groups = groups.filter(|(_, group)| group.traits.namespace == backend.service.namespace);
        let shapes = groups.flat_map(|(place, group)| {
            group.members.iter().map(move |member| (place, Moment::After.pick(member.shapes)))
        });
        let mut selected = shapes.filter(|(_, shape)| backend.selects(shape));
        selected.any(|(place, shape)| {
            let port = Ports::of_port(&backend.port, &shape.named_ports);
            rows.iter().any(|(row, lost)| row.destinations.contains(place) && lost.overlaps(&port))
        })
    }
}

/// Scrapes and HTTP requests need TCP. Port 53 does not count, because a rule for DNS usually allows it over TCP too.
fn loses_all_tcp(row: &Row) -> bool {
    let tcp = Ports::all_of(Protocol::Tcp).without(&Ports::one(Protocol::Tcp, 53));
    row.change.before.overlaps(&tcp) && !row.change.after.overlaps(&tcp)
}
