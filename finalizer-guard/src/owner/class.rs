//! The implementation that an object chooses: a `controllerName`, the class of an Ingress or a load balancer, or a
//! volume's driver.

use outrigger_common::{CachedReads, Error, Name, ObjectRef, Resource, Source};
use serde::Deserialize;

use super::{
    names::{contains, distinctive_labels},
    question::Question,
    workload::Workload,
};

const GATEWAYS: &str = "gateway.networking.k8s.io";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    /// As the object names it, such as `alb`.
    pub name: String,
    /// As the class names it, such as `ingress.k8s.aws/alb`.
    controller: String,
    /// How the flag or the variable ends by which a controller chooses such a class.
    settings: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Serves,
    ServesAnother,
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Option<Box<Spec>>,
    spec: Spec,
}

/// A spec or the metadata. Each of these kinds has one such field, and an Ingress may have an annotation instead.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(
        alias = "attacher",
        alias = "controller",
        alias = "controllerName",
        alias = "driver",
        alias = "gatewayClassName",
        alias = "ingressClassName",
        alias = "kubernetes.io/ingress.class",
        alias = "loadBalancerClass"
    )]
    choice: Option<String>,
    #[serde(alias = "annotations", alias = "csi")]
    nested: Option<Box<Spec>>,
}

async fn choice(reads: &CachedReads, resource: Resource, object: &Name) -> Result<Option<String>, Error> {
    let parse = |id: ObjectRef, json: &str| {
        serde_json::from_str(json).map(|Wire { metadata, spec }| {
            let annotation = metadata.and_then(|it| it.nested?.choice).filter(|_| id.resource().kind == "Ingress");
            (id, spec.choice.or(spec.nested.and_then(|csi| csi.choice)).or(annotation))
        })
    };
    let listing = reads.list(Source::within(resource, object.namespace.as_deref()), parse).await;
    // A list is sorted by name, which keeps this from being quadratic.
    let place = listing.objects.binary_search_by(|it| it.0.key().cmp(object));
    let found = place.ok().and_then(|at| listing.objects.get(at));
    match found.or_else(|| listing.objects.iter().find(|it| it.0.key() == object)) {
        Some(found) => Ok(found.1.clone()),
        None => listing.error.clone().map_or(Ok(None), Err),
    }
}

impl Class {
    pub async fn of(reads: &CachedReads, Question { resource, object, .. }: &Question) -> Result<Option<Self>, Error> {
        let sibling = |kind, plural| Resource::discovered(&resource.group, &resource.version, kind, plural);
        let (settings, classes): (&[&str], _) = match (&*resource.group, &*resource.plural) {
            _ if object.name.is_empty() => return Ok(None),
            ("", "services") => (&["loadbalancerclass", "lbclass"], None),
            ("networking.k8s.io", "ingresses") => (
                &["ingressclass", "ingressclassname", "controllerclass"],
                Some(sibling("IngressClass", "ingressclasses")),
            ),
            (GATEWAYS, "gateways") => (&["controllername"], Some(sibling("GatewayClass", "gatewayclasses"))),
            (GATEWAYS, "gatewayclasses") => (&["controllername"], None),
            ("", "persistentvolumes")
            | ("storage.k8s.io", "volumeattachments")
            | ("snapshot.storage.k8s.io", "volumesnapshotcontents") => (&["drivername"], None),
            _ => return Ok(None),
        };
        let Some(name) = choice(reads, sibling(&resource.kind, &resource.plural), object).await? else {
            return Ok(None);
        };
        let controller = match classes {
            Some(classes) => choice(reads, classes, &Name::cluster(&*name)).await?,
            None => None,
        };
        Ok(Some(Self { controller: controller.unwrap_or_else(|| name.clone()), name, settings }))
    }

    /// The parts of the controller's domain that name its maker.
    pub fn makers(&self) -> impl Iterator<Item = &str> {
        let domain = self.controller.split('/').next().unwrap_or_default();
        distinctive_labels(domain).filter(|label| !["csi", "driver", "gateway", "ingress", "service"].contains(label))
    }

    pub fn fit(&self, workload: &Workload) -> Fit {
        let settings = workload.containers.iter().flat_map(|container| &container.settings);
        let chosen = settings.filter(|(key, _)| self.settings.iter().any(|end| key.ends_with(end)));
        let chosen: Vec<_> = chosen.map(|(_, value)| value.as_str()).collect();
        let spellings = [&*self.name, &self.controller, self.controller.rsplit('/').next().unwrap_or_default()];
        let names = workload.names();
        let has_name = |maker| names.iter().any(|name| contains(name, maker));
        if chosen.iter().any(|value| spellings.contains(value)) {
            Fit::Serves
        } else if !chosen.is_empty() {
            Fit::ServesAnother
        } else if self.makers().next().is_some() && self.makers().all(has_name) {
            Fit::Serves
        } else {
            Fit::Unknown
        }
    }
}
