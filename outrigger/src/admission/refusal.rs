//! Finds the object that the API server names in its refusal of a write.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Resource,
    kinds::{NAMESPACES, SERVICE_ACCOUNTS},
};
use serde::Deserialize;

use super::{
    policies::{BINDINGS, POLICIES},
    reason, webhooks,
};
use crate::{lookup::Lookup, missing::missing, reason::deletion::ADMISSION_DENIED};

const QUOTAS: Resource = Resource::new("", "v1", "ResourceQuota", "resourcequotas");

#[derive(Deserialize)]
struct Quota {
    spec: Limits,
}

#[derive(Deserialize)]
struct Limits {
    #[serde(default)]
    hard: BTreeMap<String, Quantity>,
}

/// `None` if the message names nothing that we know.
pub async fn cause(lookup: &Lookup<'_>, namespace: Option<&str>, message: &str) -> Option<Diagnosis> {
    let after = |start: &str, end: char| Some(message.split_once(start)?.1.split_once(end)?.0);
    let beside = |resource, name: &str| {
        ObjectRef::named(resource, Name { namespace: namespace.map(Into::into), name: name.into() })
    };
    let denial = |object: &ObjectRef, state: &str, inspected: &ObjectRef| {
        let fix = ADMISSION_DENIED.fix().inspect(Command::on("get", inspected).args(&["-o", "yaml"]));
        Diagnosis::new(object, ADMISSION_DENIED, state).fix(fix.caution("If you exempt them, undo that afterwards."))
    };
    let cause = if let Some(name) = after("ValidatingAdmissionPolicy '", '\'') {
        let policy = ObjectRef::named(POLICIES, Name::cluster(name));
        let binding = after("with binding '", '\'').map(|name| ObjectRef::named(BINDINGS, Name::cluster(name)));
        denial(&policy, "denies the request", binding.as_ref().unwrap_or(&policy))
    } else if let Some(name) = after("admission webhook \"", '"').or(after("failed calling webhook \"", '"')) {
        let configurations = webhooks::configurations(lookup).await;
        let (configuration, webhook) = configurations
            .iter()
            .find_map(|it| Some((it, it.fields.webhooks.iter().find(|hook| hook.name == name)?)))?;
        if webhook.is_named_in(message) {
            webhooks::not_responding(lookup, configuration, Some(webhook).filter(|it| it.fails_closed())?).await
        } else {
            denial(&configuration.id, "has a webhook that denies the request", &configuration.id)
        }
    } else if let Some(name) = after("exceeded quota: ", ',') {
        let quota = beside(QUOTAS, name);
        if has_changed(lookup, &quota, message).await {
            return Some(retried_later(&quota, "has changed since it refused the request"));
        }
        let fix = reason::QUOTA_EXCEEDED.fix().inspect(Command::on("describe", &quota));
        Diagnosis::new(&quota, reason::QUOTA_EXCEEDED, "has no room for the request").fix(fix)
    } else if let Some(name) = after("failed quota: ", ':') {
        let fix = Fix::new("Set the requests and limits that the message names, in the template or with a LimitRange.");
        Diagnosis::new(&beside(QUOTAS, name), ADMISSION_DENIED, "requires requests or limits").fix(fix)
    } else if let Some(name) = after("serviceaccount \"", '"').filter(|_| message.contains("not found")) {
        let account = beside(SERVICE_ACCOUNTS, name);
        if lookup.exists(&account).await == Some(true) {
            return Some(retried_later(&account, "was missing, and exists now"));
        }
        missing(lookup, &account).await
    } else if message.contains("violates PodSecurity") {
        let namespace = ObjectRef::named(NAMESPACES, Name::cluster(namespace?));
        let fix = Fix::new("Change the pod template as the message says.");
        Diagnosis::new(&namespace, ADMISSION_DENIED, "enforces a Pod Security Standard that the pod violates").fix(fix)
    } else {
        return None;
    };
    Some(cause.evidence([message]))
}

/// The message ends as in `limited: pods=9,requests.cpu=2`.
async fn has_changed(lookup: &Lookup<'_>, quota: &ObjectRef, message: &str) -> bool {
    let Some(found) = lookup.get::<Quota>(&QUOTAS, quota.key().clone()).await else { return false };
    let limits = message.rsplit_once("limited: ").into_iter().flat_map(|(_, limits)| limits.split(','));
    let now = |name: &str| Some(&*found.as_ref()?.fields.spec.hard.get(name)?.0);
    limits.filter_map(|limit| limit.split_once('=')).any(|(name, then)| now(name) != Some(then))
}

fn retried_later(object: &ObjectRef, state: &str) -> Diagnosis {
    let fix = Fix::new("Wait for the controller to try again. Its back-off can reach 17 minutes.");
    Diagnosis::new(object, crate::reason::workload::IN_PROGRESS, state).fix(fix)
}
