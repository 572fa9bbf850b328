//! Finalizer names: which a guard may list, which it matches, and our own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const HOLD_PREFIX: &str = "guard.outrigger.dev/";

/// The parts of `k8s.io` in which Kubernetes sets finalizers, or has API groups that may come to.
/// Add-ons such as Gateway API use others.
const KUBERNETES_DOMAINS: [&str; 8] = [
    "k8s.io",
    "apiextensions.k8s.io",
    "customresourcecleanup.apiextensions.k8s.io",
    "dra.k8s.io",
    "networking.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// [`Pattern::problem`] for the API server, so that `kubectl apply` refuses what we would.
pub fn validations() -> serde_json::Value {
    let domains = KUBERNETES_DOMAINS.map(|domain| format!("'{domain}'")).join(", ");
    let own = r"'^(orphan|foregroundDeletion|kubernetes)$|^([^/]*[.])?(kubernetes[.]io|outrigger[.]dev)(/|$)'";
    let message = "the finalizers of Kubernetes and of Outrigger are refused";
    serde_json::json!([
        {"rule": format!("!self.matches({own})"), "message": message},
        {"rule": format!("!(self.split('/', 2)[0] in [{domains}])"), "message": message},
    ])
}

/// A finalizer's name, or a prefix of names that ends in /*.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, extend("x-kubernetes-validations" = validations()))]
pub struct Pattern(#[schemars(length(max = 317), pattern(r"^[-\w.]+(/([-\w.]+|\*))?$"))] pub String);

impl Pattern {
    pub fn matches(&self, finalizer: &str) -> bool {
        match self.0.strip_suffix('*') {
            Some(prefix) => prefix.ends_with('/') && finalizer.starts_with(prefix),
            None => self.0 == finalizer,
        }
    }

    /// Why no guard may list it.
    pub fn problem(&self) -> Option<&'static str> {
        let (domain, name) = self.0.split_once('/').unwrap_or((&self.0, "*"));
        let is_word = |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let is_under = |root| domain.strip_suffix(root).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        if !is_word(domain) || !(is_word(name) || name == "*") {
            Some("is neither a finalizer's name nor a prefix such as example.com/*")
        } else if is_under("outrigger.dev") {
            Some("is Outrigger's own; finalizer-guard unhold removes it")
        } else if is_under("kubernetes.io")
            || KUBERNETES_DOMAINS.contains(&domain)
            || ["orphan", "foregroundDeletion", "kubernetes"].contains(&&*self.0)
        {
            Some("is Kubernetes' own, and is never removed")
        } else {
            None
        }
    }
}

/// Whether no guard may remove this finalizer, as it is Kubernetes' own, Outrigger's own or no valid name.
pub fn is_protected(finalizer: &str) -> bool {
    finalizer.contains('*') || Pattern(finalizer.to_owned()).problem().is_some()
}

/// The finalizer with which a guard holds a workload.
pub fn hold_of(guard: &str) -> String {
    format!("{HOLD_PREFIX}{guard}")
}

/// The guard whose hold this is.
pub fn holder(finalizer: &str) -> Option<&str> {
    finalizer.strip_prefix(HOLD_PREFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trailing_slash_and_star_match_a_prefix() {
        let cases = [
            ("a.io/x", "a.io/x", true),
            ("a.io/x", "a.io/xy", false),
            ("a.io", "a.io/x", false),
            ("a.io/*", "a.io/x", true),
            ("a.io/*", "a.io", false),
            ("a.io/*", "a.io.evil/x", false),
            ("a.io/*", "sub.a.io/x", false),
            ("*", "a.io/x", false),
        ];
        for (pattern, finalizer, matches) in cases {
            assert_eq!(Pattern(pattern.into()).matches(finalizer), matches, "{pattern} {finalizer}");
        }
    }
}
