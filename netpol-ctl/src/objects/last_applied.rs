//! Finds a label that `kubectl apply` removed from a selector because it had no value.
//!
//! A client-side apply reads `team:` as a request to delete that key, so the API server never sees it, and the selector
//! that remains is wider. Only kubectl's copy of the file, in an annotation, still has the key.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
pub struct Annotations {
    #[serde(rename = "kubectl.kubernetes.io/last-applied-configuration")]
    last_applied: Option<String>,
}

/// The `matchLabels` of one selector.
struct MatchLabels<'a> {
    path: String,
    labels: &'a Map<String, Value>,
}

impl Annotations {
    /// The path of the first such label. `stored` is the set as the API server has it.
    pub fn dropped_label(&self, stored: &Value) -> Option<String> {
        let applied: Value = serde_json::from_str(self.last_applied.as_ref()?).ok()?;
        let [applied, stored] = [&applied, stored].map(|set| match_labels(&set["spec"], "spec"));
        applied.iter().find_map(|written| {
            let in_place = stored.iter().find(|it| it.path == written.path);
            let is_stored = |key| in_place.is_some_and(|it| it.labels.contains_key(key));
            let (key, _) = written.labels.iter().find(|(key, value)| value.is_null() && !is_stored(*key))?;
            // kubectl merges a map with what is stored, but replaces a list. A later edit, which leaves the annotation
            // as it is, may have moved or removed the item.
            let persists = !written.path.contains('[') || stored.iter().any(|it| it.is_remainder_of(written));
            persists.then(|| format!("{}.{key}", written.path))
        })
    }
}

impl MatchLabels<'_> {
    /// Whether this is `written` without its empty labels, at any index of the same lists.
    fn is_remainder_of(&self, written: &Self) -> bool {
        let field = |it: &Self| it.path.replace(|character: char| character.is_ascii_digit(), "");
        self.labels.iter().eq(written.labels.iter().filter(|(_, value)| !value.is_null()))
            && field(self) == field(written)
    }
}

fn match_labels<'a>(value: &'a Value, path: &str) -> Vec<MatchLabels<'a>> {
    match value {
        Value::Object(labels) if path.ends_with(".matchLabels") => vec![MatchLabels { path: path.to_owned(), labels }],
        Value::Object(map) => map.iter().flat_map(|(key, it)| match_labels(it, &format!("{path}.{key}"))).collect(),
        Value::Array(list) => (0..).zip(list).flat_map(|(at, it)| match_labels(it, &format!("{path}[{at}]"))).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn dropped(applied: &Value, stored: &Value) -> Option<String> {
        Annotations { last_applied: Some(json!({"spec": applied}).to_string()) }.dropped_label(&json!({"spec": stored}))
    }

    #[test]
    fn a_label_counts_as_dropped_while_the_wider_selector_is_stored() {
        let peers = |labels: Value| {
            let peers = labels.as_array().unwrap().iter().map(|it| json!({"podSelector": {"matchLabels": it}}));
            json!({"from": peers.collect::<Value>()})
        };
        let cases = [
            (json!([{"team": null}]), json!([{}]), true),
            (json!([{"a": "b", "team": null}]), json!([{"a": "b"}]), true),
            (json!([{"team": null}]), json!([{"team": "x"}, {}]), false),
            (json!([{"a": "b", "team": null}]), json!([{"c": "d"}, {"a": "b"}]), true),
            (json!([{"team": null}, {}]), json!([{"team": null}, {}]), false),
            (json!([{"team": null}]), json!([{"owner": "x"}]), false),
            (json!([{"team": null}]), json!([]), false),
            (json!([{}]), json!([{}]), false),
        ];
        for (applied, stored, expected) in cases {
            let found = dropped(&peers(applied.clone()), &peers(stored.clone()));
            let path = expected.then_some("spec.from[0].podSelector.matchLabels.team");
            assert_eq!(found.as_deref(), path, "{applied} stored as {stored}");
        }
    }

    #[test]
    fn the_sets_own_selector_may_have_labels_that_the_file_lacks() {
        let selecting = |labels| json!({"namespaceSelector": {"matchLabels": labels}});
        let found = dropped(&selecting(json!({"a": "b", "tier": null})), &selecting(json!({"a": "b", "c": "d"})));
        assert_eq!(found.as_deref(), Some("spec.namespaceSelector.matchLabels.tier"));
    }
}
