//! The label and field selectors of a list. kube can match a label selector, but not parse one.

use std::{collections::BTreeMap, io};

use kube::core::{Expression, SelectorExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};

use super::{object::Object, packed::Unpacker};

/// The fields that the checks select on. The API server reads each of these from the path of the same name.
const FIELDS: [&str; 7] =
    ["metadata.name", "metadata.namespace", "spec.nodeName", "status.phase", "involvedObject.kind", "reason", "type"];

struct Field {
    path: &'static str,
    value: String,
    is_negated: bool,
}

#[derive(Default)]
pub(crate) struct Selectors {
    labels: Vec<Expression>,
    fields: Vec<Field>,
    pub name: Option<String>,
}

impl Selectors {
    /// Refuses what it would otherwise have to ignore.
    pub fn parse(query: &str) -> Result<Self, String> {
        let mut selectors = Self::default();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            let unsupported = || format!("a snapshot does not support {key}={value}");
            match &*key {
                "labelSelector" => selectors.labels = labels(&value).ok_or_else(unsupported)?,
                "fieldSelector" => selectors.fields = fields(&value).ok_or_else(unsupported)?,
                "watch" => return Err(unsupported()),
                _ => {}
            }
        }
        let mut names = selectors.fields.extract_if(.., |field| field.path == "metadata.name" && !field.is_negated);
        selectors.name = names.next().map(|field| field.value);
        drop(names);
        Ok(selectors)
    }

    pub fn matches(&self, object: &Object, unpacker: &mut Unpacker) -> io::Result<bool> {
        let has_name = self.name.as_ref().is_none_or(|name| *name == object.name);
        if !has_name || (self.labels.is_empty() && self.fields.is_empty()) {
            return Ok(has_name);
        }
        let json = object.json(unpacker)?;
        let has_field = |Field { path, value, is_negated }: &Field| {
            (at::<String>(json, path).unwrap_or_default() == *value) != *is_negated
        };
        let has_labels = || {
            let labels = at::<BTreeMap<String, Value>>(json, "metadata.labels").unwrap_or_default().into_iter();
            let labels = labels.map(|(key, value)| (key, value.as_str().unwrap_or_default().to_owned())).collect();
            self.labels.iter().all(|requirement| requirement.matches(&labels))
        };
        Ok((self.labels.is_empty() || has_labels()) && self.fields.iter().all(has_field))
    }
}

/// The value at a path with dots. The rest of the object is only skipped.
fn at<T: DeserializeOwned>(json: &[u8], path: &str) -> Option<T> {
    let mut keys = path.split('.');
    let child = |parent, key| serde_json::from_slice::<BTreeMap<String, &RawValue>>(parent).ok()?.remove(key);
    serde_json::from_slice(keys.try_fold(json, |parent, key| Some(child(parent, key)?.get().as_bytes()))?).ok()
}

fn fields(selector: &str) -> Option<Vec<Field>> {
    let (mut fields, mut characters) = (Vec::new(), selector.chars().peekable());
    while characters.peek().is_some() {
        let key: String = characters.by_ref().take_while(|character| *character != '=').collect();
        let is_negated = key.ends_with('!');
        let path = *FIELDS.iter().find(|known| **known == key.trim_end_matches('!'))?;
        let mut value = String::new();
        while let Some(character) = characters.next().filter(|character| *character != ',') {
            value.push(match character {
                '\\' => characters.next()?,
                '=' => return None,
                _ => character,
            });
        }
        fields.push(Field { path, value, is_negated });
    }
    Some(fields)
}

fn labels(selector: &str) -> Option<Vec<Expression>> {
    let mut is_in_set = false;
    let requirements = selector.split(|character| {
        is_in_set = (is_in_set || character == '(') && character != ')';
        character == ',' && !is_in_set
    });
    requirements.map(str::trim).filter(|text| !text.is_empty()).map(requirement).collect()
}

fn requirement(text: &str) -> Option<Expression> {
    let word = |text: &str| {
        let is_valid = text.trim().chars().all(|character| character.is_alphanumeric() || "-_./".contains(character));
        is_valid.then(|| text.trim().to_owned())
    };
    if let Some((left, values)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let values = values.split(',').map(word).collect::<Option<_>>()?;
        return match left.trim().rsplit_once(' ')? {
            (key, "in") => Some(Expression::In(word(key)?, values)),
            (key, "notin") => Some(Expression::NotIn(word(key)?, values)),
            _ => None,
        };
    }
    Some(if let Some((key, value)) = text.split_once("!=") {
        Expression::NotEqual(word(key)?, word(value)?)
    } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
        Expression::Equal(word(key)?, word(value)?)
    } else if let Some(key) = text.strip_prefix('!') {
        Expression::DoesNotExist(word(key)?)
    } else {
        Expression::Exists(word(text)?)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::packed::Packer;

    #[test]
    fn selectors_match_as_on_the_api_server_or_are_refused() {
        let object = Object::new(
            json!({"metadata": {"name": "a,b", "labels": {"x.io/app": "web", "tier": ""}}, "status": {"phase": "Failed"}}), &mut Packer::default()).unwrap();
        let cases = [
            ("labelSelector", "", Some(true)),
            ("labelSelector", "x.io/app, !copy,tier=", Some(true)),
            ("labelSelector", "x.io/app==web,other!=1", Some(true)),
            ("labelSelector", "x.io/app in (db, web),tier,other notin (a,b)", Some(true)),
            ("labelSelector", "x.io/app notin (db,web)", Some(false)),
            ("labelSelector", "x.io/app=db", Some(false)),
            ("labelSelector", "tier,!x.io/app", Some(false)),
            ("labelSelector", "size>1", None),
            ("fieldSelector", r"metadata.name=a\,b", Some(true)),
            ("fieldSelector", "metadata.name=a", Some(false)),
            ("fieldSelector", r"metadata.name=a\,b,status.phase=Failed", Some(true)),
            ("fieldSelector", "metadata.name=a,status.phase=Failed", Some(false)),
            ("fieldSelector", "status.phase!=Running,status.phase!=Failed", Some(false)),
            ("fieldSelector", "status.phase!=Running,reason!=FailedCreate", Some(true)),
            ("fieldSelector", "reason=FailedCreate", Some(false)),
            ("fieldSelector", "status.successful=1", None),
            ("watch", "true", None),
        ];
        for (key, value, expected) in cases {
            let query = form_urlencoded::Serializer::new(String::new()).append_pair(key, value).finish();
            assert_eq!(
                Selectors::parse(&query)
                    .ok()
                    .map(|selectors| selectors.matches(&object, &mut Unpacker::default()).unwrap()),
                expected,
                "{value}"
            );
        }
    }
}
