//! What the names of a resource, a finalizer and a workload say about each other.

use outrigger_common::{Resource, kinds::is_built_in};

/// Words that say that a program is a controller, and not which.
const ROLES: &str = "controller controllers manager operator operators";
/// Words that name a part of an operator which reconciles nothing.
const HELPERS: &str = "admission dashboard exporter metrics webhook webhooks";
/// Other words that tell no operator from another.
const COMMON: &str = "ancient api app apps changes cleanup com delete deletion dev exists finalizer finalizers k8s \
    kubernetes main net org protection resources sigs storage system unknown";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_generic(word: &str) -> bool {
    word.len() <= 2 || is_in(ROLES, word) || is_in(COMMON, word)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// `external-secrets` and `externalsecrets` are the same name.
fn squashed(text: &str) -> String {
    words(text).collect::<String>().to_ascii_lowercase()
}

/// A short word is often a part of another by chance.
pub fn contains(name: &str, part: &str) -> bool {
    if part.len() > 3 { squashed(name).contains(&squashed(part)) } else { words(name).any(|word| word == part) }
}

/// The parts between the dots of a domain that could name an operator.
pub fn distinctive_labels(domain: &str) -> impl Iterator<Item = &str> {
    domain.split('.').filter(|label| !words(label).all(is_generic))
}

/// Whether a field manager is a library or a person's tool, whose name says nothing of the program behind it.
pub fn is_client(manager: &str) -> bool {
    is_in("Go-http-client OpenAPI-Generator fabric8-kubernetes-client helm kubectl oc", manager)
        || manager.starts_with("kubectl-")
}

pub fn is_distinctive(program: &str) -> bool {
    !is_client(program) && !words(program).all(is_generic)
}

pub fn has_role_word(name: &str) -> bool {
    words(name).any(|word| is_in(ROLES, word))
}

/// The words of one resource and one finalizer.
pub struct Vocabulary {
    /// The kind, and the labels of the API group and of the finalizer's domain.
    subjects: Vec<String>,
    /// The words of the finalizer's domain that the resource lacks, such as `chains` in `chains.tekton.dev` on a
    /// TaskRun. They show that the finalizer may not belong to the resource's own controller.
    foreign: Vec<String>,
    all: String,
    /// The finalizer's domain as an API group would spell it, without a label that only names the kind.
    pub domain: String,
}

impl Vocabulary {
    pub fn new(resource: &Resource, finalizer: &str) -> Self {
        let (kind, is_custom) = (resource.kind.to_ascii_lowercase(), !is_built_in(&resource.group));
        let prefix = finalizer.split('/').next().unwrap_or_default().to_ascii_lowercase();
        let domain = prefix.strip_prefix(&format!("{kind}.")).unwrap_or(&prefix).replace("kubernetes.io", "k8s.io");
        let of_resource = squashed(&format!("{}{kind}{}", resource.group, resource.plural));
        let own = if is_custom { format!("{}.{kind}", resource.group) } else { String::new() };
        // A name without a domain, such as `redisFinalizer`, is the resource's own controller's.
        let named = if finalizer.contains(['.', '/']) { domain.as_str() } else { "" };
        let foreign = words(named).filter(|word| !is_generic(word) && !of_resource.contains(word));
        let mut subjects: Vec<_> = distinctive_labels(&own).chain(distinctive_labels(named)).map(Into::into).collect();
        subjects.sort();
        subjects.dedup();
        Self { subjects, foreign: foreign.map(Into::into).collect(), all: of_resource + &squashed(finalizer), domain }
    }

    /// How many of the subjects one of `names` contains.
    pub fn ties(&self, names: &[&str]) -> usize {
        self.subjects.iter().filter(|subject| names.iter().any(|name| contains(name, subject))).count()
    }

    /// Whether the finalizer can be that of a program with these names.
    pub fn fits(&self, names: &[&str]) -> bool {
        self.is_own_finalizer() || self.foreign.iter().any(|word| names.iter().any(|name| contains(name, word)))
    }

    /// Whether the finalizer is that of the resource's own controller, as far as its name shows.
    pub fn is_own_finalizer(&self) -> bool {
        self.foreign.is_empty()
    }

    /// Whether the name ends in a subject, with no word for another job after it, as `blue-widget-operator` does.
    pub fn ends_in_a_subject(&self, name: &str) -> bool {
        let singular = |text: &str| squashed(text).trim_end_matches('s').to_owned();
        let mut rest = name;
        loop {
            let (head, last) = rest.rsplit_once('-').unwrap_or(("", rest));
            let ending = singular(rest);
            if self.subjects.iter().any(|it| last == it || (it.len() > 3 && ending.ends_with(&singular(it)))) {
                return true;
            }
            // Two letters can name another job, as in `widget-ui`. A version does not.
            let is_abbreviation = last.len() == 2 && last.bytes().all(|letter| letter.is_ascii_alphabetic());
            if head.is_empty() || !is_generic(last) || is_abbreviation {
                return false;
            }
            rest = head;
        }
    }

    pub fn names_the_controller(&self, name: &str) -> bool {
        has_role_word(name) && self.ends_in_a_subject(name)
    }

    /// Whether the name ends as `widget-webhook` does. In `metrics-widget-operator`, such a word only names a release.
    pub fn names_a_helper(&self, name: &str) -> bool {
        let is_helper = |word: &str| is_in(HELPERS, word) && !self.all.contains(word.trim_end_matches('s'));
        let tail = words(name).rfind(|word| is_helper(word)).and_then(|word| name.rsplit(word).next());
        tail.is_some_and(|tail| !has_role_word(tail) && self.ties(&[tail]) == 0)
    }

    /// Whether the name has a word that neither the resource, the finalizer nor `program` explains.
    pub fn names_another_job(&self, name: &str, program: &str) -> bool {
        let program = squashed(program);
        words(name).any(|word| !is_generic(word) && !self.all.contains(word) && !program.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vocabulary(group: &str, kind: &str, finalizer: &str) -> Vocabulary {
        Vocabulary::new(&Resource::discovered(group, "v1", kind, &format!("{}s", kind.to_lowercase())), finalizer)
    }

    #[test]
    fn a_name_is_the_controllers_only_if_it_ends_in_the_subject_and_a_role() {
        let challenge = vocabulary("acme.cert-manager.io", "Challenge", "acme.cert-manager.io/finalizer");
        let cases = [
            ("cert-manager", true),
            ("platform-cert-manager", true),
            ("cert-manager-controller", true),
            ("challenges-operator-v2", true),
            ("cert-manager-cainjector", false),
            ("secrets-cert-controller", false),
            ("manager", false),
            ("acme", false),
            ("", false),
        ];
        for (name, expected) in cases {
            assert_eq!(challenge.names_the_controller(name), expected, "{name}");
        }
    }

    #[test]
    fn a_finalizer_of_a_third_party_fits_only_a_program_with_its_name() {
        let cases = [
            ("chains.tekton.dev", "tekton-pipelines-controller", false),
            ("chains.tekton.dev", "tekton-chains-controller", true),
            ("taskruns.tekton.dev/finalizer", "manager", true),
            ("runFinalizer", "manager", true),
            ("backup.example.org/keep", "manager", false),
        ];
        for (finalizer, name, expected) in cases {
            assert_eq!(vocabulary("tekton.dev", "TaskRun", finalizer).fits(&[name]), expected, "{finalizer} {name}");
        }
    }
}
