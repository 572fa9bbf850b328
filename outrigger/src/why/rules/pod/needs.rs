//! The claims, Secrets and ConfigMaps that a pod needs before it can start.

use std::collections::BTreeSet;

use outrigger_common::{
    Diagnosis, Name, ObjectRef, Resource,
    kinds::{CLAIMS, CONFIG_MAPS, SECRETS},
};

use super::Pod;
use crate::{label::label, lookup::Lookup, missing::missing, reader::Object, why::rules::cause};

fn beside(pod: &Object<Pod>, resource: Resource, name: &str) -> ObjectRef {
    ObjectRef::named(resource, Name { namespace: pod.id.key().namespace.clone(), name: name.into() })
}

pub async fn claims(lookup: &Lookup<'_>, pod: &Object<Pod>) -> Vec<Diagnosis> {
    let mut causes = Vec::new();
    for name in pod.fields.claims(pod.id.name()).collect::<BTreeSet<_>>() {
        causes.extend(cause(lookup, &beside(pod, CLAIMS, &name)).await);
    }
    causes
}

/// The Secrets and ConfigMaps that are required and missing. Where we can't look, the kubelet's word counts.
pub async fn configuration(lookup: &Lookup<'_>, pod: &Object<Pod>) -> Vec<Diagnosis> {
    let volumes = pod.fields.details.spec.volumes.iter().flat_map(|it| it.projected.sources.iter().chain([&it.source]));
    let variables = pod.fields.containers().flat_map(|it| it.env.iter().map(|it| &it.value_from).chain(&it.env_from));
    let references = volumes.chain(variables).flat_map(|it| [(SECRETS, &it.secret), (CONFIG_MAPS, &it.config_map)]);
    let required = references
        .filter_map(|(kind, it)| Some((kind, &it.as_ref().filter(|it| !it.optional && !it.name.is_empty())?.name)));

    let events = lookup.warnings.of(lookup, &pod.id).await.unwrap_or_default();
    let messages =
        || pod.fields.statuses().filter_map(|it| it.waiting_message()).chain(events.iter().map(|it| &*it.message));
    let mut causes = Vec::new();
    for (kind, name) in required.collect::<BTreeSet<_>>() {
        let complaint = format!("{} \"{name}\" not found", kind.kind.to_lowercase());
        let is_reported = messages().any(|message| message.contains(&complaint));
        let id = beside(pod, kind, name);
        // The kubelet mounts this one from a ConfigMap that kube-controller-manager creates in every namespace.
        let is_automatic = name == "kube-root-ca.crt" && !is_reported;
        if !is_automatic && lookup.exists(&id).await.map_or(is_reported, |exists| !exists) {
            causes.push(missing(lookup, &id).await);
        }
    }
    causes
}

/// The kubelet tries without a pull secret that is missing, so that is evidence, and no proven cause.
pub async fn pull_secrets(lookup: &Lookup<'_>, pod: &Object<Pod>) -> Vec<String> {
    let mut sentences = Vec::new();
    for reference in pod.fields.details.spec.image_pull_secrets.iter().filter(|it| !it.name.is_empty()) {
        let id = beside(pod, SECRETS, &reference.name);
        if lookup.exists(&id).await == Some(false) {
            sentences.push(format!("Its pull secret, {}, does not exist.", label(&id)));
        }
    }
    sentences
}
