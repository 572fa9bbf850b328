//! Starts a controller's real binary. It sees no environment but what the test gives it.

use std::{ffi::OsStr, path::PathBuf, process::Command, sync::Arc};

use serde::Deserialize;
use serde_json::json;

use crate::{Api, Cluster, Proxy, Request, Running, ServiceAccount, control_plane::ControlPlane, tools, unique};

#[derive(Clone)]
pub struct Launcher {
    cluster: Cluster,
    binary: PathBuf,
    wrapper: Vec<String>,
    components: Vec<&'static str>,
    account: Option<ServiceAccount>,
    server: String,
    variables: Vec<(String, String)>,
    input: Vec<u8>,
}

/// The requests of one process, as the API server logged them.
pub(crate) struct Trail {
    pub plane: Arc<ControlPlane>,
    credential: String,
}

impl Trail {
    pub fn requests(&self) -> Vec<Request> {
        self.plane.audit.requests(&self.credential)
    }
}

impl Launcher {
    pub(crate) fn new(cluster: Cluster, binary: PathBuf) -> Self {
        let server = cluster.plane().server.clone();
        Self {
            cluster,
            binary,
            wrapper: Vec::new(),
            components: Vec::new(),
            account: None,
            server,
            variables: Vec::new(),
            input: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        self.binary.file_name().and_then(|name| name.to_str()).expect("the binary has a name")
    }

    /// Adds the permissions of these kustomize components. Their flags are still the test's to pass.
    pub fn components(mut self, components: &[&'static str]) -> Self {
        self.components = components.to_vec();
        self
    }

    /// Runs as this account, and installs nothing.
    pub fn account(mut self, account: ServiceAccount) -> Self {
        self.account = Some(account);
        self
    }

    /// Runs as a person with every permission would, and installs nothing.
    pub fn as_admin(self) -> Self {
        let account =
            self.cluster.account_with_cluster_role(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]));
        self.account(account)
    }

    pub fn via(mut self, proxy: &Proxy) -> Self {
        self.server = proxy.url();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the process's wall clock this far ahead of the machine's. The binary must be dynamically linked.
    pub fn clock_ahead(self, seconds: i64) -> Self {
        let library = self.cluster.plane().scratch.path(&unique("clock"));
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", &format!("-DSECONDS={seconds}"), "-xc", "-", "-o"]).arg(&library);
        tools::stdout(&mut compile, include_str!("clock_ahead.c")).unwrap_or_else(|error| panic!("{error}"));
        self.env("LD_PRELOAD", &library.display().to_string())
    }

    /// Has another program, such as a profiler, start the binary.
    pub(crate) fn under(mut self, wrapper: &[&str]) -> Self {
        self.wrapper = wrapper.iter().map(ToString::to_string).collect();
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Installs the overlay's CRDs and RBAC if need be, and returns who the binary will run as.
    pub fn install(&self) -> ServiceAccount {
        self.account.clone().unwrap_or_else(|| self.cluster.install_overlay(self.name(), &self.components))
    }

    /// Starts `run` with these flags, and waits until it is ready.
    #[track_caller]
    pub fn run(&self, flags: &[&str]) -> Running {
        let running = self.spawn(flags);
        running.wait_until_ready();
        running
    }

    /// Starts `run`, or the CLI's `serve`, with these flags.
    pub fn spawn(&self, flags: &[&str]) -> Running {
        let (mut command, trail) = self.command();
        command.args([
            if self.name() == "outrigger" { "serve" } else { "run" },
            "--log-format=json",
            "--metrics-bind-address=127.0.0.1:0",
            "--health-probe-bind-address=127.0.0.1:0",
        ]);
        Running::start(command.args(flags), trail)
    }

    /// Runs any subcommand to its end.
    pub fn output(&self, args: &[&str]) -> Finished {
        let (mut command, trail) = self.command();
        let output = tools::output(command.args(args), &self.input);
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("the output is text"));
        let code =
            output.status.code().unwrap_or_else(|| panic!("{command:?} ended with {}:\n{stderr}", output.status));
        Finished { code, stdout, stderr, trail }
    }

    /// `run --once` with these flags.
    pub fn once(&self, flags: &[&str]) -> Finished {
        self.output(&[&["run", "--once", "--timeout=90s"], flags].concat())
    }

    /// The findings of `check` with these flags. Checks its exit code, and that it wrote nothing.
    #[track_caller]
    pub fn check(&self, flags: &[&str]) -> Vec<Finding> {
        #[derive(Deserialize)]
        struct Report {
            findings: Vec<Finding>,
        }

        let finished = self.output(&[&["check", "-o", "json"], flags].concat());
        let Ok(Report { findings }) = serde_json::from_str(&finished.stdout) else {
            panic!("check exited {}:\n{}{}", finished.code, finished.stdout, finished.stderr)
        };
        assert_eq!(finished.code, i32::from(!findings.is_empty()));
        assert_eq!(finished.writes(), []);
        findings
    }

    /// A client with the binary's identity, so that its requests are authorized, queued and audited in the same way.
    pub(crate) fn api(&self) -> Api {
        Api::connect(&self.kubeconfig().0).expect("the kubeconfig loads")
    }

    fn kubeconfig(&self) -> (PathBuf, Trail) {
        let (account, plane) = (self.install(), self.cluster.plane().clone());
        let (user, credential) = self.cluster.credentials(&account);
        (plane.kubeconfig_for(&self.server, &user, &account.namespace), Trail { plane, credential })
    }

    fn command(&self) -> (Command, Trail) {
        let (kubeconfig, trail) = self.kubeconfig();
        let mut words = self.wrapper.iter().map(OsStr::new).chain([self.binary.as_os_str()]);
        let mut command = Command::new(words.next().expect("the binary is among them"));
        command.args(words).env_clear().env("KUBECONFIG", kubeconfig).envs(self.variables.iter().cloned());
        (command, trail)
    }
}

/// An entry of `check -o json`.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub reason: String,
    pub message: String,
    pub action: Option<String>,
    pub due_at: Option<jiff::Timestamp>,
    #[serde(default)]
    pub detail: Vec<String>,
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    trail: Trail,
}

impl Drop for Finished {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the controller exited {}:\n{}{}", self.code, self.stdout, self.stderr);
        }
    }
}

impl Finished {
    pub fn requests(&self) -> Vec<Request> {
        self.trail.requests()
    }

    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }

    pub fn repairs(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_repair).collect()
    }

    /// Checks for exit code 2 and a single line that has all of `words`.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.code, self.stderr.lines().count()), (2, 1), "{}", self.stderr);
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} are not all in {}", self.stderr);
    }
}
