//! Kubernetes Events. They explain and never decide, so one that fails does not fail its action.

use k8s_openapi::api::core::v1::ObjectReference;
use kube::runtime::events::{Event, EventType, Recorder, Reporter};
use serde::Deserialize;

use super::{Writer, loops::MOST_REPAIRS};
use crate::{ObjectRef, Source, text};

impl Writer {
    /// Emits a Normal Event. Call it after the write that it tells of has succeeded.
    pub async fn event(&self, about: &ObjectRef, reason: &str, note: &str) {
        self.publish(EventType::Normal, about, reason, note).await;
    }

    pub async fn warn(&self, about: &ObjectRef, reason: &str, note: &str) {
        self.publish(EventType::Warning, about, reason, note).await;
    }

    async fn publish(&self, type_: EventType, about: &ObjectRef, reason: &str, note: &str) {
        // An object from a file has no place in the cluster to hang an Event on.
        if about.is_unborn() && about.namespace().is_none() {
            return;
        }
        let reporter = Reporter {
            controller: self.connection.program.name.to_owned(),
            instance: Some(self.connection.instance.to_string()),
        };
        let note = Some(text::printable(note));
        let event = Event { type_, reason: reason.to_owned(), note, action: "Reconcile".to_owned(), secondary: None };
        let reference = ObjectReference {
            api_version: Some(about.resource().api_version()),
            kind: Some(about.resource().kind.to_string()),
            namespace: about.namespace().map(str::to_owned),
            name: Some(about.name().to_owned()),
            uid: (!about.is_unborn()).then(|| about.uid().to_owned()),
            ..ObjectReference::default()
        };
        // A Recorder merges Events with the same reason without looking at the note, so none is kept.
        let recorder = Recorder::new(self.connection.client().clone(), reporter);
        match self.while_leading(async { Ok(recorder.publish(&event, &reference).await?) }).await {
            Ok(()) => self.limiter.events_failing.set(false),
            Err(error) if self.limiter.events_failing.replace(true) => tracing::debug!("no Event on {about}: {error}"),
            Err(error) => tracing::warn!("cannot emit the Event {reason} on {about}: {error}"),
        }
    }

    /// Call it before the repair, which takes the rival's fields and may erase its entry.
    pub(super) async fn warn_of_loop(&self, object: &ObjectRef) {
        let culprit = match self.last_other_manager(object).await {
            Some(manager) => format!("the last other field manager is {}", text::quoted(&manager)),
            None => "no other field manager is on record, so look for an admission webhook or a client that deletes it"
                .to_owned(),
        };
        let note =
            format!("{object} needed more than {MOST_REPAIRS} repairs in a minute, so repairs slow down; {culprit}");
        tracing::warn!(reason = "WriteLoop", "{}", text::printable(&note));
        self.publish(EventType::Warning, object, "WriteLoop", &note).await;
    }

    async fn last_other_manager(&self, object: &ObjectRef) -> Option<String> {
        #[derive(Deserialize)]
        struct Managed {
            metadata: kube::api::ObjectMeta,
        }

        let json = self.connection.get(&Source::object(object), object.name()).await.ok()??;
        let entries = serde_json::from_str::<Managed>(&json).ok()?.metadata.managed_fields?;
        let others = entries.into_iter().filter(|entry| entry.manager.as_deref() != Some(self.connection.program.name));
        others.max_by_key(|entry| entry.time.clone())?.manager
    }
}
