//! Which conditions signal trouble, for any kind.
//!
//! kstatus defines `Ready`, `Stalled`, `Reconciling` and `observedGeneration`. The polarity of any other type is read
//! from its words, and a type that has none of these words is judged by its reason alone.

use outrigger_common::kinds::{ObservedCondition, PODS};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::Quote;
use crate::reader::Object;

/// A type that ends in one of these should be True.
const GOOD: &str = "Accepted Allowed Available Established Healthy Installed Programmed Ready Refs Released \
    Serving Succeeded Synced Valid";
/// A type that has one of these should be False, and a reason that has one reports a failure.
const BAD: &str = "Blocked Conflicted Degraded Denied Error Errors Exceeded Failed Failing Failure Invalid Missing \
    Pressure Retrying Stalled Stuck Unavailable Unhealthy Unreachable";
/// A pod's containers say the same more exactly.
const SUMMARIES_OF_A_POD: &str = "ContainersReady Initialized PodReadyToStartContainers Ready";

#[derive(Deserialize)]
pub struct WithStatus {
    #[serde(default, deserialize_with = "lenient")]
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    #[serde(deserialize_with = "lenient")]
    pub conditions: Vec<ObservedCondition>,
    #[serde(deserialize_with = "lenient")]
    observed_generation: Option<i64>,
    /// The storage kinds have these in place of conditions.
    #[serde(deserialize_with = "lenient")]
    error: Failure,
    #[serde(deserialize_with = "lenient")]
    attach_error: Failure,
    #[serde(deserialize_with = "lenient")]
    detach_error: Failure,
}

#[derive(Default, Deserialize)]
struct Failure {
    message: Option<String>,
}

/// A custom resource may use any of these names for something else.
fn lenient<'de, D: Deserializer<'de>, T: Default + DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    Box::<RawValue>::deserialize(deserializer).map(|json| serde_json::from_str(json.get()).unwrap_or_default())
}

impl Status {
    pub fn find(&self, type_: &str, status: &str) -> Option<&ObservedCondition> {
        self.conditions.iter().find(|condition| condition.is(type_, status))
    }

    pub fn has_trouble(&self) -> bool {
        self.conditions.iter().any(is_trouble) || self.errors().next().is_some()
    }

    /// Whether the status describes an earlier spec.
    pub fn is_behind(&self, generation: Option<i64>) -> bool {
        let of_conditions = self.conditions.iter().filter_map(ObservedCondition::observed_generation).max();
        self.observed_generation
            .or(of_conditions)
            .zip(generation)
            .is_some_and(|(observed, generation)| observed < generation)
    }

    pub fn errors(&self) -> impl Iterator<Item = (&str, &str)> {
        let fields = [("error", &self.error), ("attachError", &self.attach_error), ("detachError", &self.detach_error)];
        fields.into_iter().filter_map(|(field, failure)| Some((field, failure.message.as_deref()?)))
    }

    pub(super) fn quotes(&self, object: &Object<WithStatus>) -> impl Iterator<Item = Quote> {
        let is_pod = object.id.resource().is(&PODS);
        let shown = self.conditions.iter().filter(move |it| {
            (is_trouble(it) || it.is("Reconciling", "True")) && !(is_pod && is_in(SUMMARIES_OF_A_POD, it.type_()))
        });
        let conditions = shown.map(|condition| {
            let reason =
                if condition.reason().is_empty() { String::new() } else { format!(" ({})", condition.reason()) };
            let lead = format!("{} is {}{reason}", condition.type_(), condition.status());
            let quote = Quote::new(lead.clone(), condition.message());
            // It adds that the controller has given up, even if `Ready` has the same message.
            if condition.type_() == "Stalled" { Quote { words: lead, ..quote } } else { quote }
        });
        // A deletion raises the generation too.
        let is_behind = self.is_behind(object.metadata.generation) && !object.id.is_terminating();
        let behind = is_behind.then(|| Quote::new("Its controller has not observed its latest spec".to_owned(), ""));
        let errors = self.errors().map(|(field, message)| Quote::new(format!("status.{field}"), message));
        behind.into_iter().chain(errors).chain(conditions)
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The words of a name in CamelCase.
fn words(name: &str) -> Vec<&str> {
    let starts = name.match_indices(char::is_uppercase).map(|(at, _)| at);
    starts.clone().zip(starts.skip(1).chain([name.len()])).filter_map(|(start, end)| name.get(start..end)).collect()
}

/// The status that a healthy object has, if the name shows it.
fn healthy_status(name: &str) -> Option<bool> {
    if name == "PodScheduled" {
        return Some(true);
    }
    let words = words(name);
    let is_negated = words.iter().any(|word| ["No", "Non", "Not"].contains(word));
    let is_good = words.last().is_some_and(|word| is_in(GOOD, word));
    let is_bad = words.iter().any(|word| is_in(BAD, word));
    (is_good || is_bad).then_some(is_bad == is_negated)
}

fn is_trouble(condition: &ObservedCondition) -> bool {
    match (healthy_status(condition.type_()), condition.status()) {
        (Some(true), status) => status != "True",
        (Some(false), status) => status == "True",
        (None, _) => healthy_status(condition.reason()) == Some(false),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_words_of_a_condition_show_whether_it_signals_trouble() {
        let cases = [
            ("Ready", "False", "", true),
            ("Ready", "Unknown", "Progressing", true),
            ("Ready", "True", "NoErrors", false),
            ("Stalled", "True", "", true),
            ("Synced", "False", "ReconcileError", true),
            ("DeletionIsBlocked", "True", "", true),
            ("DeletionIsBlocked", "False", "ObjectHasNoDependents", false),
            ("Degraded", "Unknown", "", false),
            ("MemoryPressure", "False", "", false),
            ("VMEventScheduled", "False", "NoVMEventScheduled", false),
            ("NotReady", "True", "", true),
            ("NoErrors", "True", "", false),
            ("Progressing", "True", "Retrying", true),
            ("Progressing", "False", "ProgressDeadlineExceeded", true),
            ("Progressing", "True", "Succeeded", false),
            ("Progressing", "False", "AsExpected", false),
            ("Deprecated", "False", "NoErrors", false),
            ("", "", "é", false),
        ];
        for (type_, status, reason, expected) in cases {
            let condition = serde_json::from_value(json!({"type": type_, "status": status, "reason": reason})).unwrap();
            assert_eq!(is_trouble(&condition), expected, "{condition:?}");
        }
    }

    #[test]
    fn a_status_of_another_shape_has_no_trouble() {
        for status in [r#""ok""#, "null", r#"{"conditions": {"a": 1}, "observedGeneration": "5d8", "error": false}"#] {
            let WithStatus { status } = serde_json::from_str(&format!(r#"{{"status": {status}}}"#)).unwrap();
            assert!(!status.has_trouble() && !status.is_behind(Some(2)));
        }
    }
}
