//! etcd, kube-apiserver and kube-controller-manager on loopback. There is no scheduler and no kubelet.

use std::{
    collections::HashMap,
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

use serde_json::{Value, json};

use crate::{
    Api,
    audit::{self, AuditLog},
    identity::ServiceAccount,
    process::{Daemon, Scratch},
    tools, unique, wait_for,
};

/// The job controller is left out, so that tests decide when and how a Job ends.
pub(crate) const DEFAULT_CONTROLLERS: &str = "garbage-collector-controller,namespace-controller,\
    clusterrole-aggregation-controller,ttl-after-finished-controller,deployment-controller,replicaset-controller,\
    statefulset-controller,resourcequota-controller";

pub(crate) struct ControlPlane {
    pub server: String,
    pub kubeconfig: PathBuf,
    pub api: Api,
    pub audit: AuditLog,
    /// Rendered overlays that are installed, by variant.
    pub accounts: Mutex<HashMap<String, ServiceAccount>>,
    /// May impersonate anyone, and is in the audit log.
    pub impersonator_token: String,
    etcd_url: String,
    controller_manager: Option<Daemon>,
    api_server: Daemon,
    etcd: Daemon,
    pub scratch: Scratch,
}

impl ControlPlane {
    /// `controllers` is kube-controller-manager's list. If it is empty, none is started.
    pub fn start(controllers: &str) -> Self {
        let scratch = Scratch::new();
        let [etcd_url, peer_url] = [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        let mut etcd = tools::command("etcd");
        etcd.arg("--data-dir").arg(scratch.path("etcd"));
        etcd.args(["--unsafe-no-fsync", "--logger=zap", "--log-level=error", "--quota-backend-bytes=8589934592"]);
        etcd.args([
            "--listen-client-urls",
            &etcd_url,
            "--advertise-client-urls",
            &etcd_url,
            "--listen-peer-urls",
            &peer_url,
        ]);
        let etcd = Daemon::start(etcd, scratch.path("etcd.log"));

        let [admin, marker, impersonator_token] = ["a", "m", "i"].map(|prefix| unique(&unique(&unique(prefix))));
        let tokens = format!(
            "{admin},admin,admin,system:masters\n{marker},{0},{0}\n\
             {impersonator_token},impersonator,impersonator,\"system:masters,system:serviceaccounts\"\n",
            audit::MARKER_USER
        );
        let port = free_port();
        let api_server =
            Daemon::start(api_server_command(&scratch, &etcd_url, port, &tokens), scratch.path("kube-apiserver.log"));
        let server = format!("https://127.0.0.1:{port}");
        let [kubeconfig, marker] =
            [admin, marker].map(|token| write_kubeconfig(&scratch, &server, &json!({"token": token}), "default"));
        let api = wait_until_ready(&api_server, &kubeconfig, &scratch);

        let controller_manager = (!controllers.is_empty()).then(|| {
            Daemon::start(controller_manager(&kubeconfig, controllers), scratch.path("kube-controller-manager.log"))
        });
        let audit =
            AuditLog::new(scratch.path("audit.log"), Api::connect(&marker).expect("the marker's kubeconfig loads"));
        let accounts = Mutex::default();
        Self {
            server,
            kubeconfig,
            api,
            audit,
            accounts,
            impersonator_token,
            etcd_url,
            controller_manager,
            api_server,
            etcd,
            scratch,
        }
    }

    pub fn kubeconfig_for(&self, server: &str, user: &Value, namespace: &str) -> PathBuf {
        write_kubeconfig(&self.scratch, server, user, namespace)
    }

    /// The process ids of the API server and of etcd.
    pub fn ids(&self) -> [u32; 2] {
        [self.api_server.id(), self.etcd.id()]
    }

    /// Kills the API server, runs `meanwhile`, and starts it again.
    pub fn restart_api_server(&self, meanwhile: impl FnOnce()) {
        self.api_server.restart(meanwhile);
        wait_until_ready(&self.api_server, &self.kubeconfig, &self.scratch);
    }

    pub fn save_etcd(&self) -> PathBuf {
        let snapshot = self.scratch.path(&unique("snapshot"));
        // etcd commits to the file that a snapshot copies every 100 ms.
        std::thread::sleep(std::time::Duration::from_millis(300));
        let mut save = tools::command("etcdctl");
        tools::stdout(save.args(["--endpoints", &self.etcd_url, "snapshot", "save"]).arg(&snapshot), "")
            .expect("a snapshot");
        snapshot
    }

    /// Restores without `--bump-revision`, so that resourceVersions go backwards.
    pub fn restore_etcd(&self, snapshot: &Path) {
        let restore = || {
            let data = self.scratch.path("etcd");
            std::fs::remove_dir_all(&data).expect("etcd has stopped");
            let mut restore = tools::command("etcdutl");
            tools::stdout(restore.args(["snapshot", "restore"]).arg(snapshot).arg("--data-dir").arg(data), "")
                .expect("a restore");
        };
        let restart = || self.restart_api_server(|| self.etcd.restart(restore));
        match &self.controller_manager {
            Some(manager) => manager.restart(restart),
            None => restart(),
        }
    }
}

/// Has no client-side rate limit.
pub(crate) fn controller_manager(kubeconfig: &Path, controllers: &str) -> Command {
    let mut command = tools::command("kube-controller-manager");
    command.arg("--kubeconfig").arg(kubeconfig).args(["--controllers", &controller_names(controllers)]);
    command.args(["--secure-port=0", "--leader-elect=false", "--kube-api-qps=-1"]);
    command
}

/// Before Kubernetes 1.28, the controllers had shorter names.
fn controller_names(names: &str) -> String {
    if tools::minor_version() >= 28 {
        return names.to_owned();
    }
    names.replace("-controller", "").replace("garbage-collector", "garbagecollector")
}

fn api_server_command(scratch: &Scratch, etcd_url: &str, port: u16, tokens: &str) -> Command {
    let key = tools::stdout(Command::new("openssl").args(["ecparam", "-name", "prime256v1", "-genkey", "-noout"]), "");
    let key = scratch.write("service-accounts.key", &key.unwrap_or_else(|error| panic!("{error}")));
    let mut command = tools::command("kube-apiserver");
    command.args(["--etcd-servers", etcd_url, "--secure-port", &port.to_string()]).args([
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
        // Lets a test create a pod without waiting for its namespace's ServiceAccount.
        "--disable-admission-plugins=ServiceAccount",
        "--audit-log-maxsize=4000",
    ]);
    if tools::minor_version() >= 34 {
        // Lets a test change what is written without serving a webhook.
        command.args([
            "--feature-gates=MutatingAdmissionPolicy=true",
            "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
        ]);
    }
    let files = [
        ("--cert-dir", scratch.path("certs")),
        ("--token-auth-file", scratch.write("tokens.csv", tokens)),
        ("--service-account-key-file", key.clone()),
        ("--service-account-signing-key-file", key),
        ("--audit-policy-file", scratch.write("audit-policy.json", &audit::policy().to_string())),
        ("--audit-log-path", scratch.path("audit.log")),
    ];
    for (flag, path) in files {
        command.arg(flag).arg(path);
    }
    command
}

fn wait_until_ready(api_server: &Daemon, kubeconfig: &Path, scratch: &Scratch) -> Api {
    wait_for("the API server", || {
        if let Some(status) = api_server.exit_status() {
            let log = |name| std::fs::read_to_string(scratch.path(name)).unwrap_or_default();
            panic!("kube-apiserver ended with {status}:\n{}\n{}", log("etcd.log"), log("kube-apiserver.log"));
        }
        let ready = |api: &Api| {
            ["/readyz", "/api/v1/namespaces/default"].iter().all(|path| api.send("GET", path, None).is_ok())
        };
        Api::connect(kubeconfig).ok().filter(ready)
    })
}

fn write_kubeconfig(scratch: &Scratch, server: &str, user: &Value, namespace: &str) -> PathBuf {
    let authority = scratch.path("certs/apiserver.crt");
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "testkit",
        "clusters": [{"name": "testkit", "cluster": {"server": server, "certificate-authority": authority}}],
        "users": [{"name": "testkit", "user": user}],
        "contexts": [{"name": "testkit", "context": {"cluster": "testkit", "user": "testkit", "namespace": namespace}}],
    });
    scratch.write(&unique("kubeconfig"), &config.to_string())
}

/// Below the range that the kernel hands out, so no outgoing connection takes it before we do.
pub(crate) fn free_port() -> u16 {
    wait_for("a free port", || {
        Some(fastrand::u16(12_000..32_000)).filter(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
    })
}
