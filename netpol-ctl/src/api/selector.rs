//! Labels, and selectors of them.

use std::collections::BTreeMap;

use outrigger_common::kinds::or_default;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    field::{Checked, each, require, within},
    reference::{self, NAME_LABEL, References},
    syntax,
};

pub type Labels = BTreeMap<String, String>;

/// The schema of a map of labels. If it did not allow `null`, the API server would drop that key, which widens a
/// selector.
pub type NullableLabels = BTreeMap<String, Option<String>>;

/// Kubernetes reads a `null` value as the empty string.
pub fn labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Labels, D::Error> {
    let labels: NullableLabels = or_default(deserializer)?;
    Ok(labels.into_iter().map(|(key, value)| (key, value.unwrap_or_default())).collect())
}

pub fn check_labels(labels: &Labels, references: References) -> Checked {
    labels.iter().try_for_each(|(key, value)| {
        syntax::key(key).and_then(|()| within(key, reference::check_value(value, references)))
    })
}

/// A property of a set of labels that an index can look up, such as a key, or a key with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term<'a> {
    /// Every set of labels has this one.
    Any,
    Key(&'a str),
    Label(&'a str, &'a str),
}

impl<'a> Term<'a> {
    pub fn all_of(labels: &'a Labels) -> impl Iterator<Item = Self> {
        labels.iter().flat_map(|(key, value)| [Self::Label(key, value), Self::Key(key)]).chain([Self::Any])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default, expecting = "a label selector")]
pub struct Selector {
    /// Labels that must all be present, with these values.
    #[serde(deserialize_with = "labels", skip_serializing_if = "Labels::is_empty")]
    #[schemars(with = "NullableLabels")]
    match_labels: Labels,
    /// Requirements that must all hold.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with key and operator")]
struct Requirement {
    /// The label's key.
    key: String,
    /// How the label relates to the values.
    operator: Operator,
    /// The values to compare with. In and NotIn require them, and Exists and DoesNotExist forbid them.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.holds(labels))
    }

    /// Whether `other` has all of its requirements, and so matches nothing that it does not.
    pub(super) fn includes(&self, other: &Self) -> bool {
        self.match_labels.iter().all(|(key, value)| other.match_labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| other.match_expressions.contains(requirement))
    }

    /// Whether it asks for this namespace by name.
    pub fn names(&self, namespace: &str) -> bool {
        let by_name = self.match_expressions.iter().filter(|it| it.key == NAME_LABEL && it.operator == Operator::In);
        by_name.flat_map(|it| &it.values).chain(self.match_labels.get(NAME_LABEL)).any(|name| name == namespace)
    }

    /// Lists of terms. Labels that match have at least one term of every list.
    pub(crate) fn required_terms(&self) -> impl Iterator<Item = Vec<Term<'_>>> {
        let labels = self.match_labels.iter().map(|(key, value)| vec![Term::Label(key, value)]);
        let expressions =
            self.match_expressions.iter().filter_map(|Requirement { key, operator, values }| match operator {
                Operator::In => Some(values.iter().map(|value| Term::Label(key, value)).collect()),
                Operator::Exists => Some(vec![Term::Key(key)]),
                Operator::NotIn | Operator::DoesNotExist => None,
            });
        labels.chain(expressions).chain([vec![Term::Any]])
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.match_labels.values_mut().chain(self.match_expressions.iter_mut().flat_map(|it| &mut it.values))
    }

    pub(super) fn check(&self, references: References) -> Checked {
        within("matchLabels", check_labels(&self.match_labels, references))?;
        each("matchExpressions", &self.match_expressions, |requirement| requirement.check(references))
    }
}

impl Requirement {
    fn holds(&self, labels: &Labels) -> bool {
        let value = labels.get(&self.key);
        let listed = value.is_some_and(|value| self.values.contains(value));
        match self.operator {
            Operator::In => listed,
            Operator::NotIn => !listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }

    fn check(&self, references: References) -> Checked {
        within("key", syntax::key(&self.key))?;
        let takes_values = matches!(self.operator, Operator::In | Operator::NotIn);
        let rule = "In and NotIn need values, and Exists and DoesNotExist take none";
        require(takes_values != self.values.is_empty(), "values", rule)?;
        each("values", &self.values, |value| reference::check_value(value, references))
    }
}
