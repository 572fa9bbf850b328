//! A command to paste into a shell. It is kept as lists of arguments, and quoted only when it is printed.

use std::fmt;

use serde_json::Value;

use crate::{ObjectRef, text::printable};

/// One program, or a pipeline of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Command(Vec<Process>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Process {
    program: &'static str,
    args: Vec<Argument>,
    /// Whether it connects to a cluster.
    is_client: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Argument {
    Text(String),
    Expanded(&'static str),
}

impl Command {
    /// A program that connects to a cluster, and takes `--context`.
    pub fn client(program: &'static str, args: &[&str]) -> Self {
        Self(vec![Process { program, args: Vec::new(), is_client: true }]).args(args)
    }

    /// A program such as `base64`, for a pipeline.
    pub fn local(program: &'static str, args: &[&str]) -> Self {
        Self(vec![Process { program, args: Vec::new(), is_client: false }]).args(args)
    }

    pub fn kubectl(args: &[&str]) -> Self {
        Self::client("kubectl", args)
    }

    /// `kubectl VERB TYPE/NAME -n NAMESPACE`
    pub fn on(verb: &str, object: &ObjectRef) -> Self {
        Self::kubectl(&[verb]).object(object)
    }

    /// A merge patch, or a JSON patch if `patch` is a list.
    pub fn patch(object: &ObjectRef, patch: &Value) -> Self {
        let kind = if patch.is_array() { "--type=json" } else { "--type=merge" };
        Self::on("patch", object).args(&[kind, "-p", &patch.to_string()])
    }

    pub fn patch_status(object: &ObjectRef, status: &Value) -> Self {
        let patch = format!(r#"{{"status":{status}}}"#);
        Self::on("patch", object).args(&["--subresource=status", "--type=merge", "-p", &patch])
    }

    /// Adds `TYPE/NAME`, in which no name can be taken for a flag, and the namespace. Outside the core group, only the
    /// plural with its group is sure to name one resource.
    pub fn object(self, object: &ObjectRef) -> Self {
        let resource = object.resource();
        let type_ = match &*resource.group {
            "" => resource.kind.to_lowercase(),
            group if resource.needs_version => format!("{}.{}.{group}", resource.plural, resource.version),
            _ => resource.to_string(),
        };
        self.args(&[&format!("{type_}/{}", object.name())]).in_namespace(object.namespace())
    }

    pub fn in_namespace<'a>(self, namespace: impl Into<Option<&'a str>>) -> Self {
        match namespace.into() {
            Some(namespace) => self.args(&["-n", namespace]),
            None => self,
        }
    }

    pub fn args(self, args: &[impl AsRef<str>]) -> Self {
        self.extended(args.iter().map(|arg| Argument::Text(arg.as_ref().to_owned())))
    }

    /// Adds an argument for the shell to expand. Its type keeps out text from the cluster.
    pub fn expanded(self, arg: &'static str) -> Self {
        self.extended([Argument::Expanded(arg)])
    }

    pub fn piped_to(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    /// Gives each of the programs that connect to a cluster its own flags, such as `--context`. Returns `None` if
    /// `flags_of` has none for one of them.
    pub fn connected(mut self, flags_of: impl Fn(&str) -> Option<Vec<String>>) -> Option<Self> {
        for client in self.0.iter_mut().filter(|process| process.is_client) {
            client.args.extend(flags_of(client.program)?.into_iter().map(Argument::Text));
        }
        Some(self)
    }

    fn extended(mut self, args: impl IntoIterator<Item = Argument>) -> Self {
        if let Some(last) = self.0.last_mut() {
            last.args.extend(args);
        }
        self
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, Process { program, args, .. }) in self.0.iter().enumerate() {
            write!(f, "{}{program}", if place == 0 { "" } else { " | " })?;
            args.iter().try_for_each(|arg| write!(f, " {arg}"))?;
        }
        Ok(())
    }
}

/// One word for a POSIX shell. Control characters are escaped first, because a terminal acts on them even in quotes.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // shlex also quotes `=` and `,`, which makes ordinary flags hard to read.
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./:@=,".contains(character);
        match self {
            Self::Expanded(text) => f.write_str(text),
            Self::Text(text) if !text.is_empty() && !text.starts_with('=') && text.chars().all(is_plain) => {
                f.write_str(text)
            }
            Self::Text(text) => f.write_str(&shlex::try_quote(&printable(text)).unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Name, Resource};

    #[test]
    fn each_client_in_a_pipeline_gets_the_context() {
        let get = Command::kubectl(&["get", "a | b"]);
        let command = get.piped_to(Command::local("gunzip", &[])).piped_to(Command::kubectl(&["apply", "-f", "-"]));
        let command = command.connected(|_| Some(vec!["--context=a b".to_owned()])).unwrap();
        let printed = "kubectl get 'a | b' '--context=a b' | gunzip | kubectl apply -f - '--context=a b'";
        assert_eq!(command.to_string(), printed);
    }

    #[test]
    fn any_name_stays_one_word_of_the_command() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<_> = "a-= '\"\\$`;|&<>()*?!#~{}\n\t\0\u{1b}é".chars().collect();
        for _ in 0..500 {
            let mut text = || (0..random.usize(..8)).filter_map(|_| random.choice(&alphabet)).collect::<String>();
            let (namespace, name, context) = (text(), text(), format!("--context={}", text()));
            let jobs = Resource::new("batch", "v1", "Job", "jobs");
            let command = Command::on("delete", &ObjectRef::named(jobs, Name::namespaced(&*namespace, &*name)));
            let command = command.connected(|_| Some(vec![context.clone()])).unwrap().to_string();
            let words = ["kubectl", "delete", &format!("jobs.batch/{name}"), "-n", &namespace, &context];
            assert_eq!(shlex::split(&command).unwrap(), words.map(printable), "{command}");
            assert!(!command.contains(char::is_control), "{command}");
        }
    }
}
