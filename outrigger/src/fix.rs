//! What to do about a finding: a command that is safe to paste, or a sentence where there is none.

use outrigger_common::{ObjectRef, text};
use serde::{Serialize, Serializer, ser::SerializeMap};

#[derive(Clone)]
pub struct Fix {
    pub advice: String,
    pub command: Option<String>,
}

impl Fix {
    pub fn advice(advice: &str) -> Self {
        Self { advice: advice.to_owned(), command: None }
    }

    /// For an object whose age a snapshot does not show.
    pub fn pass_as_of() -> Self {
        Self::advice("Pass --as-of with the time at which the snapshot was taken.")
    }
}

/// `fix` is the command, with the sentence in `advice`. With no command, `fix` is the sentence.
impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("fix", self.command.as_ref().unwrap_or(&self.advice))?;
        if self.command.is_some() {
            fields.serialize_entry("advice", &self.advice)?;
        }
        fields.end()
    }
}

/// Writes commands about one object.
pub struct Commands<'a> {
    pub object: &'a ObjectRef,
    /// Such as `--context=prod-eu`, so that a pasted command can't reach another cluster.
    pub cluster_flags: &'a [String],
}

impl Commands<'_> {
    /// `kubectl VERB TYPE/NAME -n NAMESPACE FLAGS`. In that form, no name can be taken for a flag.
    pub fn kubectl(&self, advice: &str, verb: &str, flags: &[&str]) -> Fix {
        let target = format!("{}/{}", self.object.resource(), self.object.name());
        self.run(advice, &[&["kubectl", verb, &target], &self.namespace_flag()[..], flags].concat())
    }

    /// `outrigger SUBCOMMAND TYPE/NAME -n NAMESPACE`
    pub fn outrigger(&self, advice: &str, subcommand: &str) -> Fix {
        self.in_namespace(
            advice,
            &["outrigger", subcommand, &format!("{}/{}", self.object.resource(), self.object.name())],
        )
    }

    /// Runs `words` with the object's namespace.
    pub fn in_namespace(&self, advice: &str, words: &[&str]) -> Fix {
        self.run(advice, &[words, &self.namespace_flag()].concat())
    }

    pub fn run(&self, advice: &str, words: &[&str]) -> Fix {
        let (is_controller, mut flags) = (!matches!(words, ["kubectl" | "outrigger", ..]), self.cluster_flags.iter());
        // Without these flags, the controller's command would reach another cluster.
        if is_controller && flags.any(|flag| !flag.starts_with("--kubeconfig=") && !flag.starts_with("--context=")) {
            let command = words.iter().copied().map(quoted).collect::<Vec<_>>().join(" ");
            return Fix::advice(&format!("{advice} Run `{command}` with a kubeconfig context for this cluster."));
        }
        let words = words.iter().copied().chain(self.cluster_flags.iter().map(String::as_str));
        Fix { advice: advice.to_owned(), command: Some(words.map(quoted).collect::<Vec<_>>().join(" ")) }
    }

    /// Adds the cluster's flags to a command line that a controller wrote, which may be a pipeline.
    pub fn on_this_cluster(&self, line: &str) -> String {
        let stages = line.split(" | ").map(|stage| {
            let is_client = ["kubectl ", "olm-csv-ctl "].iter().any(|program| stage.starts_with(program));
            let flags = self.cluster_flags.iter().filter(|_| is_client).map(|flag| quoted(flag));
            [stage.to_owned()].into_iter().chain(flags).collect::<Vec<_>>().join(" ")
        });
        stages.collect::<Vec<_>>().join(" | ")
    }

    fn namespace_flag(&self) -> Vec<&str> {
        self.object.namespace().map(|namespace| vec!["-n", namespace]).unwrap_or_default()
    }
}

/// One word for a POSIX shell. Control characters are escaped first, because a terminal acts on them even in quotes.
fn quoted(word: &str) -> String {
    // shlex also quotes `=` and `,`, which makes ordinary flags hard to read.
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./:@=,".contains(character);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.to_owned();
    }
    shlex::try_quote(&text::printable(word)).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use outrigger_common::{Name, Resource};

    use super::*;

    #[test]
    fn each_client_in_a_pipeline_gets_the_context() {
        let object = ObjectRef::unborn(Resource::NAMESPACES, Name::cluster("shop"));
        let commands = Commands { object: &object, cluster_flags: &["--context=a b".to_owned()] };
        assert_eq!(
            commands.on_this_cluster("kubectl get x | gunzip | kubectl apply -f -"),
            "kubectl get x '--context=a b' | gunzip | kubectl apply -f - '--context=a b'"
        );
    }

    #[test]
    fn any_name_stays_one_word_of_the_command() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<_> = "a-= '\"\\$`;|&<>()*?!#~{}\n\t\0\u{1b}é".chars().collect();
        for _ in 0..500 {
            let mut text = || (0..random.usize(..8)).filter_map(|_| random.choice(&alphabet)).collect::<String>();
            let (namespace, name, context) = (text(), text(), format!("--context={}", text()));
            let jobs = Resource::new("batch", "v1", "Job", "jobs");
            let object = ObjectRef::unborn(jobs, Name::namespaced(&*namespace, &*name));
            let commands = Commands { object: &object, cluster_flags: std::slice::from_ref(&context) };
            let command = commands.kubectl("", "delete", &[]).command.unwrap();
            let words = ["kubectl", "delete", &format!("jobs.batch/{name}"), "-n", &namespace, &context];
            assert_eq!(shlex::split(&command).unwrap(), words.map(text::printable), "{command}");
            assert!(!command.contains(char::is_control), "{command}");
        }
    }
}
