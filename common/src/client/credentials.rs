//! Rewords those of kube's errors that quote a credential: a proxy's URL, a private key, or the environment and the
//! output of a credential plugin.

use std::iter;

use kube::{
    client::{AuthError, RustlsTlsError},
    config::{AuthInfo, ExecConfig, KubeconfigError, LoadDataError},
};

use crate::{Cause, Error, text};

/// Says why kube could not build a client.
pub(super) fn explain(error: &kube::Error, user: &AuthInfo) -> String {
    reworded(error, user.exec.as_ref()).unwrap_or_else(|| error.to_string())
}

/// A request runs the credential plugin again if the token has expired.
pub(super) fn of_request(error: kube::Error) -> Error {
    reworded(&error, None).map_or_else(|| error.into(), |message| Error::new(Cause::Unreachable, message))
}

fn reworded(error: &kube::Error, plugin: Option<&ExecConfig>) -> Option<String> {
    match error {
        kube::Error::ProxyProtocolUnsupported { .. } => {
            Some("the URL in proxy-url or HTTPS_PROXY must start with http://, https:// or socks5://".to_owned())
        }
        kube::Error::ProxyProtocolDisabled { protocol_feature, .. } => {
            Some(format!("the proxy needs the feature {protocol_feature}, which this program is built without"))
        }
        kube::Error::RustlsTls(RustlsTlsError::InvalidIdentityPem(_)) => {
            Some("the user's client certificate or key is not valid PEM".to_owned())
        }
        _ => iter::successors(Some::<&dyn std::error::Error>(error), |&error| error.source()).find_map(|error| {
            // The path is not shown, because it may be a key in the wrong field.
            if let Some(KubeconfigError::LoadClientKey(LoadDataError::ReadFile(cause, _))) = error.downcast_ref() {
                return Some(format!("cannot read the file in the user's client-key: {cause}"));
            }
            of_plugin(error.downcast_ref()?, plugin)
        }),
    }
}

fn of_plugin(error: &AuthError, plugin: Option<&ExecConfig>) -> Option<String> {
    let command = plugin.and_then(|plugin| plugin.command.as_deref());
    let name = command.map(|command| format!(" {}", text::quoted(command))).unwrap_or_default();
    Some(match error {
        AuthError::AuthExecStart(cause) => {
            let hint = plugin.and_then(|plugin| plugin.install_hint.as_deref()).map(one_line);
            let hint = hint.unwrap_or_else(|| "Install it, or correct the user's exec.command".to_owned());
            format!("cannot run the credential plugin{name}: {cause}. {hint}")
        }
        AuthError::AuthExecRun { out, .. } => {
            let stderr = one_line(&String::from_utf8_lossy(&out.stderr));
            format!("the credential plugin{name} ended with {}. {stderr}", out.status)
        }
        AuthError::AuthExecParse(_) => format!("the credential plugin{name} did not print an ExecCredential"),
        _ => return None,
    })
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
