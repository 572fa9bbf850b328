//! The Services that the API server and ingress controllers connect to, and the address of DNS.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    sync::Arc,
};

use k8s_openapi::{
    api::{
        core::v1::{Service, ServicePort},
        networking::v1::Ingress,
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use netpol_ctl::{
    Labels,
    spec::{Port, PortId, Protocol},
};
use outrigger_common::{
    Connection, Fatal, Name, ObjectRef, Resource, kinds,
    kinds::{
        API_SERVICES, SERVICES, or_default,
        webhook::{self, ClientConfig, ServiceReference},
    },
};
use serde::Deserialize;

use super::{Scope, applied::Applied, objects::Shape, reader};

const CRDS: Resource = kinds::CRDS.page_size(50);
const INGRESSES: Resource = Resource::new("networking.k8s.io", "v1", "Ingress", "ingresses");

/// cert-manager issues a certificate for an Ingress that has one of these.
const CERTIFICATE_REQUESTS: [&str; 3] =
    ["cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme"];

fn extensions() -> impl Iterator<Item = Resource> {
    webhook::CONFIGURATIONS.into_iter().chain([API_SERVICES, CRDS])
}

pub fn resources() -> impl Iterator<Item = (Resource, Scope)> {
    extensions().map(|it| (it, Scope::Cluster)).chain([INGRESSES, SERVICES].map(|it| (it, Scope::Namespace)))
}

/// The pods behind one port of a Service.
pub struct Backend {
    /// The object that sends traffic there.
    pub user: ObjectRef,
    pub service: Name,
    pub selector: Labels,
    pub port: Port,
    /// Whether the user is in the files.
    pub is_applied: bool,
}

impl Backend {
    pub fn selects(&self, shape: &Shape) -> bool {
        self.selector.iter().all(|(key, value)| shape.labels.get(key) == Some(value))
    }
}

#[derive(Default)]
pub struct Backends {
    /// The backends of admission webhooks, conversion webhooks and aggregated APIs.
    pub of_api_server: Vec<Backend>,
    pub of_ingresses: Vec<Backend>,
    /// Each port of each Service in a namespace that the files touch, before and after.
    pub touched: Vec<[Backend; 2]>,
    /// The namespaces in which an Ingress asks cert-manager for a certificate.
    pub with_certificates: BTreeSet<Arc<str>>,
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
    pub async fn read(connection: &Connection, applied: &Applied) -> Result<Self, Fatal> {
        let (mut backends, mut services, mut gaps) = (Self::default(), Services::default(), Vec::new());
        let touched: BTreeSet<_> = applied.0.keys().filter_map(|(_, name)| name.namespace.as_deref()).collect();
        let mut before = Vec::new();
        let listed = reader::all(connection, SERVICES, |object, service: Service| {
            if *object.key() == Name::namespaced("kube-system", "kube-dns") {
                backends.dns_address = service.spec.as_ref().and_then(|spec| spec.cluster_ip.as_ref()?.parse().ok());
            }
            services.add(&object, service);
            if object.namespace().is_some_and(|namespace| touched.contains(namespace)) {
                before.extend(services.every_port(&object));
            }
        });
        gaps.extend(listed.await.err());
        for (object, service) in applied.of(&SERVICES)? {
            services.add(&object, service);
        }
        for (port, old) in before {
            // Charts often take the port and the targetPort from one value.
            let find = |is_same: &dyn Fn(&ServicePort) -> bool| {
                services.find(&old.user, old.service.clone(), |it| is_same(it) && protocol_of(it) == old.port.protocol)
            };
            let new = find(&|it| it.port == port.port).or_else(|| find(&|it| it.name == port.name));
            backends.touched.extend(new.map(|new| [old, new]));
        }
        for kind in extensions() {
            let listed = applied.afterwards(connection, kind, &mut gaps, |user, Extension { webhooks, spec }| {
                let webhooks = webhooks.into_iter().chain(spec.conversion.and_then(|it| it.webhook));
                for it in webhooks.filter_map(|webhook| webhook.client_config?.service).chain(spec.service) {
                    let is_port = |port: &ServicePort| port.port == it.port.unwrap_or(443);
                    backends.of_api_server.extend(services.find(&user, it.key(), is_port));
                }
            });
            listed.await?;
        }
        let listed = applied.afterwards(connection, INGRESSES, &mut gaps, |user, ingress: Ingress| {
            let mut annotations = ingress.metadata.annotations.iter().flat_map(BTreeMap::keys);
            if annotations.any(|key| CERTIFICATE_REQUESTS.contains(&key.as_str())) {
                backends.with_certificates.extend(user.key().namespace.clone());
            }
            backends.of_ingresses.extend(services.of_ingress(&user, ingress));
        });
        listed.await?;
        for backend in backends.of_api_server.iter_mut().chain(&mut backends.of_ingresses) {
            backend.is_applied = applied.0.contains_key(&(backend.user.resource().clone(), backend.user.key().clone()));
        }
        Ok(Self { gaps, ..backends })
    }
}

fn protocol_of(port: &ServicePort) -> Protocol {
    match port.protocol.as_deref() {
        Some("UDP") => Protocol::Udp,
        Some("SCTP") => Protocol::Sctp,
        _ => Protocol::Tcp,
    }
}

/// The selector and the ports of each Service that has a selector.
#[derive(Default)]
struct Services(BTreeMap<Name, (Labels, Vec<ServicePort>)>);

impl Services {
    fn add(&mut self, object: &ObjectRef, service: Service) {
        let spec = service.spec.unwrap_or_default();
        match spec.selector.filter(|selector| !selector.is_empty()) {
            Some(selector) => self.0.insert(object.key().clone(), (selector, spec.ports.unwrap_or_default())),
            None => self.0.remove(object.key()),
        };
    }

    fn every_port(&self, service: &ObjectRef) -> Vec<(ServicePort, Backend)> {
        let ports = self.0.get(service.key()).into_iter().flat_map(|(_, ports)| ports);
        ports
            .filter_map(|port| Some((port.clone(), self.find(service, service.key().clone(), |it| it == port)?)))
            .collect()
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
        let port = Port { protocol: protocol_of(port), port: Some(target), end_port: None };
        Some(Backend { user: user.clone(), service, selector: selector.clone(), port, is_applied: false })
    }
}
