//! Says how two policies differ, field by field.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::objects::policy::Body;

pub struct Diff(Vec<Difference>);

/// A side that lacks the field is null.
struct Difference {
    path: String,
    before: Value,
    after: Value,
}

impl Diff {
    pub fn between(before: Option<&Body>, after: Option<&Body>) -> Self {
        let [before, after] = [before, after].map(|body| serde_json::to_value(body).unwrap_or_default());
        let mut diff = Self(Vec::new());
        // The spec comes first, since a long summary is cut short.
        for part in ["spec", "metadata"] {
            diff.descend(part, field(&before, part), field(&after, part));
        }
        diff
    }

    /// `spec.egress[0].ports[0].port: 443 -> 8443`
    pub fn summary(&self) -> String {
        let phrases = self.0.iter().map(|Difference { path, before, after }| match (before, after) {
            (Value::Null, _) => format!("{path}: add {after}"),
            (_, Value::Null) => format!("{path}: remove {before}"),
            _ => format!("{path}: {before} -> {after}"),
        });
        phrases.collect::<Vec<_>>().join("; ")
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|Difference { path, before, after }| {
            let sides = [('-', before), ('+', after)].into_iter().filter(|(_, value)| !value.is_null());
            sides.map(move |(sign, value)| format!("{sign} {path}: {value}"))
        })
    }

    fn descend(&mut self, path: &str, before: &Value, after: &Value) {
        let keys: BTreeSet<_> =
            [before, after].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
        for key in keys {
            self.compare(format!("{path}.{key}"), field(before, key), field(after, key));
        }
    }

    fn compare(&mut self, path: String, before: &Value, after: &Value) {
        match (before, after) {
            _ if before == after => {}
            (Value::Object(_), Value::Object(_)) => self.descend(&path, before, after),
            (Value::Array(old), Value::Array(new)) => {
                for index in 0..old.len().max(new.len()) {
                    self.compare(format!("{path}[{index}]"), field(before, index), field(after, index));
                }
            }
            _ => self.0.push(Difference { path, before: before.clone(), after: after.clone() }),
        }
    }
}

fn field(value: &Value, key: impl serde_json::value::Index) -> &Value {
    value.get(key).unwrap_or(&Value::Null)
}
