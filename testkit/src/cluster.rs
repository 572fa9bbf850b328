//! A test's handle on a cluster.

use std::{
    any::Any,
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, LazyLock},
};

use serde_json::{Value, json};
use tokio::sync::RwLock;

use crate::{
    Api, Launcher, Object, Proxy,
    api::RUNTIME,
    control_plane::{ControlPlane, DEFAULT_CONTROLLERS},
    tools, unique,
};

static SHARED: LazyLock<Arc<ControlPlane>> = LazyLock::new(|| Arc::new(ControlPlane::start(DEFAULT_CONTROLLERS)));
static TURNS: RwLock<()> = RwLock::const_new(());

/// Has all the methods of [`Api`], as the cluster's admin.
#[derive(Clone)]
pub struct Cluster {
    api: Api,
    kubeconfig: PathBuf,
    plane: Option<Arc<ControlPlane>>,
    _turn: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub note: String,
}

impl Cluster {
    /// The test binary's one control plane, for a test that stays inside its own namespaces.
    pub fn shared() -> Self {
        Self::of(SHARED.clone(), Some(Arc::new(RUNTIME.block_on(TURNS.read()))))
    }

    /// The same control plane, with no other test on it. What earlier tests left is still there.
    pub fn exclusive() -> Self {
        Self::of(SHARED.clone(), Some(Arc::new(RUNTIME.block_on(TURNS.write()))))
    }

    /// A control plane of its own, which costs about five seconds of a core.
    pub fn fresh() -> Self {
        Self::fresh_with(DEFAULT_CONTROLLERS)
    }

    /// `controllers` is kube-controller-manager's list. If it is empty, none is started.
    pub fn fresh_with(controllers: &str) -> Self {
        Self::of(Arc::new(ControlPlane::start(controllers)), None)
    }

    /// A cluster that someone else runs. It has no audit log for us.
    pub fn external(kubeconfig: &Path) -> Self {
        let api = Api::connect(kubeconfig).unwrap_or_else(|error| panic!("{}: {error}", kubeconfig.display()));
        Self { api, kubeconfig: kubeconfig.to_owned(), plane: None, _turn: None }
    }

    fn of(plane: Arc<ControlPlane>, turn: Option<Arc<dyn Any + Send + Sync>>) -> Self {
        Self { api: plane.api.clone(), kubeconfig: plane.kubeconfig.clone(), plane: Some(plane), _turn: turn }
    }

    pub(crate) fn plane(&self) -> &Arc<ControlPlane> {
        self.plane.as_ref().expect("this needs a control plane that testkit started")
    }

    /// The admin's.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Prepares to run a controller's binary, as the ServiceAccount of its overlay.
    pub fn controller(&self, binary: impl Into<PathBuf>) -> Launcher {
        Launcher::new(self.clone(), binary.into())
    }

    pub fn proxy(&self) -> Proxy {
        Proxy::start(self.plane())
    }

    /// Kills the API server, runs `meanwhile`, and starts it again.
    pub fn restart_api_server(&self, meanwhile: impl FnOnce()) {
        self.plane().restart_api_server(meanwhile);
    }

    /// Creates a namespace with a name of its own.
    pub fn namespace(&self, prefix: &str) -> Object {
        self.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": unique(prefix)}}))
    }

    /// Writes a file that goes when the control plane does.
    pub fn file(&self, name: &str, content: &str) -> String {
        self.plane().scratch.write(&format!("{}-{name}", unique("file")), content).display().to_string()
    }

    /// Standard output, or standard error if kubectl fails.
    pub fn try_kubectl(&self, args: &[&str], input: &str) -> Result<String, String> {
        let mut kubectl = tools::command("kubectl");
        match &self.plane {
            Some(plane) => kubectl.arg("--cache-dir").arg(plane.scratch.path("kubectl")),
            // Someone else's kubeconfig may call a credential helper.
            None => kubectl.envs(std::env::vars_os()),
        };
        tools::stdout(kubectl.arg("--kubeconfig").arg(&self.kubeconfig).args(args), input)
    }

    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        self.try_kubectl(args, "").expect("kubectl succeeds")
    }

    /// The pinned Helm, as the admin.
    pub fn helm_command(&self, args: &[&str]) -> Command {
        let mut helm = tools::command("helm");
        helm.env("HOME", tools::repo(".tools/home")).arg("--kubeconfig").arg(&self.kubeconfig).args(args);
        helm
    }

    #[track_caller]
    pub fn helm(&self, args: &[&str]) -> String {
        tools::stdout(&mut self.helm_command(args), "").expect("helm succeeds")
    }

    /// `kubectl apply --server-side`, of YAML or JSON.
    #[track_caller]
    pub fn apply(&self, manifests: &str) {
        self.try_kubectl(&["apply", "--server-side", "--force-conflicts", "-f", "-"], manifests)
            .expect("kubectl applies");
    }

    /// The Events about the object that has this name now, oldest first.
    pub fn events(&self, about: &Object) -> Vec<Event> {
        let namespace = if about.namespace.is_empty() { "default" } else { &about.namespace };
        let uid = about.field("/metadata/uid");
        let mut events = self.list("events.k8s.io/v1", "Event", namespace);
        events.retain(|event| {
            let regarding = &event["regarding"];
            regarding["name"] == about.name && (uid.is_null() || regarding["uid"].is_null() || regarding["uid"] == uid)
        });
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        events.sort_by_key(|event| text(&event["eventTime"]));
        let event = |event: &Value| Event {
            warning: event["type"] == "Warning",
            reason: text(&event["reason"]),
            note: text(&event["note"]),
        };
        events.iter().map(event).collect()
    }

    pub fn event_reasons(&self, about: &Object) -> Vec<String> {
        self.events(about).into_iter().map(|event| event.reason).collect()
    }
}

impl Deref for Cluster {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}
