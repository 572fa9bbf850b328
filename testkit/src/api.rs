//! A blocking client for any kind of object.

use std::{fmt, path::Path, sync::LazyLock, time::Duration};

use futures::{StreamExt, stream};
use kube::{
    Client, Config,
    api::{ApiResource, GroupVersionKind},
    config::{KubeConfigOptions, Kubeconfig},
};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Handle};

use crate::wait_until;

pub(crate) static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    let handle = runtime.handle().clone();
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    handle
});

#[derive(Clone)]
pub struct Api(pub(crate) Client);

/// An error from the API server. The code is 0 if there was no answer.
#[derive(Debug)]
pub struct Refusal {
    pub code: u16,
    pub message: String,
}

impl Api {
    pub fn connect(kubeconfig: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        RUNTIME.block_on(async {
            let kubeconfig = Kubeconfig::read_from(kubeconfig)?;
            let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
            config.connect_timeout = Some(Duration::from_secs(5));
            config.default_retry = false;
            // The proxy passes responses on as they are.
            config.disable_compression = true;
            config.proxy_url.take_if(|_| config.cluster_url.host() == Some("127.0.0.1"));
            config.headers.push((http::header::USER_AGENT, "testkit".parse()?));
            Ok(Self(Client::try_from(config)?))
        })
    }

    /// A PATCH is a merge patch. An answer that is not JSON comes back as a string.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value, Refusal> {
        let text = RUNTIME.block_on(self.request(method, path, body))?;
        Ok(serde_json::from_str(&text).unwrap_or(Value::String(text)))
    }

    /// Sends sixteen requests at a time, all of which must succeed.
    pub fn send_all(&self, requests: impl IntoIterator<Item = (&'static str, String, Option<Value>)>) {
        RUNTIME.block_on(stream::iter(requests).for_each_concurrent(16, async |(method, path, body)| {
            if let Err(refusal) = self.request(method, &path, body.as_ref()).await {
                panic!("{method} {path}: {refusal:?}");
            }
        }));
    }

    async fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Result<String, Refusal> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder().method(method).uri(path).header("content-type", content_type);
        let request = request.body(body.map(Value::to_string).unwrap_or_default().into_bytes()).expect("a valid path");
        self.0.request_text(request).await.map_err(|error| match error {
            kube::Error::Api(status) => Refusal { code: status.code, message: status.message },
            error => Refusal { code: 0, message: error.to_string() },
        })
    }

    /// Names an object, which need not exist. `namespace` is empty for a cluster-scoped one.
    pub fn object(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Object {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        let collection = collection(api_version, kind, &namespace);
        Object { api: self.clone(), resource: plural(kind), collection, namespace, name }
    }

    /// The object that `manifest` describes.
    pub fn object_of(&self, manifest: &Value) -> Object {
        let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        self.object(text("/apiVersion"), text("/kind"), text("/metadata/namespace"), text("/metadata/name"))
    }

    /// Creates an object, and then sets its status if the manifest has one.
    #[track_caller]
    pub fn create(&self, manifest: Value) -> Object {
        match self.try_create(manifest) {
            Ok(object) => object,
            Err(refusal) => panic!("cannot create: {refusal:?}"),
        }
    }

    /// Unknown fields are dropped in silence, as they are for a client without strict validation.
    pub fn try_create(&self, manifest: Value) -> Result<Object, Refusal> {
        let object = self.object_of(&manifest);
        let created = self.send("POST", &object.collection, Some(&manifest))?;
        if manifest.get("status").is_some_and(|status| *status != created["status"]) {
            object.try_patch_status(json!({"status": manifest["status"]}))?;
        }
        Ok(object)
    }

    /// Like [`create`](Self::create), for thousands.
    pub fn create_all(&self, manifests: impl IntoIterator<Item = Value>) {
        let mut statuses = Vec::new();
        self.send_all(manifests.into_iter().map(|manifest| {
            let object = self.object_of(&manifest);
            if manifest["status"].is_object() {
                statuses.push(("PATCH", object.path() + "/status", Some(json!({"status": manifest["status"]}))));
            }
            ("POST", object.collection, Some(manifest))
        }));
        self.send_all(statuses);
    }

    /// An empty `namespace` lists the whole cluster.
    #[track_caller]
    pub fn list(&self, api_version: &str, kind: &str, namespace: &str) -> Vec<Value> {
        let mut list = self.send("GET", &collection(api_version, kind, namespace), None).expect("the list succeeds");
        serde_json::from_value(list["items"].take()).expect("a list has items")
    }

    #[track_caller]
    pub fn names(&self, api_version: &str, kind: &str, namespace: &str) -> Vec<String> {
        let name = |object: Value| object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
        self.list(api_version, kind, namespace).into_iter().map(name).collect()
    }
}

