//! A Service that has the finalizer of a load balancer, and no load balancer.

use std::collections::BTreeMap;

use outrigger_common::{
    Diagnosis, Fix,
    kinds::{Present, SERVICES, or_default},
};
use serde::{Deserialize, de::IgnoredAny};

use super::{reason, removal};
use crate::{lookup::Lookup, reader::Object};

pub const FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Service {
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
struct Spec {
    #[serde(rename = "type")]
    type_: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    load_balancer: LoadBalancer,
}

#[derive(Default, Deserialize)]
struct LoadBalancer {
    ingress: Option<Vec<IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    manager: String,
    fields_v1: Fields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(rename = "f:metadata")]
    metadata: BTreeMap<String, BTreeMap<String, Present>>,
    #[serde(rename = "f:spec")]
    spec: Present,
}

/// `None` if it may have a load balancer. A change of type clears the address at once, so a finalizer that a cloud
/// controller added still counts.
pub async fn needless(lookup: &Lookup<'_>, object: &Object) -> Option<Diagnosis> {
    let service = lookup.whole::<Service>(&object.id).await.filter(|_| object.id.resource().is(&SERVICES))?;
    let Service { spec, status } = &service.fields;
    if spec.type_.as_deref() == Some("LoadBalancer") || status.load_balancer.ingress.iter().flatten().next().is_some() {
        return None;
    }
    let entries: Vec<Entry> = serde_json::from_str(object.metadata.managed_fields().unwrap_or("[]")).ok()?;
    let key = format!("v:\"{FINALIZER}\"");
    let has_it = |entry: &&Entry| entry.fields_v1.metadata.get("f:finalizers").is_some_and(|it| it.contains_key(&key));
    let warnings = lookup.warnings.of(lookup, &object.id).await.unwrap_or_default();
    let (origin, fix) = match entries.iter().find(has_it) {
        _ if warnings.iter().any(|event| event.reason.contains("LoadBalancer")) => return None,
        Some(Entry { manager, fields_v1 }) if fields_v1.spec.is_some() => (
            format!("The finalizer {FINALIZER} came with its manifest, from the field manager {manager}."),
            reason::NO_LOAD_BALANCER.fix(),
        ),
        Some(_) => return None,
        None => (
            format!("Nothing records who added {FINALIZER}, so it may have been a LoadBalancer before."),
            Fix::new("Make sure that your cloud has no load balancer for it, and then remove the finalizer:"),
        ),
    };
    let fix = fix.run(removal::patch(object, FINALIZER));
    let state = "waits for a load balancer to be deleted, but is not a LoadBalancer and has no external address";
    Some(Diagnosis::new(&object.id, reason::NO_LOAD_BALANCER, state).evidence([origin]).fix(fix))
}
