//! Kubernetes Events. They explain and never decide, so one that fails does not fail its action.

use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::api::{ObjectMeta, PostParams};
use serde::Deserialize;

use super::{Writer, loops::MOST_REPAIRS};
use crate::{Cause, Error, ObjectRef, Resource, Source, client, text};

const EVENTS: Resource = Resource::new("events.k8s.io", "v1", "Event", "events");

impl Writer {
    /// Emits a Normal Event. Call it after the write that it tells of has succeeded.
    pub async fn event(&self, about: &ObjectRef, reason: &str, note: &str) {
        self.publish("Normal", about, reason, note).await;
    }

    pub async fn warn(&self, about: &ObjectRef, reason: &str, note: &str) {
        self.publish("Warning", about, reason, note).await;
    }

    async fn publish(&self, type_: &str, about: &ObjectRef, reason: &str, note: &str) {
        // An object from a file has no place in the cluster for an Event to refer to.
        if !about.is_stored() && about.namespace().is_none() {
            return;
        }
        match self.while_leading(self.create_event(type_, about, reason, note)).await {
            Ok(()) => self.limiter.events_failing.set(false),
            // A namespace that is terminating, or has just gone, takes no Events.
            Err(error) if error.cause == Cause::NotFound || error.to_string().contains("is being terminated") => {}
            Err(error) if self.limiter.events_failing.replace(true) => tracing::debug!("no Event on {about}: {error}"),
            Err(error) => tracing::warn!("cannot emit the Event {reason} on {about}: {error}"),
        }
    }

    async fn create_event(&self, type_: &str, about: &ObjectRef, reason: &str, note: &str) -> Result<(), Error> {
        let regarding = ObjectReference {
            api_version: Some(about.resource().api_version()),
            kind: Some(about.resource().kind.to_string()),
            namespace: about.namespace().map(str::to_owned),
            name: Some(about.name().to_owned()),
            uid: (about.is_stored()).then(|| about.uid().to_owned()),
            ..ObjectReference::default()
        };
        let event = Event {
            metadata: ObjectMeta { name: Some(event_name(about.name(), self.now())), ..ObjectMeta::default() },
            event_time: Some(MicroTime(self.now())),
            type_: Some(type_.to_owned()),
            action: Some("Reconcile".to_owned()),
            reason: Some(reason.to_owned()),
            note: Some(text::printable(note)),
            regarding: Some(regarding),
            reporting_controller: Some(self.connection.program.name.to_owned()),
            reporting_instance: Some(self.connection.instance.to_string()),
            ..Event::default()
        };
        let requests = client::requests(&EVENTS, Some(about.namespace().unwrap_or("default")));
        let request = requests.create(&PostParams::default(), serde_json::to_vec(&event)?)?;
        self.connection.send(&EVENTS, request).await.map(drop)
    }

    /// Call it before the repair, which takes the other manager's fields and may erase its entry.
    pub(super) async fn warn_of_loop(&self, object: &ObjectRef) {
        let culprit = match self.last_other_manager(object).await {
            Some(manager) => format!("the last other field manager is {}", text::quoted(&manager)),
            None => "no other field manager is in managedFields, so look for an admission webhook or a client that deletes it"
                .to_owned(),
        };
        let note = format!(
            "{object} needed more than {MOST_REPAIRS} repairs in a minute, so further repairs are rate limited; {culprit}"
        );
        tracing::warn!(reason = "WriteLoop", "{}", text::printable(&note));
        self.publish("Warning", object, "WriteLoop", &note).await;
    }

    async fn last_other_manager(&self, object: &ObjectRef) -> Option<String> {
        #[derive(Deserialize)]
        struct Managed {
            metadata: ObjectMeta,
        }

        let raw = self.connection.get(&Source::object(object), object.name()).await.ok()??;
        let entries = serde_json::from_str::<Managed>(raw.json()).ok()?.metadata.managed_fields?;
        let others = entries.into_iter().filter(|entry| entry.manager.as_deref() != Some(self.connection.program.name));
        others.max_by_key(|entry| entry.time.clone())?.manager
    }
}

/// An Event's name must be a DNS subdomain. Like client-go, we use a random one where the object's
/// name is too long or has other characters, as `system:node` does.
fn event_name(object: &str, now: Timestamp) -> String {
    let name = format!("{object}.{:x}", now.as_nanosecond());
    if text::is_dns_subdomain(&name) { name } else { format!("{:032x}", fastrand::u128(..)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_named_after_its_object_only_where_that_is_valid() {
        let now = Timestamp::from_second(1_900_000_000).unwrap();
        for valid in ["build-17", "etcd.v0.9.4", &"a".repeat(236)] {
            assert_eq!(event_name(valid, now), format!("{valid}.1a5e27eef13e0000"));
        }
        for invalid in ["system:node", "Upper", "a-", "a..b", "", &"a".repeat(237)] {
            let name = event_name(invalid, now);
            assert!(name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()), "{invalid}: {name}");
        }
    }
}
