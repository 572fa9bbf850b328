//! The rules that set findings aside.

use std::collections::BTreeMap;

use clap::ValueEnum;
use jiff::{civil::Date, tz::TimeZone};
use outrigger_common::{
    ObjectRef, enum_flag, kinds,
    text::{glob, printable, quoted},
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::report::{Check, ClusterReport, Finding, Ignored, Report, Status};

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

    fn is_about(&self, cluster: &str, finding: &Finding) -> bool {
        fits(self.cluster.as_deref(), cluster)
            && self.check.is_none_or(|check| check == finding.check)
            && fits_in_any_case(self.reason.as_deref(), finding.reason.as_str())
    }

    fn names(&self, object: &ObjectRef) -> bool {
        fits_in_any_case(self.kind.as_deref(), &object.resource().kind) && fits(self.name.as_deref(), object.name())
    }

    fn reaches(&self, object: &ObjectRef) -> bool {
        self.namespace.as_ref().is_none_or(|pattern| is_in(object, pattern))
    }

    pub fn namespace(&self) -> Option<&String> {
        self.namespace.as_ref()
    }

    fn note(&self) -> String {
        printable(self.note.as_deref().unwrap_or_default())
    }
}

fn fits(pattern: Option<&str>, text: &str) -> bool {
    pattern.is_none_or(|pattern| glob(pattern, text))
}

fn fits_in_any_case(pattern: Option<&str>, text: &str) -> bool {
    fits(pattern.map(str::to_lowercase).as_deref(), &text.to_lowercase())
}

/// A Namespace counts as being in itself.
fn is_in(object: &ObjectRef, pattern: &str) -> bool {
    let home = object.namespace().or(object.resource().is(&kinds::NAMESPACES).then(|| object.name()));
    home.is_some_and(|home| glob(pattern, home))
}

/// Drops the findings that are excluded, moves those that rules match to `ignored`, and notes each rule that has no effect.
pub fn apply(rules: &[Rule], excluded: &[String], report: &mut Report) {
    let today = report.generated_at.to_zoned(TimeZone::UTC).date();
    let expiry = |rule: &Rule| rule.until.filter(|until| *until < today);
    let is_excluded = |object: &ObjectRef| excluded.iter().any(|pattern| is_in(object, pattern));
    // For each rule that matches something, whether it helps to hide a finding.
    let mut hides = BTreeMap::<_, bool>::new();
    for ClusterReport { name, findings, ignored, .. } in &mut report.clusters {
        for finding in std::mem::take(findings) {
            let Finding { objects, waiting, .. } = &finding;
            let live = rules.iter().filter(|rule| expiry(rule).is_none() && rule.is_about(name, &finding));
            let matching: Vec<_> =
                live.filter(|rule| objects.iter().any(|it| rule.names(it) && rule.reaches(it))).collect();
            // One finding can stand for many objects, and a rule for one of them must not hide the others.
            let is_covered = objects
                .iter()
                .all(|it| is_excluded(it) || matching.iter().any(|rule| rule.names(it) && rule.reaches(it)))
                && waiting.iter().all(|it| is_excluded(it) || matching.iter().any(|rule| rule.reaches(it)));
            for rule in &matching {
                *hides.entry(rule.number).or_default() |= is_covered;
            }
            match matching.first() {
                _ if !is_covered => findings.push(finding),
                Some(rule) if !objects.iter().chain(waiting).all(is_excluded) => {
                    ignored.push(Ignored { finding, note: rule.note() });
                }
                _ => {}
            }
        }
    }
    // What was not checked may hold the finding, and then the rule is still needed.
    let has_run = |check| {
        let mut clusters = report.clusters.iter();
        clusters.all(|cluster| cluster.checks.iter().any(|it| it.name == check && it.status != Status::NotChecked))
    };
    let have_all_run = Check::value_variants().iter().copied().all(has_run);
    let notes = rules.iter().filter_map(|rule| {
        let fate = match (expiry(rule), hides.get(&rule.number)) {
            (Some(until), _) => format!("expired on {until}, so it no longer applies"),
            (_, Some(false)) => {
                "hides nothing, because the finding that it matches also affects other objects".to_owned()
            }
            (_, None) if rule.check.map_or(have_all_run, has_run) => "matches no finding".to_owned(),
            _ => return None,
        };
        Some(format!("Ignore rule {} ({}) {fate}.", rule.number, rule.note()))
    });
    report.notes.extend(notes.collect::<Vec<_>>());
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