fn plural(kind: &str) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk("", "", kind)).plural
}

fn collection(api_version: &str, kind: &str, namespace: &str) -> String {
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let scope = if namespace.is_empty() { String::new() } else { format!("namespaces/{namespace}/") };
    format!("/{root}/{api_version}/{scope}{}", plural(kind))
}

/// A handle on one name in the cluster. Every method asks the API server.
#[derive(Clone)]
pub struct Object {
    api: Api,
    pub collection: String,
    pub resource: String,
    pub namespace: String,
    pub name: String,
}

impl Object {
    pub fn path(&self) -> String {
        format!("{}/{}", self.collection, self.name)
    }

    #[track_caller]
    pub fn get(&self) -> Option<Value> {
        match self.api.send("GET", &self.path(), None) {
            Ok(object) => Some(object),
            Err(Refusal { code: 404, .. }) => None,
            Err(refusal) => panic!("cannot read {self:?}: {refusal:?}"),
        }
    }

    #[track_caller]
    pub fn exists(&self) -> bool {
        self.get().is_some()
    }

    /// The value at a JSON pointer. Null if the field or the object is missing.
    #[track_caller]
    pub fn field(&self, pointer: &str) -> Value {
        self.get().and_then(|mut object| object.pointer_mut(pointer).map(Value::take)).unwrap_or_default()
    }

    /// An entry for the `ownerReferences` of another object.
    #[track_caller]
    pub fn as_owner(&self) -> Value {
        let owner = self.get().expect("the owner exists");
        json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": self.name, "uid": owner["metadata"]["uid"], "controller": true})
    }

    pub fn try_patch(&self, patch: Value) -> Result<Value, Refusal> {
        self.api.send("PATCH", &self.path(), Some(&patch))
    }

    #[track_caller]
    pub fn patch(&self, patch: Value) -> Value {
        self.try_patch(patch).expect("the patch succeeds")
    }

    /// `patch` is of the whole object: `{"status": ...}`.
    pub fn try_patch_status(&self, patch: Value) -> Result<Value, Refusal> {
        self.api.send("PATCH", &(self.path() + "/status"), Some(&patch))
    }

    /// `status` is merged into the status.
    #[track_caller]
    pub fn patch_status(&self, status: Value) -> Value {
        self.try_patch_status(json!({"status": status})).expect("the status patch succeeds")
    }

    /// Deletes in the background. An object that is already gone is fine.
    #[track_caller]
    pub fn delete(&self) {
        self.delete_with("Background");
    }

    #[track_caller]
    pub fn delete_with(&self, propagation: &str) {
        match self.api.send("DELETE", &self.path(), Some(&json!({"propagationPolicy": propagation}))) {
            Ok(_) | Err(Refusal { code: 404, .. }) => {}
            Err(refusal) => panic!("cannot delete {self:?}: {refusal:?}"),
        }
    }

    #[track_caller]
    pub fn wait_until_gone(&self) {
        wait_until(&format!("{self:?} to go"), || !self.exists());
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.resource, self.namespace, self.name)
    }
}
