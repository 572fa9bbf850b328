//! The label and field selectors of a list. kube can match a label selector, but not parse one.

use kube::core::{Expression, SelectorExt};

use super::object::Object;

#[derive(Default)]
pub(super) struct Selectors {
    labels: Vec<Expression>,
    pub name: Option<String>,
}

impl Selectors {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), labels: Vec::new() }
    }

    /// Refuses what it would otherwise have to ignore.
    pub fn parse(query: &str) -> Result<Self, String> {
        let mut selectors = Self::default();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            let unsupported = || format!("a snapshot can't answer {key}={value}");
            match &*key {
                "labelSelector" => selectors.labels = labels(&value).ok_or_else(unsupported)?,
                "fieldSelector" => selectors.name = Some(name(&value).ok_or_else(unsupported)?),
                "watch" => return Err(unsupported()),
                _ => {}
            }
        }
        Ok(selectors)
    }

    pub fn matches(&self, object: &Object) -> bool {
        self.name.as_ref().is_none_or(|name| *name == object.name)
            && self.labels.iter().all(|requirement| requirement.matches(&object.labels))
    }
}

fn name(selector: &str) -> Option<String> {
    let mut characters = selector.strip_prefix("metadata.name=")?.chars();
    let mut name = String::new();
    while let Some(character) = characters.next() {
        name.push(match character {
            '\\' => characters.next()?,
            ',' | '=' => return None,
            _ => character,
        });
    }
    Some(name)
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
        let object = Object::from(json!({"metadata": {"name": "a,b", "labels": {"x.io/app": "web", "tier": ""}}}));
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
            ("fieldSelector", "metadata.name=a,status.phase=Failed", None),
            ("watch", "true", None),
        ];
        for (key, value, expected) in cases {
            let query = form_urlencoded::Serializer::new(String::new()).append_pair(key, value).finish();
            assert_eq!(Selectors::parse(&query).ok().map(|selectors| selectors.matches(&object)), expected, "{value}");
        }
    }
}
