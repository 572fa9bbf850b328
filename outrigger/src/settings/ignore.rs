//! The rules that set findings aside.

use jiff::{civil::Date, tz::TimeZone};
use outrigger_common::{
    ObjectRef, enum_flag,
    text::{glob, printable, quoted},
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::report::{Check, Finding, Ignored, Report};

/// It matches a finding if all the fields that it has do. Most are patterns.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a note and something to match")]
pub struct Rule {
    #[serde(default, deserialize_with = "text")]
    cluster: Option<String>,
    #[serde(default, deserialize_with = "check")]
    check: Option<Check>,
    #[serde(default, deserialize_with = "text")]
    reason: Option<String>,
    #[serde(default, deserialize_with = "text")]
    kind: Option<String>,
    #[serde(default, deserialize_with = "text")]
    namespace: Option<String>,
    #[serde(default, deserialize_with = "text")]
    name: Option<String>,
    #[serde(default, deserialize_with = "text")]
    note: Option<String>,
    /// The last day on which it applies, in UTC.
    #[serde(default, deserialize_with = "date")]
    until: Option<Date>,
    #[serde(skip)]
    number: usize,
}

impl Rule {
    pub fn parse(rule: Value, number: usize) -> Result<Self, String> {
        if !rule.is_object() {
            return Err("it must be a map with a note and something to match".to_owned());
        }
        let rule: Self = serde_path_to_error::deserialize(rule).map_err(|error| error.to_string())?;
        let patterns = [&rule.cluster, &rule.reason, &rule.kind, &rule.namespace, &rule.name];
        if rule.check.is_none() && patterns.iter().all(|pattern| pattern.is_none()) {
            return Err("it needs something to match: cluster, check, reason, kind, namespace or name".to_owned());
        }
        rule.note.as_ref().ok_or("it needs a note that says why")?;
        Ok(Self { number, ..rule })
    }

    fn matches(&self, cluster: &str, finding: &Finding) -> bool {
        let fits = |pattern: &Option<String>, text: &str| pattern.as_ref().is_none_or(|pattern| glob(pattern, text));
        let fits_in_any_case = |pattern: &Option<String>, text: &str| {
            fits(&pattern.as_ref().map(|it| it.to_lowercase()), &text.to_lowercase())
        };
        // One finding can stand for several objects, and a rule for one of them must not hide the others.
        let is_named =
            |it: &ObjectRef| fits_in_any_case(&self.kind, &it.resource().kind) && fits(&self.name, it.name());
        fits(&self.cluster, cluster)
            && self.check.is_none_or(|check| check == finding.check)
            && fits_in_any_case(&self.reason, finding.reason.as_str())
            && finding.objects.iter().all(is_named)
            && self.namespace.as_ref().is_none_or(|pattern| finding.is_only_in(|name| glob(pattern, name)))
    }

    fn note(&self) -> String {
        printable(self.note.as_deref().unwrap_or_default())
    }
}

/// Moves the findings that a rule matches to `ignored`, and notes each rule that has no effect.
pub fn apply(rules: &[Rule], report: &mut Report) {
    let today = report.generated_at.to_zoned(TimeZone::UTC).date();
    for rule in rules {
        let name = format!("Ignore rule {} ({})", rule.number, rule.note());
        if let Some(until) = rule.until.filter(|until| *until < today) {
            report.notes.push(format!("{name} expired on {until}, so it no longer applies."));
            continue;
        }
        let mut has_matched = false;
        for cluster in &mut report.clusters {
            let matching = cluster.findings.extract_if(.., |finding| rule.matches(&cluster.name, finding));
            cluster.ignored.extend(matching.map(|finding| Ignored { finding, note: rule.note() }));
            has_matched |= cluster.ignored.iter().any(|ignored| rule.matches(&cluster.name, &ignored.finding));
        }
        if !has_matched {
            report.notes.push(format!("{name} matches no finding."));
        }
    }
}

/// A field that is left empty must not widen its rule.
fn text<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(field)? {
        Value::String(text) if !text.trim().is_empty() => Ok(Some(text.trim().to_owned())),
        Value::Number(number) => Ok(Some(number.to_string())),
        Value::String(_) | Value::Null => Err(Error::custom("it must not be empty")),
        _ => Err(Error::custom("it must be one string")),
    }
}

fn check<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Check>, D::Error> {
    text(field)?.map(|name| enum_flag(&name).map_err(Error::custom)).transpose()
}

fn date<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Date>, D::Error> {
    let invalid = |typed: &str| Error::custom(format!("{} is not a date such as 2027-03-31", quoted(typed)));
    text(field)?.map(|typed| Date::strptime("%Y-%m-%d", &typed).map_err(|_| invalid(&typed))).transpose()
}
