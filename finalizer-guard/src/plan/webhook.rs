//! Webhooks that are down, and keep a guard's objects from being deleted or stripped.
//!
//! A delete that a webhook fails leaves no trace on the object. Two things show it without a write: the
//! conditions of a terminating namespace, and a webhook whose Service does not exist.

use outrigger_common::{
    Command, Context, ObjectRef, Source, kinds,
    kinds::webhook::{CONFIGURATIONS, ClientConfig, Operation, Request, Required, Webhook},
};
use serde_json::json;

use super::finding::Obstacle;
use crate::{
    api::GroupResource,
    objects::Namespace,
    plan::reason,
    state::{Guard, ObjectKey, Stage, State},
};

pub fn blocking_deletes(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    if !matches!(guard.operator.stage, Stage::Gone(_)) {
        return None;
    }
    let (key, cause) = reported_by_namespace(state, guard, context)
        .or_else(|| without_service(state, guard, Operation::Delete, context))
        .or_else(|| without_converter(state, guard, context))?;
    Some(Obstacle::new(reason::WEBHOOK_FAILING, format!("{key} cannot be deleted: {cause}")))
}

pub fn blocking_strips(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    let (key, cause) = without_service(state, guard, Operation::Update, context)?;
    Some(Obstacle::new(reason::WEBHOOK_FAILING, format!("cannot remove finalizers from {key}: {cause}")))
}

/// The configuration and the fix, if `error` says that a known admission webhook could not be called.
pub fn named_in(state: &State, error: &str) -> Option<String> {
    let (configuration, webhook) = state.related.webhooks().find(|(_, webhook)| webhook.is_named_in(error))?;
    Some(admission(configuration, webhook, "is failing"))
}

fn reported_by_namespace<'a>(state: &'a State, guard: &'a Guard, context: &Context) -> Option<(&'a ObjectKey, String)> {
    state.related.terminating_namespaces().find_map(|(name, namespace)| {
        let error = namespace.deletion_failure()?;
        let mut undeleted = guard.objects_in(name).filter(|(_, object)| !object.terminating);
        undeleted.find_map(|(key, _)| {
            // The condition outlasts its cause, so a webhook that is no longer configured does not count.
            let unconfirmed = || {
                let is_known = CONFIGURATIONS.map(|all| context.status(&Source::all(all)).is_synced());
                let counts = is_known.contains(&false) && error.contains("failed calling webhook");
                counts.then(|| format!("namespace {name} reports: {error}"))
            };
            let converter = || {
                let kind = &state.served(&key.resource)?.kind;
                let failed = error.contains(&format!("conversion webhook for {}/", key.resource.group))
                    && error.contains(&format!("Kind={kind} failed"));
                let address = state.crd(&key.resource)?.converter.as_ref().filter(|_| failed)?;
                Some(conversion(&key.resource, address, "is failing"))
            };
            Some((key, converter().or_else(|| named_in(state, error)).or_else(unconfirmed)?))
        })
    })
}

fn without_service<'a>(
    state: &State,
    guard: &'a Guard,
    operation: Operation,
    context: &Context,
) -> Option<(&'a ObjectKey, String)> {
    let webhooks = state.related.webhooks();
    let mut down = webhooks.filter(|(_, webhook)| state.related.lacks_service(&webhook.client_config, context));
    down.find_map(|(configuration, webhook)| {
        let key = guard.resources().into_iter().find_map(|resource| {
            let served = state.served(&resource)?;
            let kind = served.resource(&resource);
            let request =
                Some(served.request(operation, &kind)).filter(|it| webhook.is_required_for(*it) != Required::No)?;
            let (key, _) = guard.counts.of(resource, None).find(|(key, object)| {
                let needs_it = if operation == Operation::Delete { !object.terminating } else { guard.wants(*object) };
                let namespace = state.related.namespace(key.name.namespace.as_ref().unwrap_or(&key.name.name));
                let request = Request { namespace_labels: namespace.map(Namespace::labels), ..request };
                needs_it && webhook.is_required_for(request) == Required::Yes
            })?;
            Some(key)
        })?;
        Some((key, admission(configuration, webhook, "does not exist")))
    })
}

fn without_converter<'a>(state: &State, guard: &'a Guard, context: &Context) -> Option<(&'a ObjectKey, String)> {
    guard.resources().into_iter().find_map(|resource| {
        let address = state.crd(&resource).filter(|crd| crd.prefers_converted)?.converter.as_ref()?;
        let cause =
            state.related.lacks_service(address, context).then(|| conversion(&resource, address, "does not exist"))?;
        let (key, _) = guard.counts.of(resource, None).find(|(_, object)| !object.terminating)?;
        Some((key, cause))
    })
}

fn admission(configuration: &ObjectRef, webhook: &Webhook, fault: &str) -> String {
    let Webhook { name, client_config: address, .. } = webhook;
    let delete = Command::on("delete", configuration);
    format!(
        "{configuration} has the webhook {name}, whose server, {address}, {fault}. Restore it or, if it was \
         uninstalled, run: {delete}"
    )
}

fn conversion(resource: &GroupResource, address: &ClientConfig, fault: &str) -> String {
    let crd = ObjectRef::named(kinds::CRDS, resource.crd_name());
    let patch = Command::patch(&crd, &json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}}));
    format!(
        "the CRD {resource} has a conversion webhook whose server, {address}, {fault}. Restore it or, only if all \
         objects of the CRD are to be deleted, run: {patch}"
    )
}
