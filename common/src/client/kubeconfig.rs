//! Finds and reads the kubeconfig as kubectl does.

use std::{
    env, iter,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use http::Uri;
use kube::{
    Config,
    config::{AuthInfo, Cluster, ExecAuthCluster, Kubeconfig, KubeconfigError},
};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use secrecy::ExposeSecret;

use super::proxy;
use crate::{Fatal, manifest, text};

/// The configuration of a context, or of the pod's own cluster if there is no kubeconfig.
///
/// A kubeconfig that was named and is broken never falls back to the pod's own cluster.
pub fn config(path: Option<&Path>, context: Option<&str>) -> Result<Config, Fatal> {
    let is_named = path.is_some() || context.is_some() || variable("KUBECONFIG").is_some();
    let in_cluster = !is_named && variable("KUBERNETES_SERVICE_HOST").is_some();
    match read(path).and_then(|file| select(file, context)) {
        Err(_) if in_cluster => Ok(Config::incluster()?),
        config => config,
    }
}

/// Reads `path`, or else merges those files in `KUBECONFIG` that exist, or else reads `~/.kube/config`.
pub fn read(path: Option<&Path>) -> Result<Kubeconfig, Fatal> {
    let listed: Vec<PathBuf> = match (path, variable("KUBECONFIG")) {
        (Some(path), _) => vec![path.to_owned()],
        (None, Some(list)) => env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect(),
        (None, None) => vec![env::home_dir().ok_or("there is no home directory")?.join(".kube").join("config")],
    };
    // If no file exists, reading the first gives the error that names it.
    let any_exists = listed.iter().any(|path| path.exists());
    let mut merged = Kubeconfig::default();
    for path in listed.iter().filter(|path| !any_exists || path.exists()) {
        let mut file = Kubeconfig::read_from(path).map_err(|error| unreadable(path, &error))?;
        file.current_context.take_if(|name| name.is_empty());
        merged = merged.merge(file)?;
    }
    Ok(merged)
}

/// The configuration of the context with this name, or of the current one. kube's own loader fails on a `NO_PROXY`
/// that kubectl accepts.
pub fn select(kubeconfig: Kubeconfig, name: Option<&str>) -> Result<Config, Fatal> {
    let Kubeconfig { contexts, clusters, auth_infos, current_context, .. } = kubeconfig;
    let name = name.or(current_context.as_deref()).ok_or(KubeconfigError::CurrentContextNotSet)?;
    let context = contexts.into_iter().find(|named| named.name == name).and_then(|named| named.context);
    let context = context.ok_or_else(|| KubeconfigError::LoadContext(name.to_owned()))?;
    let cluster = clusters.into_iter().find(|named| named.name == context.cluster).and_then(|named| named.cluster);
    let cluster = cluster.ok_or(KubeconfigError::LoadClusterOfContext(context.cluster))?;
    let user = auth_infos.into_iter().find(|named| Some(&named.name) == context.user.as_ref());
    let mut config = of(cluster, user.and_then(|named| named.auth_info).unwrap_or_default())?;
    if let Some(namespace) = context.namespace.filter(|name| !name.is_empty()) {
        config.default_namespace = namespace;
    }
    Ok(config)
}

fn of(mut cluster: Cluster, mut user: AuthInfo) -> Result<Config, Fatal> {
    clean_cluster(&mut cluster);
    clean_user(&mut user)?;
    // This conversion reads the certificate authority.
    let loaded = ExecAuthCluster::try_from(&cluster)?;
    let server = cluster.server.ok_or(KubeconfigError::MissingClusterUrl)?;
    let mut config = Config::new(server.parse().map_err(KubeconfigError::ParseClusterUrl)?);
    config.root_cert = loaded.certificate_authority_data.as_deref().map(certificates).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.disable_compression = cluster.disable_compression.unwrap_or_default();
    config.tls_server_name = cluster.tls_server_name;
    if let Some(plugin) = user.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(loaded);
    }
    config.auth_info = user;
    config.cluster_url = server_url(&config)?;
    let from_environment = || proxy::from_environment(&config.cluster_url, |name| variable(name)?.into_string().ok());
    let proxy = cluster.proxy_url.or_else(from_environment).map(|url| url.parse());
    config.proxy_url = proxy.transpose().map_err(KubeconfigError::ParseProxyUrl)?;
    Ok(config)
}

fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>, &'static str> {
    let all: Result<_, _> = CertificateDer::pem_slice_iter(pem).map(|it| it.map(|der| der.to_vec())).collect();
    all.map_err(|_| "the cluster's certificate authority is not valid PEM")
}

fn clean_cluster(cluster: &mut Cluster) {
    let Cluster { server, tls_server_name, proxy_url, certificate_authority, certificate_authority_data, .. } = cluster;
    // The URL appears in errors, logs and metrics, and kube does not send the credentials in it anyway.
    *server = server.as_deref().map(without_credentials);
    unwrap_base64(certificate_authority_data);
    drop_empty([server, tls_server_name, proxy_url, certificate_authority_data]);
    drop_empty_paths([certificate_authority]);
}

