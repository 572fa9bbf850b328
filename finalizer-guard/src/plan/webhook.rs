//! Webhooks that are down, and keep a guard's objects from being deleted or stripped.
//!
//! A delete that a webhook fails leaves no trace on the object. Two things show it without a write: the
//! conditions of a terminating namespace, and a webhook whose Service does not exist.

use outrigger_common::{Context, ObjectRef, Source};

use super::finding::{Obstacle, Reason};
use crate::{
    api::GroupResource,
    objects::{Address, Namespace, Operation, WEBHOOK_CONFIGURATIONS, Webhook},
    state::{Guard, ObjectKey, Stage, State},
};

pub fn blocking_deletes(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    if !matches!(guard.operator.stage, Stage::Gone(_)) {
        return None;
    }
    let (key, cause) = reported_by_namespace(state, guard, context)
        .or_else(|| without_service(state, guard, Operation::Delete, context))
        .or_else(|| without_converter(state, guard, context))?;
    Some(Obstacle { reason: Reason::WebhookFailing, message: format!("{key} cannot be deleted: {cause}") })
}

pub fn blocking_strips(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    let (key, cause) = without_service(state, guard, Operation::Update, context)?;
    Some(Obstacle { reason: Reason::WebhookFailing, message: format!("cannot remove finalizers from {key}: {cause}") })
}

/// The configuration and the fix, if `error` says that a known admission webhook could not be called.
pub fn named_in(state: &State, error: &str) -> Option<String> {
    let (configuration, webhook) = state.surroundings.webhooks().find(|(_, webhook)| webhook.is_named_in(error))?;
    Some(admission(configuration, webhook, "is failing"))
}

fn reported_by_namespace<'a>(state: &'a State, guard: &'a Guard, context: &Context) -> Option<(&'a ObjectKey, String)> {
    state.surroundings.terminating_namespaces().find_map(|(name, namespace)| {
        let error = namespace.deletion_failure()?;
        let mut undeleted = guard.objects_in(name).filter(|(_, object)| !object.terminating);
        undeleted.find_map(|(key, _)| {
            // The condition outlasts its cause, so a webhook that is no longer configured does not count.
            let unconfirmed = || {
                let is_known = WEBHOOK_CONFIGURATIONS.map(|all| context.status(&Source::all(all)).is_synced());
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
    let webhooks = state.surroundings.webhooks();
    let mut down = webhooks.filter(|(_, webhook)| state.surroundings.lacks_service(&webhook.client_config, context));
    down.find_map(|(configuration, webhook)| {
        let is_checked = |resource: &GroupResource| {
            state.served(resource).is_some_and(|served| webhook.is_required_for(&served.request(operation, resource)))
        };
        let mut objects = guard.resources().into_iter().filter(is_checked).flat_map(|it| guard.counts.of(it, None));
        let (key, _) = objects.find(|(key, object)| {
            let needs_it = if operation == Operation::Delete { !object.terminating } else { guard.wants(*object) };
            needs_it && selects(state, webhook, key)
        })?;
        Some((key, admission(configuration, webhook, "does not exist")))
    })
}

/// A namespaceSelector never skips a cluster-scoped object, except for a Namespace itself.
fn selects(state: &State, webhook: &Webhook, key: &ObjectKey) -> bool {
    let is_namespace = key.resource.group.is_empty() && &*key.resource.resource == "namespaces";
    let namespace = key.name.namespace.as_ref().or(is_namespace.then_some(&key.name.name));
    namespace.is_none_or(|name| webhook.selects(state.surroundings.namespace(name).map(Namespace::labels)))
}

fn without_converter<'a>(state: &State, guard: &'a Guard, context: &Context) -> Option<(&'a ObjectKey, String)> {
    guard.resources().into_iter().find_map(|resource| {
        let address = state.crd(&resource).filter(|crd| crd.prefers_converted)?.converter.as_ref()?;
        let cause = state
            .surroundings
            .lacks_service(address, context)
            .then(|| conversion(&resource, address, "does not exist"))?;
        let (key, _) = guard.counts.of(resource, None).find(|(_, object)| !object.terminating)?;
        Some((key, cause))
    })
}

fn admission(configuration: &ObjectRef, webhook: &Webhook, fault: &str) -> String {
    let Webhook { name, client_config: address, .. } = webhook;
    format!(
        "{configuration} has the webhook {name}, whose server, {address}, {fault}. Restore it or, if it was \
         uninstalled, run: kubectl delete {} {}",
        configuration.resource().kind.to_lowercase(),
        configuration.name()
    )
}

fn conversion(resource: &GroupResource, address: &Address, fault: &str) -> String {
    let patch = r#"{"spec":{"conversion":{"strategy":"None","webhook":null}}}"#;
    format!(
        "the CRD {resource} has a conversion webhook whose server, {address}, {fault}. Restore it or, only if all \
         objects of the CRD are to be deleted, run: kubectl patch crd {resource} --type merge -p '{patch}'"
    )
}
