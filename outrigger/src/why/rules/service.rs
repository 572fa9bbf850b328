//! Why a Service has no ready endpoint, or an APIService is not available.

use std::collections::BTreeMap;

use outrigger_common::{
    Diagnosis, Source,
    kinds::{DAEMON_SETS, DEPLOYMENTS, PODS, STATEFUL_SETS, webhook::ServiceReference},
};

use super::{
    any_kind, described,
    pod::{self, Pod},
    reason, unless_caused,
    workload::{self, Workload},
};
use crate::{
    deletion::api::{self, ApiService},
    lookup::Lookup,
    reader::Object,
    service::{self, Backend, Service},
};

pub async fn explain(lookup: &Lookup<'_>, service: &Object<Service>) -> Diagnosis {
    let (id, namespace) = (&service.id, service.id.namespace().unwrap_or_default().to_owned());
    let reference = ServiceReference { namespace, name: id.name().to_owned(), port: None };
    if service.fields.spec.selector.is_empty()
        || service::backend(lookup, Some(&reference)).await != Backend::NoEndpoints
    {
        return any_kind::explain(lookup, id).await;
    }
    unless_caused(described(id, reason::NO_ENDPOINTS, "has no ready endpoint"), behind_service(lookup, service).await)
}

pub async fn of_api(lookup: &Lookup<'_>, api: &Object<ApiService>) -> Diagnosis {
    match api::unavailable(lookup, api).await {
        Some(unavailable) => unavailable,
        None if api.fields.status.find("Available").is_some_and(|it| it.status() == "True") => {
            super::fine(&api.id, "is Available")
        }
        None => any_kind::explain(lookup, &api.id).await,
    }
}

/// What is wrong with the workloads that the Service selects or, if there is none, with its pods.
pub async fn behind_service(lookup: &Lookup<'_>, service: &Object<Service>) -> Vec<Diagnosis> {
    let (namespace, selector) = (service.id.namespace(), &service.fields.spec.selector);
    let selects = |labels: &BTreeMap<String, String>| {
        !selector.is_empty() && selector.iter().all(|(key, value)| labels.get(key) == Some(value))
    };
    let mut workloads = Vec::new();
    for resource in [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS] {
        workloads.extend(lookup.list::<Workload>(Source::within(resource, namespace)).await);
    }
    workloads.retain(|it| selects(&it.fields.spec.template.metadata.labels) && !it.id.is_terminating());
    if workloads.is_empty() {
        let mut pods = lookup.list::<Pod>(Source::within(PODS, namespace)).await;
        pods.retain(|pod| selects(&pod.metadata.labels) && !pod.fields.has_ended());
        return pod::causes(lookup, &pods).await;
    }
    let mut causes = Vec::new();
    for workload in &workloads {
        // A webhook can refuse the pods of its own server.
        let diagnosis = lookup.follow(&workload.id, Box::pin(workload::explain(lookup, workload))).await;
        causes.extend(diagnosis.ok().filter(|it| reason::is_fault(it.reason)));
    }
    // An old or a canary workload may be meant to have no pods.
    if causes.iter().any(|it| it.reason != reason::SCALED_TO_ZERO) {
        causes.retain(|it| it.reason != reason::SCALED_TO_ZERO);
    }
    causes
}