fn clean_user(user: &mut AuthInfo) -> Result<(), Fatal> {
    let mut key = user.client_key_data.take().map(|key| key.expose_secret().to_owned());
    let AuthInfo { client_certificate, client_certificate_data, client_key, token_file, .. } = user;
    unwrap_base64(client_certificate_data);
    unwrap_base64(&mut key);
    drop_empty([client_certificate_data, &mut key]);
    drop_empty_paths([client_certificate, client_key, token_file]);
    user.client_key_data = key.map(Into::into);
    trim_token(user)
}

/// `https://user:password@host` becomes `https://host`, even if the password has a `/` or an `@` that is not escaped.
pub fn without_credentials(url: &str) -> String {
    let rest = url.split_once("://").filter(|(scheme, _)| !scheme.contains(':')).map_or(url, |(_, rest)| rest);
    let starts_with_host = |text: &&str| {
        let authority = text.split(['/', '?', '#']).next().unwrap_or_default();
        let port = authority.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']'));
        !authority.contains('@') && port.is_none_or(|port| port.parse::<u16>().is_ok())
    };
    let mut after_each_at = rest.match_indices('@').filter_map(|(at, _)| rest.get(at + 1..));
    let host = iter::once(rest).chain(after_each_at.clone()).find(starts_with_host).or(after_each_at.next_back());
    [url.strip_suffix(rest).unwrap_or_default(), host.unwrap_or(rest)].concat()
}

/// kubectl takes an empty field for one that is not set.
fn drop_empty<const N: usize>(fields: [&mut Option<String>; N]) {
    for field in fields {
        field.take_if(|value| value.is_empty());
    }
}

/// By now kube has joined an empty path to the kubeconfig's folder.
fn drop_empty_paths<const N: usize>(fields: [&mut Option<String>; N]) {
    for field in fields {
        field.take_if(|path| path.is_empty() || path.ends_with(MAIN_SEPARATOR));
    }
}

/// Go's decoder skips the line breaks that the `base64` command inserts.
fn unwrap_base64(field: &mut Option<String>) {
    if let Some(data) = field {
        data.retain(|character| !matches!(character, '\r' | '\n'));
    }
}

/// A server without a scheme is HTTPS if the kubeconfig has any TLS setting, as in client-go.
fn server_url(config: &Config) -> Result<Uri, Fatal> {
    let (url, user) = (&config.cluster_url, &config.auth_info);
    let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
    let uses_tls = config.root_cert.is_some() || config.accept_invalid_certs || has_certificate;
    match (url.scheme_str(), url.authority()) {
        (Some("http" | "https"), _) => Ok(url.clone()),
        (None, Some(authority)) => Ok(format!("{}://{authority}", if uses_tls { "https" } else { "http" }).parse()?),
        _ => Err(format!("the server {} is not an https:// or http:// URL", text::quoted(&url.to_string())).into()),
    }
}

/// kube sends a token exactly as it finds it, and panics on one that is not a valid header value.
fn trim_token(user: &mut AuthInfo) -> Result<(), Fatal> {
    // In client-go, a file that can be read wins over the token beside it.
    let has_file = user.token_file.as_ref().is_some_and(|path| Path::new(path).is_file());
    user.token.take_if(|token| has_file || token.expose_secret().is_empty());
    let token = match (&user.token, &user.token_file) {
        (Some(token), _) => token.expose_secret().to_owned(),
        (None, Some(path)) => match std::fs::read_to_string(path) {
            // kube reloads such a file every minute, so it stays a file.
            Ok(token) if token.trim() == token => return Ok(()),
            Ok(token) => token,
            // The path is not shown, because it may be a token in the wrong field.
            Err(error) => return Err(format!("cannot read the user's tokenFile: {error}").into()),
        },
        (None, None) => return Ok(()),
    };
    if token.trim().contains(char::is_control) {
        return Err("the user's token contains a line break or another control character".into());
    }
    user.token = Some(token.trim().into());
    Ok(())
}

fn unreadable(path: &Path, error: &KubeconfigError) -> String {
    match error {
        KubeconfigError::Parse(error) => {
            format!("{}: failed to parse kubeconfig YAML: {}", path.display(), manifest::describe_error(error))
        }
        other => format!("{}: {other}", path.display()),
    }
}

fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_credentials_and_nothing_else() {
        let cases = [
            ("https://ann:pw@host:6443/a@b", "https://host:6443/a@b"),
            ("https://ann:p@w@[::1]", "https://[::1]"),
            ("http://ann:p/w#@host", "http://host"),
            ("https://token@host:port", "https://host:port"),
            ("ann:pw@host:6443", "host:6443"),
            ("ftp://ann:pw@host", "ftp://host"),
            ("https://host:443/clusters/ann@prod", "https://host:443/clusters/ann@prod"),
        ];
        for (url, expected) in cases {
            assert_eq!(without_credentials(url), expected);
        }
    }
}
