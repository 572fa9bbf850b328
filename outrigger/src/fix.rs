//! Prepares a fix for a person: its commands get the cluster's flags, and it becomes advice and commands to paste.

use std::{env, path::Path};

use outrigger_common::{Command, Diagnosis, Fix, Step, text::printable};
use serde::{Serialize, Serializer, ser::SerializeMap};

/// kubectl runs a program named `kubectl-outrigger` as its plugin.
pub fn invoked_as() -> &'static str {
    let program = env::args_os().next().unwrap_or_default();
    let is_plugin = Path::new(&program).file_stem().is_some_and(|name| name == "kubectl-outrigger");
    if is_plugin { "kubectl outrigger" } else { "outrigger" }
}

/// One of our own commands, as the user runs them.
pub fn outrigger(subcommand: &str) -> Command {
    Command::client(invoked_as(), &[subcommand])
}

/// Adds flags such as `--context=prod-eu` to each command, so that a pasted command can't reach another cluster.
pub fn on_cluster(fix: &mut Fix, flags: &[String]) {
    for step in &mut fix.steps {
        let (Step::Inspect(command) | Step::Run(command)) = step else { continue };
        match command.clone().connected(|program| flags_of(program, flags)) {
            Some(connected) => *command = connected,
            None => *step = Step::Note(format!("Run `{command}` with a kubeconfig context for this cluster.")),
        }
    }
}

/// kubectl's `flags` as `program` spells them. `None` if it lacks one of them.
pub fn flags_of(program: &str, flags: &[String]) -> Option<Vec<String>> {
    let spelt = |flag: &String| match (program, flag.split_once('=')?) {
        ("helm", ("--context", context)) => Some(format!("--kube-context={context}")),
        ("helm", ("--server", server)) => Some(format!("--kube-apiserver={server}")),
        (_, ("--kubeconfig" | "--context", _)) => Some(flag.clone()),
        _ => ["kubectl", invoked_as()].contains(&program).then(|| flag.clone()),
    };
    flags.iter().map(spelt).collect()
}

pub fn all_on_cluster(diagnosis: &mut Diagnosis, flags: &[String]) {
    diagnosis.for_each(&|one| one.fix.iter_mut().for_each(|fix| on_cluster(fix, flags)));
}

pub struct PrintedFix {
    pub advice: String,
    /// The commands up to the first that has to wait for a person. The later ones are in the advice.
    pub command: Option<String>,
    /// The same, for a terminal.
    pub paragraphs: Vec<Paragraph>,
    pub source: Fix,
}

/// Sentences, and the commands to paste after them.
pub type Paragraph = (String, Vec<String>);

fn paragraphs(fix: &Fix) -> Vec<Paragraph> {
    let mut paragraphs = vec![(printable(&fix.advice), Vec::new())];
    let is_command = |step: &Step| matches!(step, Step::Inspect(_) | Step::Run(_));
    let (cautions, steps): (Vec<_>, Vec<_>) = fix.steps.iter().cloned().partition(|it| matches!(it, Step::Caution(_)));
    for steps in [steps, cautions].concat().chunk_by(|one, next| is_command(one) && is_command(next)) {
        match (steps, paragraphs.last_mut()) {
            ([Step::Note(text) | Step::Caution(text)], Some((sentences, commands))) if commands.is_empty() => {
                *sentences = format!("{sentences} {}", printable(text));
            }
            ([Step::Note(text) | Step::Caution(text)], _) => paragraphs.push((printable(text), Vec::new())),
            (_, Some((_, commands))) => *commands = shown(steps),
            (_, None) => {}
        }
    }
    paragraphs
}

impl From<&Fix> for PrintedFix {
    fn from(fix: &Fix) -> Self {
        let paragraphs = paragraphs(fix);
        let lines: Vec<_> = paragraphs.iter().map(|(_, it)| (!it.is_empty()).then(|| it.join(" && "))).collect();
        let first = lines.iter().position(Option::is_some);
        let sentences = paragraphs.iter().zip(&lines).enumerate().map(|(place, ((text, _), line))| {
            match (line, text.strip_suffix(':')) {
                (Some(line), _) if Some(place) != first => format!("{text} {line}"),
                (Some(_), Some(text)) if place + 1 < paragraphs.len() => format!("{text}."),
                _ => text.clone(),
            }
        });
        let advice = sentences.collect::<Vec<_>>().join(" ");
        let command = lines.into_iter().flatten().next();
        Self { advice, command, paragraphs, source: fix.clone() }
    }
}

/// Nobody could read the output of a command before the write that follows it, so then only the writes are shown.
fn shown(steps: &[Step]) -> Vec<String> {
    let writes = steps.iter().any(|step| matches!(step, Step::Run(_)));
    let commands = steps.iter().filter_map(|step| match step {
        Step::Run(command) => Some(command.to_string()),
        Step::Inspect(command) if !writes => Some(command.to_string()),
        _ => None,
    });
    commands.collect()
}

/// `fix` is the command, with the sentence in `advice`. With no command, `fix` is the sentence.
impl Serialize for PrintedFix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("fix", self.command.as_ref().unwrap_or(&self.advice))?;
        if self.command.is_some() {
            fields.serialize_entry("advice", &self.advice)?;
        }
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(mut fix: Fix, flag: &str) -> (String, Option<String>) {
        on_cluster(&mut fix, &[flag.to_owned()]);
        let PrintedFix { advice, command, .. } = (&fix).into();
        (advice, command)
    }

    #[test]
    fn the_line_to_paste_ends_where_a_person_has_to_act() {
        let kubectl = |verb| Command::kubectl(&[verb]);
        let fix = Fix::new("Fix it.").inspect(kubectl("get")).caution("Take care.").run_all(["a", "b"].map(kubectl));
        let (advice, command) = printed(fix.note("Then:").run(kubectl("c")), "--context=x");
        assert_eq!(advice, "Fix it. Then: kubectl c --context=x Take care.");
        assert_eq!(command.unwrap(), "kubectl a --context=x && kubectl b --context=x");
    }

    #[test]
    fn a_controller_is_not_run_without_the_flags_that_select_the_cluster() {
        let fix = || Fix::new("Fix it.").run(Command::client("olm-csv-ctl", &["run"]));
        assert_eq!(printed(fix(), "--context=x").1.unwrap(), "olm-csv-ctl run --context=x");
        let advice = "Fix it. Run `olm-csv-ctl run` with a kubeconfig context for this cluster.";
        assert_eq!(printed(fix(), "--server=https://x"), (advice.to_owned(), None));
    }
}
