//! The Services that the API server and ingress controllers connect to, and the addresses of the API server and of DNS.

use std::{collections::BTreeMap, net::IpAddr};

use k8s_openapi::{
    api::{
        core::v1::{Service, ServicePort},
        discovery::v1::EndpointSlice,
        networking::v1::Ingress,
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use netpol_ctl::{
    Labels,
    spec::{Port, PortId, Protocol},
};
use outrigger_common::{
    Connection, Name, ObjectRef, Resource, Source, kinds,
    kinds::{
        API_SERVICES, ENDPOINT_SLICES, SERVICES, or_default,
        webhook::{self, ClientConfig, ServiceReference},
    },
};
use serde::Deserialize;

use super::reader;

const CRDS: Resource = kinds::CRDS.page_size(50);
const INGRESSES: Resource = Resource::new("networking.k8s.io", "v1", "Ingress", "ingresses");

pub fn resources() -> impl Iterator<Item = Resource> {
    webhook::CONFIGURATIONS.into_iter().chain([API_SERVICES, CRDS, INGRESSES, SERVICES, ENDPOINT_SLICES])
}

/// The pods behind one port of a Service.
pub struct Backend {
    /// The object that sends traffic there.
    pub user: ObjectRef,
    pub service: Name,
    pub selector: Labels,
    pub port: Port,
}

#[derive(Default)]
pub struct Backends {
    /// The backends of admission webhooks, conversion webhooks and aggregated APIs.
    pub of_api_server: Vec<Backend>,
    pub of_ingresses: Vec<Backend>,
    pub api_server_addresses: Vec<IpAddr>,
    /// The cluster IP of the `kube-dns` Service.
    pub dns_address: Option<IpAddr>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

/// A webhook configuration, an APIService or a CustomResourceDefinition.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extension {
    #[serde(deserialize_with = "or_default")]
    webhooks: Vec<Webhook>,
    spec: ExtensionSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExtensionSpec {
    service: Option<ServiceReference>,
    conversion: Option<Conversion>,
}

#[derive(Deserialize)]
struct Conversion {
    webhook: Option<Webhook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Webhook {
    client_config: Option<ClientConfig>,
}

impl Backends {
    pub async fn read(connection: &Connection) -> Self {
        let (mut backends, mut services) = (Self::default(), Services::default());
        let listed = reader::all(connection, SERVICES, |object, service: Service| {
            if *object.key() == Name::namespaced("kube-system", "kube-dns") {
                backends.dns_address = service.spec.as_ref().and_then(|spec| spec.cluster_ip.as_ref()?.parse().ok());
            }
            services.add(&object, service);
        });
        let mut results = vec![listed.await];
        for kind in webhook::CONFIGURATIONS.into_iter().chain([API_SERVICES, CRDS]) {
            let listed = reader::all(connection, kind, |user, Extension { webhooks, spec }| {
                let webhooks = webhooks.into_iter().chain(spec.conversion.and_then(|it| it.webhook));
                for it in webhooks.filter_map(|webhook| webhook.client_config?.service).chain(spec.service) {
                    let is_port = |port: &ServicePort| port.port == it.port.unwrap_or(443);
                    backends.of_api_server.extend(services.find(&user, it.key(), is_port));
                }
            });
            results.push(listed.await);
        }
        let listed = reader::all(connection, INGRESSES, |user, ingress: Ingress| {
            backends.of_ingresses.extend(services.of_ingress(&user, ingress));
        });
        results.push(listed.await);
        let own = Source::in_namespace(ENDPOINT_SLICES, "default").labelled("kubernetes.io/service-name=kubernetes");
        let listed = reader::each(connection, &own, |_, slice: EndpointSlice| {
            let addresses = slice.endpoints.into_iter().flat_map(|endpoint| endpoint.addresses);
            backends.api_server_addresses.extend(addresses.filter_map(|address| address.parse::<IpAddr>().ok()));
        });
        // If this list fails, any address may be the API server's, which can only add warnings.
        let _ = listed.await;
        Self { gaps: results.into_iter().filter_map(Result::err).collect(), ..backends }
    }
}

/// The selector and the ports of each Service that has a selector.
#[derive(Default)]
struct Services(BTreeMap<Name, (Labels, Vec<ServicePort>)>);

impl Services {
    fn add(&mut self, object: &ObjectRef, service: Service) {
        let spec = service.spec.unwrap_or_default();
        if let Some(selector) = spec.selector.filter(|selector| !selector.is_empty()) {
            self.0.insert(object.key().clone(), (selector, spec.ports.unwrap_or_default()));
        }
    }

    fn of_ingress(&self, user: &ObjectRef, ingress: Ingress) -> Vec<Backend> {
        let spec = ingress.spec.unwrap_or_default();
        let paths = spec.rules.into_iter().flatten().filter_map(|rule| rule.http).flat_map(|http| http.paths);
        let backends = paths.map(|path| path.backend).chain(spec.default_backend).filter_map(|backend| {
            let service = backend.service?;
            let wanted = service.port?;
            let is_port = |it: &ServicePort| wanted.number.map_or(it.name == wanted.name, |number| it.port == number);
            self.find(user, Name::namespaced(user.namespace()?, service.name), is_port)
        });
        backends.collect()
    }

    fn find(&self, user: &ObjectRef, service: Name, is_port: impl Fn(&ServicePort) -> bool) -> Option<Backend> {
        let (selector, ports) = self.0.get(&service)?;
        let port = ports.iter().find(|port| is_port(port))?;
        let target = match port.target_port.clone().unwrap_or(IntOrString::Int(port.port)) {
            IntOrString::Int(number) => PortId::Number(number),
            IntOrString::String(name) => PortId::Name(name),
        };
        let port = Port { protocol: Protocol::Tcp, port: Some(target), end_port: None };
        Some(Backend { user: user.clone(), service, selector: selector.clone(), port })
    }
}
