//! The admission webhooks that see a write, and those of them that have `failurePolicy: Fail` and do not respond.

use std::rc::Rc;

use outrigger_common::{
    Command, Diagnosis, Fix, Remedy, Source, Write,
    kinds::webhook::{CONFIGURATIONS, Configuration, Operation, Required, Webhook},
};

use super::applies;
use crate::{
    lookup::Lookup,
    reader::Object,
    reason::deletion as reason,
    service::{self, Backend},
};

pub async fn configurations(lookup: &Lookup<'_>) -> Vec<Rc<Object<Configuration>>> {
    let mut all = Vec::new();
    for resource in CONFIGURATIONS {
        all.extend(lookup.list(Source::all(resource)).await);
    }
    all
}

/// One diagnosis for each configuration.
pub async fn unavailable(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();
    for configuration in configurations(lookup).await {
        let mut failures = Vec::new();
        for webhook in &configuration.fields.webhooks {
            failures.extend(failure(lookup, webhook, object, operation).await.map(|evidence| (webhook, evidence)));
        }
        if let Some((first, _)) = failures.first() {
            let evidence = failures.iter().map(|(_, evidence)| evidence);
            diagnoses.push(not_responding(lookup, &configuration, first).await.evidence(evidence));
        }
    }
    diagnoses
}

pub async fn not_responding(
    lookup: &Lookup<'_>,
    configuration: &Object<Configuration>,
    webhook: &Webhook,
) -> Diagnosis {
    let state = "has a webhook with failurePolicy: Fail that does not respond";
    Diagnosis::new(&configuration.id, reason::WEBHOOK_UNAVAILABLE, state)
        .fix(fix(lookup, configuration).await)
        .because(service::causes(lookup, webhook.client_config.service.as_ref()).await)
}

/// A webhook that responds can deny a write, whatever its failurePolicy.
pub async fn that_may_deny(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<String> {
    let mut names = Vec::new();
    for configuration in configurations(lookup).await {
        for webhook in &configuration.fields.webhooks {
            if applies(lookup, object, operation, |request| webhook.scope().includes(request)).await != Required::No {
                names.push(format!("the webhook {}", webhook.name));
            }
        }
    }
    names
}

/// The evidence that a webhook fails. Only a write can show a bad certificate, or what `matchConditions` decide.
async fn failure(lookup: &Lookup<'_>, webhook: &Webhook, object: &Object, operation: Operation) -> Option<String> {
    let doubt = match applies(lookup, object, operation, |request| webhook.is_required_for(request)).await {
        Required::No | Required::IfSelected => return None,
        Required::IfConditionsMatch => Some("its matchConditions may apply"),
        Required::IfOtherVersionIsServed => Some("may apply through another version"),
        Required::Yes => None,
    };
    let refusal = lookup.refusals.borrow().iter().find(|refusal| webhook.is_named_in(refusal)).cloned();
    let (name, service) = (&webhook.name, webhook.client_config.service.as_ref());
    let Some(backend) = service::backend(lookup, service).await.evidence(service) else { return refusal };
    if let Some(doubt) = doubt.filter(|_| refusal.is_none()) {
        lookup.note(&format!("the webhook {name} does not respond, and {doubt}"));
        return None;
    }
    Some(format!("The webhook {name} must admit each {}. {backend}", operation.as_str()))
}

async fn fix(lookup: &Lookup<'_>, configuration: &Object<Configuration>) -> Fix {
    for webhook in &configuration.fields.webhooks {
        if service::backend(lookup, webhook.client_config.service.as_ref()).await != Backend::Missing {
            let undo = "If you exempt them, undo that once the server is back.";
            return reason::WEBHOOK_UNAVAILABLE.fix().run(Command::on("edit", &configuration.id)).caution(undo);
        }
    }
    let consequence = "Its webhooks will no longer validate or mutate objects anywhere in the cluster.";
    Fix::new("Reinstall the webhook's server or, if it was uninstalled on purpose:")
        .run(Command::on("delete", &configuration.id))
        .remedy(Remedy::new(Write::Delete, consequence))
}
