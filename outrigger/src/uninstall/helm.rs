//! The `helm` on `PATH`.

use std::{
    env,
    process::{Command, Stdio},
    time::Duration,
};

use outrigger_common::{
    Fatal, Name,
    manifest::{self, Reference},
    text::valid_name,
};

use crate::fix;

pub struct Helm {
    flags: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

impl Helm {
    pub fn find(cluster_flags: &[String], variables: Option<Vec<(&'static str, String)>>) -> Option<Self> {
        let helm = Self { flags: fix::flags_of("helm", cluster_flags)?, variables: variables? };
        Command::new("helm").arg("version").stdin(Stdio::null()).output().is_ok().then_some(helm)
    }

    /// What the release has installed. `None` if Helm has no record of it.
    pub fn manifest(&self, release: &Name) -> Result<Option<Vec<Reference>>, Fatal> {
        match self.run(&["get", "manifest", valid_name(&release.name), "-n", home(release)]) {
            Ok(manifest) => Ok(Some(
                manifest::references_in(&manifest).map_err(|error| format!("the release's manifest: {error}"))?,
            )),
            Err(error) if error.contains("release: not found") => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn has_delete_hooks(&self, release: &Name) -> bool {
        let hooks = self.run(&["get", "hooks", valid_name(&release.name), "-n", home(release)]).unwrap_or_default();
        ["pre-delete", "post-delete"].iter().any(|event| hooks.contains(event))
    }

    pub fn uninstall(&self, release: &Name, runs_hooks: bool, timeout: Duration) -> Result<String, String> {
        let timeout = format!("--timeout={}s", timeout.as_secs().max(1));
        self.run(&[&uninstall_arguments(release, runs_hooks)[..], &[&timeout]].concat())
    }

    fn run(&self, args: &[&str]) -> Result<String, String> {
        let mut helm = Command::new("helm");
        // These could send it to another cluster than ours.
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"HELM_KUBE")) {
            helm.env_remove(name);
        }
        let output = helm.args(args).args(&self.flags).envs(self.variables.clone()).stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("cannot run helm: {error}"))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        if output.status.success() {
            Ok(stdout)
        } else {
            Err(format!("helm {} failed: {}", args.join(" "), stderr.trim()))
        }
    }
}

pub fn uninstall_arguments(release: &Name, runs_hooks: bool) -> Vec<&str> {
    ["uninstall", valid_name(&release.name), "-n", home(release)]
        .into_iter()
        .chain((!runs_hooks).then_some("--no-hooks"))
        .collect()
}

fn home(release: &Name) -> &str {
    valid_name(release.namespace.as_deref().unwrap_or_default())
}
