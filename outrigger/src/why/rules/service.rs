//! Why a Service has no ready endpoint, or an APIService is not available.

use std::collections::BTreeMap;

use outrigger_common::{
    Diagnosis, Source,
    kinds::{DAEMON_SETS, DEPLOYMENTS, PODS, STATEFUL_SETS, webhook::ServiceReference},
};

use super::{
    any_kind, described, fine,
    pod::{self, Pod},
    reason, unless_caused, workload,
};
use crate::{
    deletion::{
        api::{self, ApiService},
        undecided::unknown,
    },
    lookup::Lookup,
    reader::Object,
    service::{self, Backend, Service},
    workload::Workload,
};

pub async fn explain(lookup: &Lookup<'_>, service: &Object<Service>) -> Diagnosis {
    let (id, namespace) = (&service.id, service.id.namespace().unwrap_or_default().to_owned());
    let reference = ServiceReference { namespace, name: id.name().to_owned(), port: None };
    if service.fields.spec.selector.is_empty() || service.fields.spec.external_name.is_some() {
        return any_kind::explain(lookup, id).await;
    }
    let gaps = lookup.not_checked.borrow().len();
    if service::backend(lookup, Some(&reference)).await != Backend::NoEndpoints {
        let limit = "Its ports and its load balancer, if it has one, were not examined.";
        let is_read = lookup.not_checked.borrow().len() == gaps;
        return if is_read {
            fine(id, "has a ready endpoint").evidence([limit])
        } else {
            unknown(id, "has endpoints that could not be read")
        };
    }
    let causes = behind_service(lookup, service).await;
    let pods = lookup.listing::<Pod>(Source::within(PODS, id.namespace())).await;
    let selects_none = pods.error.is_none() && !pods.objects.iter().any(|pod| selects(service, &pod.metadata.labels));
    if causes.is_empty() && !selects_none {
        return unknown(id, "has no ready endpoint, and no pod shows why")
            .evidence(["A targetPort that no container has would do that."]);
    }
    let selector: Vec<_> = service.fields.spec.selector.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let evidence = selects_none.then(|| format!("No pod has the labels {}.", selector.join(",")));
    unless_caused(described(id, reason::NO_ENDPOINTS, "has no ready endpoint").evidence(evidence), causes)
}

fn selects(service: &Object<Service>, labels: &BTreeMap<String, String>) -> bool {
    let selector = &service.fields.spec.selector;
    !selector.is_empty() && selector.iter().all(|(key, value)| labels.get(key) == Some(value))
}

pub async fn of_api(lookup: &Lookup<'_>, api: &Object<ApiService>) -> Diagnosis {
    match api::unavailable(lookup, api).await {
        Some(unavailable) => unavailable,
        None if api.fields.status.find("Available").is_some_and(|it| it.status() == "True") => {
            fine(&api.id, "is Available")
        }
        None => any_kind::explain(lookup, &api.id).await,
    }
}

/// What is wrong with the workloads that the Service selects or, if there is none, with its pods.
pub async fn behind_service(lookup: &Lookup<'_>, service: &Object<Service>) -> Vec<Diagnosis> {
    let namespace = service.id.namespace();
    let mut workloads = Vec::new();
    for resource in [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS] {
        workloads.extend(lookup.list::<Workload>(Source::within(resource, namespace)).await);
    }
    workloads.retain(|it| selects(service, it.pod_labels()) && !it.id.is_terminating());
    if workloads.is_empty() {
        let mut pods = lookup.list::<Pod>(Source::within(PODS, namespace)).await;
        pods.retain(|pod| selects(service, &pod.metadata.labels) && !pod.fields.has_ended());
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
