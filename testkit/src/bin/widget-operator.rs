//! A small operator, as most are written: kube-runtime's `Controller` and `finalizer`, for the Widgets of `$GROUP`.
//!
//! It gives each Widget a ConfigMap `NAME-data`, and records each cleanup as a ConfigMap `NAME-cleaned`. The cleanup of a
//! Widget with the label `busy` fails.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{
    Api, Client, Resource, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind, ObjectMeta, PostParams},
    runtime::{
        Controller,
        controller::Action,
        finalizer::{self, Event, finalizer},
        watcher,
    },
};

struct Context {
    client: Client,
    widgets: ApiResource,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let group = std::env::var("GROUP").expect("GROUP is set");
    let client = Client::try_default().await.expect("a cluster");
    let widgets = ApiResource::from_gvk(&GroupVersionKind::gvk(&group, "v1", "Widget"));
    Controller::new_with(Api::all_with(client.clone(), &widgets), watcher::Config::default(), widgets.clone())
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(1)), Arc::new(Context { client, widgets }))
        .for_each(async |result| drop(result.inspect_err(|error| eprintln!("{error}"))))
        .await;
}

async fn reconcile(widget: Arc<DynamicObject>, context: Arc<Context>) -> Result<Action, finalizer::Error<kube::Error>> {
    let (namespace, Context { client, widgets }) = (widget.namespace().unwrap_or_default(), &*context);
    let api = Api::namespaced_with(client.clone(), &namespace, widgets);
    finalizer(&api, &format!("{}/cleanup", widgets.group), widget, async |event| {
        let (name, owner) = match event {
            Event::Apply(widget) => (format!("{}-data", widget.name_any()), widget.owner_ref(widgets)),
            Event::Cleanup(widget) if widget.labels().contains_key("busy") => {
                return Err(kube::Error::Service("busy".into()));
            }
            Event::Cleanup(widget) => (format!("{}-cleaned", widget.name_any()), None),
        };
        let metadata =
            ObjectMeta { name: Some(name), owner_references: owner.map(|owner| vec![owner]), ..ObjectMeta::default() };
        let map = ConfigMap { metadata, ..ConfigMap::default() };
        match Api::namespaced(client.clone(), &namespace).create(&PostParams::default(), &map).await {
            Err(kube::Error::Api(status)) if status.code == 409 => Ok(Action::await_change()),
            created => created.map(|_| Action::await_change()),
        }
    })
    .await
}
