//! What a person should do, in words and in commands.

use super::command::Command;
use crate::ObjectRef;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Fix {
    pub advice: String,
    pub steps: Vec<Step>,
    /// What `outrigger unstick` may do in place of the steps.
    pub remedy: Option<Remedy>,
}

/// Commands that follow each other can be run without a pause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A command that only reads.
    Inspect(Command),
    /// A command that changes the cluster.
    Run(Command),
    /// What to know or to do before the next command.
    Note(String),
    /// A side effect of the commands, or a plausible step that would make things worse.
    Caution(String),
}

/// One write to the object of a diagnosis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    pub write: Write,
    /// What that skips or risks, in sentences.
    pub consequence: String,
    /// What the garbage collector deletes as a result.
    pub collected: Vec<ObjectRef>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Delete,
    CreateNamespace,
    RemoveFinalizer(String),
}

impl Remedy {
    pub fn new(write: Write, consequence: &str) -> Self {
        Self { write, consequence: consequence.to_owned(), collected: Vec::new() }
    }
}

impl Fix {
    pub fn new(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..Self::default() }
    }

    pub fn inspect(self, command: Command) -> Self {
        self.steps([Step::Inspect(command)])
    }

    pub fn run(self, command: Command) -> Self {
        self.run_all([command])
    }

    pub fn run_all(self, commands: impl IntoIterator<Item = Command>) -> Self {
        self.steps(commands.into_iter().map(Step::Run))
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.steps([Step::Note(note.into())])
    }

    pub fn caution(self, caution: impl Into<String>) -> Self {
        self.steps([Step::Caution(caution.into())])
    }

    pub fn steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// The commands that change the cluster.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.steps.iter().filter_map(|step| if let Step::Run(command) = step { Some(command) } else { None })
    }

    pub fn cautions(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| if let Step::Caution(caution) = step { Some(&**caution) } else { None })
    }
}
