//! The label and field selectors of a list. kube can match a label selector, but not parse one.

use kube::core::{Expression, SelectorExt};
use serde_json::Value;

use super::object::Object;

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
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }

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

    pub fn matches(&self, object: &Object) -> bool {
        self.name.as_ref().is_none_or(|name| *name == object.name)
            && self.labels.iter().all(|requirement| requirement.matches(&object.labels))
            && (self.fields.is_empty() || self.matches_fields(object))
    }

    fn matches_fields(&self, object: &Object) -> bool {
        let object: Value = serde_json::from_str(&object.json).unwrap_or_default();
        self.fields.iter().all(|Field { path, value, is_negated }| {
            let found = path.split('.').try_fold(&object, |parent, key| parent.get(key)).and_then(Value::as_str);
            (found.unwrap_or_default() == value) != *is_negated
        })
    }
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

    #[test]
    fn selectors_match_as_on_the_api_server_or_are_refused() {
        let object = Object::from(
            json!({"metadata": {"name": "a,b", "labels": {"x.io/app": "web", "tier": ""}}, "status": {"phase": "Failed"}}),
        );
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
            assert_eq!(Selectors::parse(&query).ok().map(|selectors| selectors.matches(&object)), expected, "{value}");
        }
    }
}
