//! The clusters that the connection flags select.

mod flags;

use std::{
    env,
    io::{self, IsTerminal},
    path::Path,
    time::Duration,
};

use kube::{
    Config,
    config::{Cluster, Context, Kubeconfig, NamedAuthInfo, NamedCluster, NamedContext},
};
use outrigger_common::{Connection, Fatal, kubeconfig, program, text};

pub use self::flags::ConnectionFlags;

/// One cluster to connect to.
pub struct Target {
    pub name: String,
    /// The flags that make another command reach the same cluster.
    pub cluster_flags: Vec<String>,
    /// A kubeconfig with this one context, or `None` for the cluster of the pod that we run in.
    kubeconfig: Result<Option<Kubeconfig>, String>,
    flags: ConnectionFlags,
}

impl ConnectionFlags {
    /// Whether any flag selects a cluster, which contradicts reading a snapshot.
    pub fn selects_a_cluster(&self) -> bool {
        !self.context.is_empty() || self.cluster.is_some() || self.server.is_some() || self.as_user.is_some()
    }

    /// Every context with `all_contexts`, or else those that are named or match a pattern, or else the current one.
    pub fn fleet(&self, all_contexts: bool) -> Result<Vec<Target>, Fatal> {
        self.targets(all_contexts, true)
    }

    fn targets(&self, all_contexts: bool, takes_patterns: bool) -> Result<Vec<Target>, Fatal> {
        if all_contexts && !self.context.is_empty() {
            return Err("--all-contexts can't be combined with --context; pass one of them".into());
        }
        let is_set = |variable| env::var_os(variable).is_some_and(|value| !value.is_empty());
        let needs_file = self.kubeconfig.is_some() || !self.context.is_empty() || all_contexts || is_set("KUBECONFIG");
        let file = match kubeconfig::read(self.kubeconfig.as_deref()) {
            Ok(file) => file,
            Err(_) if !needs_file && self.server.is_some() => Kubeconfig::default(),
            Err(_) if !needs_file && is_set("KUBERNETES_SERVICE_HOST") => {
                let (name, flags) = ("in-cluster".to_owned(), self.clone());
                return Ok(vec![Target { name, cluster_flags: Vec::new(), kubeconfig: Ok(None), flags }]);
            }
            Err(error) => return Err(no_cluster(&error.to_string())),
        };
        let mut names: Vec<Option<&str>> = Vec::new();
        let known = || file.contexts.iter().map(|context| &context.name);
        let mut wanted: Vec<_> = known().filter(|_| all_contexts).collect();
        for typed in &self.context {
            let is_pattern = takes_patterns && known().all(|name| name != typed);
            let matching: Vec<_> = known().filter(|name| is_pattern && text::glob(typed, name)).collect();
            // One that matches nothing is reported as a context that does not exist.
            wanted.extend(if matching.is_empty() { vec![typed] } else { matching });
        }
        for name in wanted {
            names.extend((!names.contains(&Some(name))).then_some(Some(name.as_str())));
        }
        match (names.len(), file.current_context.as_deref()) {
            (0, _) if all_contexts => return Err(no_cluster("the kubeconfig has no contexts")),
            (0, None) if self.server.is_none() && self.cluster.is_none() => {
                return Err(no_cluster("the kubeconfig has no current context"));
            }
            (0, current) => names.push(current),
            // A token must not be sent to other clusters, and the tokens of several clusters must not be sent to one
            // server.
            (2.., _) if self.server.is_some() || self.cluster.is_some() || self.token.is_some() => {
                return Err("--server, --cluster and --token work with one context only".into());
            }
            _ => {}
        }
        let may_prompt = names.len() == 1 && io::stdin().is_terminal();
        let target = |context: Option<&str>| Target {
            name: self.server.as_deref().or(self.cluster.as_deref()).or(context).unwrap_or_default().to_owned(),
            cluster_flags: self.cluster_flags(context),
            kubeconfig: self.narrow(&file, context, may_prompt).map(Some),
            flags: self.clone(),
        };
        Ok(names.into_iter().map(target).collect())
    }

