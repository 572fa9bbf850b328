//! What `outrigger why` finds: a tree of objects, each of which waits for those below it.

use outrigger_common::{ObjectRef, text::printable};
use serde::{Serialize, Serializer};

use crate::fix::Fix;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    #[serde(flatten)]
    pub root: Blocker,
    /// What could not be read, and so may hide further blockers.
    pub not_checked: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Blocker {
    #[serde(flatten, serialize_with = "identity")]
    pub object: ObjectRef,
    /// A stable CamelCase name.
    pub cause: &'static str,
    /// Completes a sentence that starts with the object, as in `is past its grace period`.
    pub message: String,
    pub evidence: Vec<String>,
    /// `None` if it only waits for its own blockers.
    #[serde(flatten, serialize_with = "fix_or_default")]
    pub fix: Option<Fix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finalizer: Option<String>,
    /// Where the finalizer's controller runs, or would run.
    #[serde(skip)]
    pub workloads: Vec<ObjectRef>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    pub blockers: Vec<Blocker>,
}

/// What `outrigger unstick` may do to the object of a blocker.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remedy {
    pub action: Action,
    /// What that skips or risks, in sentences.
    pub consequence: String,
    /// Whether it needs `--accept-risk`.
    pub is_risky: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Delete,
    CreateNamespace,
    RemoveFinalizer(String),
}

impl Blocker {
    pub fn new(object: &ObjectRef, cause: &'static str, message: impl AsRef<str>) -> Self {
        let (evidence, fix, finalizer, workloads, remedy, blockers) = Default::default();
        let message = printable(message.as_ref());
        Self { object: object.clone(), cause, message, evidence, fix, finalizer, workloads, remedy, blockers }
    }

    #[must_use]
    pub fn evidence(mut self, sentences: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.evidence.extend(sentences.into_iter().map(|sentence| printable(sentence.as_ref())));
        self
    }

    #[must_use]
    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(Fix { advice: printable(&fix.advice), ..fix }), ..self }
    }

    #[must_use]
    pub fn blocked_by(mut self, blockers: impl IntoIterator<Item = Self>) -> Self {
        self.blockers.extend(blockers);
        self
    }

    /// Every blocker in this tree, each after those that it waits for.
    pub fn deepest_first(&self) -> Vec<&Self> {
        self.blockers.iter().flat_map(Self::deepest_first).chain([self]).collect()
    }
}

/// As kubectl prints it: `pod/db-0`.
pub fn label(object: &ObjectRef) -> String {
    printable(&format!("{}/{}", object.resource().kind.to_lowercase(), object.name()))
}

/// `pod/db-0 in namespace shop`.
pub fn full_label(object: &ObjectRef) -> String {
    let namespace = object.namespace().map(|namespace| format!(" in namespace {}", printable(namespace)));
    label(object) + &namespace.unwrap_or_default()
}

fn identity<S: Serializer>(object: &ObjectRef, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Identity<'a> {
        api_version: String,
        kind: &'a str,
        namespace: Option<&'a str>,
        name: &'a str,
    }

    let (api_version, kind) = (object.resource().api_version(), &object.resource().kind);
    Identity { api_version, kind, namespace: object.namespace(), name: object.name() }.serialize(serializer)
}

#[expect(clippy::ref_option, reason = "serde passes the field by reference")]
fn fix_or_default<S: Serializer>(fix: &Option<Fix>, serializer: S) -> Result<S::Ok, S::Error> {
    fix.as_ref().unwrap_or(&Fix::advice("Resolve its blockers.")).serialize(serializer)
}
