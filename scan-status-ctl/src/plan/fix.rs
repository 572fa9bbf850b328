//! Advice, and the kubectl commands that carry it out.

use std::fmt;

use outrigger_common::{Name, ObjectRef, text::shell_word};
use serde_json::Value;

/// What a person should do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fix {
    /// A clause that ends the finding's message.
    pub advice: String,
    pub steps: Vec<Step>,
}

/// One line of a finding's detail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The arguments of kubectl, quoted for a shell. Commands that follow each other can be run without a pause.
    Kubectl(String),
    /// What to know or do before the next command.
    Note(String),
    /// What the commands may cause besides the fix.
    Warning(String),
}

impl Step {
    /// The reverse of `to_string`. `None` for a line of detail that is no step.
    pub fn parse(line: &str) -> Option<Self> {
        let command = line.strip_prefix("kubectl ").map(|arguments| Self::Kubectl(arguments.to_owned()));
        let warning = || line.strip_prefix("# Warning: ").map(|warning| Self::Warning(warning.to_owned()));
        command.or_else(warning).or_else(|| Some(Self::Note(line.strip_prefix("# ")?.to_owned())))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kubectl(arguments) => write!(f, "kubectl {arguments}"),
            Self::Note(note) => write!(f, "# {note}"),
            Self::Warning(warning) => write!(f, "# Warning: {warning}"),
        }
    }
}

impl Fix {
    pub(super) fn new(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), steps: Vec::new() }
    }

    pub(super) fn step(self, step: Step) -> Self {
        self.steps([step])
    }

    pub(super) fn steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub(super) fn note(self, note: impl Into<String>) -> Self {
        self.step(Step::Note(note.into()))
    }

    /// Puts the warning after the advice, and before the first command.
    pub(super) fn warn(mut self, warning: Option<String>) -> Self {
        if let Some(warning) = warning {
            self.advice = format!("{}; note that {warning}", self.advice);
            self.steps.insert(0, Step::Warning(format!("{warning}.")));
        }
        self
    }
}

/// `kubectl VERB KIND/NAME -n NAMESPACE`.
pub(super) fn kubectl(verb: &str, object: &ObjectRef) -> Step {
    kubectl_with(verb, object, "")
}

pub(super) fn kubectl_with(verb: &str, object: &ObjectRef, arguments: &str) -> Step {
    let Name { namespace, name } = object.key();
    let namespace = namespace.as_ref().map(|namespace| format!(" -n {}", shell_word(namespace))).unwrap_or_default();
    let kind = object.resource().kind.to_lowercase();
    Step::Kubectl(format!("{verb} {kind}/{}{namespace} {arguments}", shell_word(name)).trim_end().to_owned())
}

/// A merge patch, or a JSON patch if `patch` is a list.
pub(super) fn patch(object: &ObjectRef, patch: &Value) -> Step {
    let kind = if patch.is_array() { "json" } else { "merge" };
    kubectl_with("patch", object, &format!("--type={kind} -p '{patch}'"))
}