    /// For a command that works on one cluster.
    pub fn one_target(&self) -> Result<Target, Fatal> {
        let [target] = self
            .targets(false, false)?
            .try_into()
            .map_err(|_| "this command works on one cluster; pass one --context")?;
        Ok(target)
    }

    fn cluster_flags(&self, context: Option<&str>) -> Vec<String> {
        let flags = [
            ("kubeconfig", self.kubeconfig.as_deref().and_then(Path::to_str)),
            ("context", context),
            ("cluster", self.cluster.as_deref()),
            ("server", self.server.as_deref()),
            ("user", self.user.as_deref()),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))).collect()
    }

    /// A kubeconfig with one context, and with the flags applied.
    fn narrow(&self, file: &Kubeconfig, context: Option<&str>, may_prompt: bool) -> Result<Kubeconfig, String> {
        let missing = |what: &str, name: &str| format!("the kubeconfig has no {what} {}", text::quoted(name));
        let context = context.map(|name| {
            let named = file.contexts.iter().find(|named| named.name == name);
            named.and_then(|named| named.context.clone()).ok_or_else(|| missing("context", name))
        });
        let context = context.transpose()?.unwrap_or_default();
        let cluster_name = self.cluster.as_ref().unwrap_or(&context.cluster);
        let cluster =
            file.clusters.iter().find(|named| named.name == *cluster_name).and_then(|named| named.cluster.clone());
        let cluster = cluster.or_else(|| self.server.as_ref().map(|_| Cluster::default()));
        let cluster = cluster.ok_or_else(|| missing("cluster", cluster_name))?;
        let user = self.user.as_ref().or(context.user.as_ref()).filter(|name| !name.is_empty()).map(|name| {
            let named = file.auth_infos.iter().find(|named| named.name == *name);
            named.map(|named| named.auth_info.clone().unwrap_or_default()).ok_or_else(|| missing("user", name))
        });
        let auth_info = Some(self.override_user(user.transpose()?.unwrap_or_default(), may_prompt));
        let name = || "selected".to_owned();
        let context = Some(Context { cluster: name(), user: Some(name()), ..context });
        Ok(Kubeconfig {
            clusters: vec![NamedCluster {
                name: name(),
                cluster: Some(self.override_cluster(cluster)),
                ..Default::default()
            }],
            auth_infos: vec![NamedAuthInfo { name: name(), auth_info, ..Default::default() }],
            contexts: vec![NamedContext { name: name(), context, ..Default::default() }],
            current_context: Some(name()),
            ..Kubeconfig::default()
        })
    }
}

impl Target {
    pub fn default_namespace(&self) -> String {
        let namespace = match &self.kubeconfig {
            Ok(Some(file)) => file.contexts.first().and_then(|named| named.context.as_ref()?.namespace.clone()),
            _ => Config::incluster().ok().map(|config| config.default_namespace),
        };
        namespace.filter(|name| !name.is_empty()).unwrap_or_else(|| "default".to_owned())
    }

    /// Runs the credential plugin, which blocks the thread. `patience` applies without `--request-timeout`.
    pub fn connect(&self, patience: Duration) -> Result<Connection, Fatal> {
        let flags = &self.flags;
        let mut config = if let Some(file) = self.kubeconfig.clone()? {
            kubeconfig::select(file, None)?
        } else {
            let mut config = Config::incluster()?;
            config.auth_info = flags.override_user(config.auth_info, false);
            config
        };
        let user = &mut config.auth_info;
        user.impersonate = flags.as_user.clone().or(user.impersonate.take());
        user.impersonate_uid = flags.as_uid.clone().or(user.impersonate_uid.take());
        if !flags.as_group.is_empty() {
            user.impersonate_groups = Some(flags.as_group.clone());
        }
        let request_timeout = flags.request_timeout.filter(|timeout| !timeout.is_zero());
        Ok(Connection::new(config, program!(), 0, request_timeout.unwrap_or(patience))?.with_retries())
    }
}

fn no_cluster(why: &str) -> Fatal {
    format!("no cluster to talk to: {why}; check --kubeconfig, KUBECONFIG and --context, or pass --from").into()
}
