//! Where the API server listens, and which ServiceAccounts have a role to use it with.

use std::{collections::BTreeSet, net::IpAddr};

use k8s_openapi::api::{discovery::v1::EndpointSlice, rbac::v1::Subject};
use netpol_ctl::spec::Protocol;
use outrigger_common::{
    Connection, Fatal, Name, Resource, Source,
    kinds::{CLUSTER_ROLE_BINDINGS, ENDPOINT_SLICES, ROLE_BINDINGS, or_default},
};
use serde::Deserialize;

use super::{Scope, applied::Applied, ports::Ports, reader};

pub const BINDINGS: [(Resource, Scope); 2] =
    [(ROLE_BINDINGS, Scope::Namespace), (CLUSTER_ROLE_BINDINGS, Scope::Cluster)];

#[derive(Default)]
pub struct ApiServer {
    /// A policy sees these, and not the address and the port of the Service. They are empty if unknown.
    pub addresses: Vec<IpAddr>,
    pub ports: Ports,
    pub clients: BTreeSet<Name>,
    /// Why there may be more clients.
    pub gaps: Vec<String>,
}

#[derive(Deserialize)]
struct Binding {
    #[serde(default, deserialize_with = "or_default")]
    subjects: Vec<Subject>,
}

impl ApiServer {
    pub async fn read(connection: &Connection, applied: &Applied) -> Result<Self, Fatal> {
        let mut found = Self::default();
        let own = Source::in_namespace(ENDPOINT_SLICES, "default").labelled("kubernetes.io/service-name=kubernetes");
        let listed = reader::each(connection, &own, |_, slice: EndpointSlice| {
            let addresses = slice.endpoints.into_iter().flat_map(|endpoint| endpoint.addresses);
            found.addresses.extend(addresses.filter_map(|address| address.parse::<IpAddr>().ok()));
            for port in slice.ports.into_iter().flatten().filter_map(|port| u16::try_from(port.port?).ok()) {
                found.ports = found.ports.union(&Ports::one(Protocol::Tcp, port));
            }
        });
        // If this list fails, any address may be the API server's.
        let _ = listed.await;
        for (kind, _) in BINDINGS {
            let listed = applied.afterwards(connection, kind, &mut found.gaps, |binding, Binding { subjects }| {
                let accounts = subjects.into_iter().filter(|subject| subject.kind == "ServiceAccount");
                let name =
                    |it: Subject| Some(Name::namespaced(it.namespace.as_deref().or(binding.namespace())?, it.name));
                found.clients.extend(accounts.filter_map(name));
            });
            listed.await?;
        }
        Ok(found)
    }
}
