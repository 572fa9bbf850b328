//! What a finding says beyond its message: the chain of causes, who else is affected, and the fix.
//!
//! It travels as the finding's detail, which `check` prints below its table:
//!
//! ```text
//! Cause: InstallPlan shop/install-x7k2p is Failed: a custom resource does not fit the new CRD
//! Blocks: billing, search
//! Fix: Fix what the InstallPlan reports, and then let it run again.
//! Run: kubectl patch installplan/install-x7k2p -n shop ...
//! Caution: Do not delete the InstallPlan.
//! ```

use jiff::Timestamp;
use outrigger_common::{Name, text::shell_word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The objects that block the Subscription. Each waits for the next, so the last is the root cause.
    pub causes: Vec<Cause>,
    /// The other Subscriptions in the namespace that the same fault blocks.
    pub blocks: Vec<String>,
    /// What could not be read, and may hide the cause.
    pub not_checked: Vec<String>,
    /// The end of the grace period, if the objects' timestamps show that the state is still within it.
    pub grace_ends: Option<Timestamp>,
    pub fix: Fix,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    pub kind: String,
    pub object: Name,
    /// Completes a sentence that starts with the object, as in "is Failed".
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    pub advice: String,
    /// Commands that only read.
    pub inspections: Vec<String>,
    /// Commands that change the cluster, in the order in which to run them.
    pub commands: Vec<String>,
    /// Plausible steps that make it worse.
    pub cautions: Vec<String>,
}

impl Explanation {
    /// Reads the detail of one of this controller's findings.
    pub fn from_detail(lines: &[String]) -> Self {
        let mut explanation = Self::default();
        let Self { causes, blocks, not_checked, grace_ends, fix } = &mut explanation;
        for (label, text) in lines.iter().filter_map(|line| line.split_once(": ")) {
            match label {
                "Cause" => causes.extend(Cause::parse(text)),
                "Blocks" => blocks.extend(text.split(", ").map(str::to_owned)),
                "Not checked" => not_checked.push(text.to_owned()),
                "Grace period ends" => *grace_ends = text.parse().ok(),
                "Fix" => text.clone_into(&mut fix.advice),
                "Inspect" => fix.inspections.push(text.to_owned()),
                "Run" => fix.commands.push(text.to_owned()),
                "Caution" => fix.cautions.push(text.to_owned()),
                _ => {}
            }
        }
        explanation
    }

    /// The lines that [`from_detail`](Self::from_detail) reads.
    pub fn detail(&self) -> Vec<String> {
        let Self { causes, blocks, not_checked, grace_ends, fix } = self;
        let causes: Vec<_> = causes.iter().map(|one| format!("{} {} {}", one.kind, one.object, one.state)).collect();
        // A line is cut at 1 kB, which three of the longest names still fit in.
        let blocks: Vec<_> = blocks.chunks(3).map(|names| names.join(", ")).collect();
        let grace_ends = grace_ends.map(|time| format!("{time:.0}"));
        let sections = [
            ("Cause", &causes[..]),
            ("Blocks", &blocks),
            ("Not checked", not_checked),
            ("Grace period ends", grace_ends.as_slice()),
            ("Fix", std::slice::from_ref(&fix.advice)),
            ("Inspect", &fix.inspections),
            ("Run", &fix.commands),
            ("Caution", &fix.cautions),
        ];
        let lines = sections.into_iter().flat_map(|(label, texts)| texts.iter().map(move |text| (label, text)));
        lines.filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}")).collect()
    }
}

impl Cause {
    pub(super) fn new(kind: &str, object: &Name, state: impl Into<String>) -> Self {
        let namespace = object.namespace.as_deref().map(|namespace| shell_word(namespace).into());
        Self {
            kind: kind.to_owned(),
            object: Name { namespace, name: shell_word(&object.name).into() },
            state: state.into(),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_once(' ')?;
        let (object, state) = rest.split_once(' ')?;
        let object = object
            .split_once('/')
            .map_or_else(|| Name::cluster(object), |(namespace, name)| Name::namespaced(namespace, name));
        Some(Self::new(kind, &object, state))
    }
}

impl Fix {
    pub(super) fn new(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..Self::default() }
    }

    pub(super) fn inspect(mut self, command: String) -> Self {
        self.inspections.push(command);
        self
    }

    pub(super) fn run(mut self, commands: impl IntoIterator<Item = String>) -> Self {
        self.commands.extend(commands);
        self
    }

    pub(super) fn caution(mut self, caution: impl Into<String>) -> Self {
        self.cautions.push(caution.into());
        self
    }

    pub(super) fn detail(self) -> Vec<String> {
        Explanation { fix: self, ..Explanation::default() }.detail()
    }
}
