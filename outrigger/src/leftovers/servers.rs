//! Webhooks, conversion webhooks and APIServices whose Service has gone, or has long had no ready endpoint.

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Severity, Source,
    kinds::{
        API_SERVICES, CRDS, DEPLOYMENTS, NAMESPACES, SERVICES, is_built_in,
        webhook::{ServiceReference, Webhook},
    },
    text::enumerated,
};
use serde::de::IgnoredAny;

use super::{
    Leftover, Survey,
    uninstalls::{Cleanup, Part, Tie, ties_of},
};
use crate::{
    callers::{self, Caller},
    fix,
    label::label,
    reader::Object,
    reason::deletion as reason,
    service::{self, Backend},
    tally,
};

/// Returns the callers of a Service that has gone, and a finding for each Service that is down.
pub async fn find(survey: &Survey<'_>) -> (Vec<Part>, Vec<Leftover>) {
    let (mut parts, mut down) = (Vec::new(), Vec::new());
    for caller in callers::all(survey.lookup, true).await {
        let is_available = caller.fields.conditions().conditions.iter().any(|it| it.is("Available", "True"));
        let mut dead = Vec::new();
        for (service, fails_closed) in caller.fields.services().filter(|_| !is_available) {
            dead.extend(lasting_fault(survey, &caller, service).await.map(|backend| (!fails_closed, backend, service)));
        }
        let Some(&(fails_open, backend, service)) = dead.iter().min_by_key(|(fails_open, ..)| fails_open) else {
            continue;
        };
        let severity = if fails_open { Severity::Warning } else { Severity::Error };
        let diagnosis = describe(&caller, service, backend, fails_open);
        if backend == Backend::NoEndpoints {
            let why = fix::outrigger("why").object(&ObjectRef::named(SERVICES, service.key()));
            let fix = Fix::new("Get its server running again. To see what is wrong with it:").inspect(why);
            let since = service::last_change(survey.lookup, service).await.max(caller.metadata.creation_timestamp);
            down.push((service.key(), Leftover { severity, diagnosis: diagnosis.since(since).fix(fix) }));
            continue;
        }
        let missing = dead.iter().filter(|(_, backend, _)| *backend == Backend::Missing).count();
        let (cleanup, fix) = cleanup(&caller, missing >= caller.fields.webhooks.len());
        let (subject, ties) = (label(&caller.id), ties(survey, &caller, service).await);
        parts.push(Part { severity, diagnosis: Diagnosis { fix, ..diagnosis }, subject, ties, cleanup });
    }
    down.sort_by_key(|(_, leftover)| leftover.severity);
    (parts, tally::grouped(down, |(service, _)| service.clone()).into_iter().filter_map(of_one_server).collect())
}

async fn lasting_fault(survey: &Survey<'_>, caller: &Object<Caller>, service: &ServiceReference) -> Option<Backend> {
    let (lookup, created) = (survey.lookup, caller.metadata.creation_timestamp);
    let backend = service::backend(lookup, Some(service)).await;
    let namespace = ObjectRef::named(NAMESPACES, Name::cluster(&*service.namespace));
    let since = match backend {
        Backend::MayAnswer => return None,
        Backend::NoEndpoints => created.max(service::last_change(lookup, service).await),
        // An install creates its namespace first.
        Backend::Missing if lookup.exists(&namespace).await == Some(false) => None,
        Backend::Missing => created,
    };
    (!survey.may_be_installing(&caller.id, since)).then_some(backend)
}

fn describe(caller: &Object<Caller>, service: &ServiceReference, backend: Backend, fails_open: bool) -> Diagnosis {
    let (reason, effect) = match caller.id.resource() {
        kind if kind.is(&API_SERVICES) => (reason::API_SERVICE_UNAVAILABLE, "no namespace can finish terminating"),
        kind if kind.is(&CRDS) && fails_open => {
            (reason::CONVERSION_WEBHOOK_UNAVAILABLE, "a second version would not work")
        }
        kind if kind.is(&CRDS) => {
            (reason::CONVERSION_WEBHOOK_UNAVAILABLE, "its objects can't be converted between versions")
        }
        _ if fails_open => (reason::WEBHOOK_UNAVAILABLE, "the requests that it matches are admitted unchecked"),
        _ => (reason::WEBHOOK_UNAVAILABLE, "every request that it matches is refused"),
    };
    let fault = if backend == Backend::Missing { "does not exist" } else { "has no ready endpoint" };
    Diagnosis::new(&caller.id, reason, format!("its Service {} {fault}, so {effect}", service.key()))
}

/// `is_all_missing` says that none of its webhooks has a server.
fn cleanup(caller: &Object<Caller>, is_all_missing: bool) -> (Cleanup, Option<Fix>) {
    if caller.id.resource().is(&CRDS) {
        let advice = "Restore the conversion webhook. Setting spec.conversion.strategy to None can lose fields, so do \
                      that only if you are deleting every instance.";
        return (Cleanup::default(), Some(Fix::new(advice)));
    }
    if is_all_missing {
        return (Cleanup { deletes: vec![caller.id.clone()], ..Cleanup::default() }, None);
    }
    let advice =
        format!("Some webhooks of {} have another server, so remove only those without one:", label(&caller.id));
    (Cleanup::default(), Some(Fix::new(advice).run(Command::on("edit", &caller.id))))
}

async fn ties(survey: &Survey<'_>, caller: &Object<Caller>, service: &ServiceReference) -> Vec<Tie> {
    let source = Source::in_namespace(DEPLOYMENTS.metadata_only(), &*service.namespace);
    let deployments = survey.lookup.reader.list::<IgnoredAny>(source).await;
    let is_abandoned = deployments.objects.is_empty() && deployments.error.is_none();
    // A policy engine's webhook names built-in groups too, and the custom ones beside them are other operators'.
    let own = caller.fields.webhooks.iter().filter(|webhook| !webhook.groups().any(is_built_in));
    let groups = own.flat_map(Webhook::groups).chain([caller.fields.group()]).filter(|it| !is_built_in(it));
    let places = [Some(Tie::Service(service.key())), is_abandoned.then(|| Tie::Namespace(service.namespace.clone()))];
    ties_of(caller).chain(places.into_iter().flatten()).chain(groups.map(|it| Tie::ApiGroup(it.to_owned()))).collect()
}

fn of_one_server(callers: Vec<(Name, Leftover)>) -> Option<Leftover> {
    let mut callers = callers.into_iter().map(|(_, leftover)| leftover);
    let mut first = callers.next()?;
    first.diagnosis.affects.extend(callers.map(|it| it.diagnosis.object));
    let others = enumerated(first.diagnosis.affects.iter().map(label), 4);
    if !others.is_empty() {
        first.diagnosis.state = format!("{}. This also affects {others}", first.diagnosis.state);
    }
    Some(first)
}
