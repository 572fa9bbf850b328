//! kubectl's connection flags, and how they override a kubeconfig.

use std::{convert::Infallible, path::PathBuf, time::Duration};

use kube::config::{AuthInfo, Cluster, ExecInteractiveMode};
use outrigger_common::{duration, kubeconfig};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Connection, as in kubectl")]
pub struct ConnectionFlags {
    /// The kubeconfig to use, instead of KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,
    /// The context to use, instead of the current one. With check, it can be repeated, and a * matches any text
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) context: Vec<String>,
    /// The kubeconfig's cluster to use, instead of the context's
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) cluster: Option<String>,
    /// The kubeconfig's user to use, instead of the context's
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) user: Option<String>,
    /// The address of the API server
    #[arg(short, long, global = true, value_parser = server, value_name = "URL")]
    pub(super) server: Option<String>,
    /// A bearer token for the API server
    #[arg(long, global = true)]
    pub(super) token: Option<String>,
    /// The user or ServiceAccount to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub(super) as_user: Option<String>,
    /// A group to impersonate. Can be repeated
    #[arg(long, global = true, value_name = "GROUP")]
    pub(super) as_group: Vec<String>,
    /// The UID to impersonate
    #[arg(long, global = true, value_name = "UID")]
    pub(super) as_uid: Option<String>,
    /// A file with the certificate of the certificate authority
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) certificate_authority: Option<String>,
    /// A client certificate for TLS
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) client_certificate: Option<String>,
    /// The key of the client certificate
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) client_key: Option<String>,
    /// Accept any server certificate, which makes the connection insecure
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    pub(super) insecure_skip_tls_verify: Option<bool>,
    /// The name to expect in the server's certificate
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) tls_server_name: Option<String>,
    /// How long to wait for the response to a single request. With 0, only the command's own timeout applies
    #[arg(long, global = true, value_parser = seconds_or_duration, value_name = "DURATION")]
    pub(super) request_timeout: Option<Duration>,
}

impl ConnectionFlags {
    /// The variables that give Helm the same identity and the same trust. `None` if Helm has none for one of the flags.
    pub fn helm_variables(&self) -> Option<Vec<(&'static str, String)>> {
        let variables = [
            ("HELM_KUBETOKEN", self.token.clone()),
            ("HELM_KUBEASUSER", self.as_user.clone()),
            ("HELM_KUBEASGROUPS", Some(self.as_group.join(",")).filter(|groups| !groups.is_empty())),
            ("HELM_KUBECAFILE", self.certificate_authority.clone()),
            ("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", self.insecure_skip_tls_verify.map(|skips| skips.to_string())),
            ("HELM_KUBETLS_SERVER_NAME", self.tls_server_name.clone()),
        ];
        let has_equivalents =
            [&self.as_uid, &self.client_certificate, &self.client_key].iter().all(|flag| flag.is_none());
        has_equivalents.then(|| variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
    }

    pub(super) fn override_cluster(&self, mut cluster: Cluster) -> Cluster {
        if self.server.is_some() {
            (cluster.server, cluster.tls_server_name) = (self.server.clone(), None);
        }
        if self.certificate_authority.is_some() || self.insecure_skip_tls_verify == Some(true) {
            cluster.certificate_authority.clone_from(&self.certificate_authority);
            (cluster.certificate_authority_data, cluster.insecure_skip_tls_verify) = (None, None);
        }
        cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify.or(cluster.insecure_skip_tls_verify);
        cluster.tls_server_name = self.tls_server_name.clone().or(cluster.tls_server_name);
        cluster
    }

    pub(super) fn override_user(&self, mut user: AuthInfo, may_prompt: bool) -> AuthInfo {
        if let Some(token) = &self.token {
            user.token = Some(token.as_str().into());
            (user.token_file, user.exec, user.auth_provider, user.username, user.password) = Default::default();
        }
        if self.client_certificate.is_some() {
            (user.client_certificate, user.client_certificate_data) = (self.client_certificate.clone(), None);
        }
        if self.client_key.is_some() {
            (user.client_key, user.client_key_data) = (self.client_key.clone(), None);
        }
        // kube lets a credential plugin use the terminal even in cases where client-go would not.
        if let Some(plugin) = &mut user.exec
            && !may_prompt
            && plugin.interactive_mode != Some(ExecInteractiveMode::Always)
        {
            plugin.interactive_mode = Some(ExecInteractiveMode::Never);
        }
        user
    }
}

/// The URL becomes the cluster's name in a report, and a flag of each printed command.
#[expect(clippy::unnecessary_wraps, reason = "clap takes a parser that can fail")]
fn server(typed: &str) -> Result<String, Infallible> {
    Ok(kubeconfig::without_credentials(typed))
}

/// kubectl reads a number without a unit as seconds.
fn seconds_or_duration(typed: &str) -> Result<Duration, duration::InvalidDuration> {
    typed.trim().parse::<u32>().map(|seconds| Duration::from_secs(seconds.into())).or_else(|_| duration::parse(typed))
}
