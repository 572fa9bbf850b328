//! Finds the typos that would widen a guard: an unknown field, or `namespaces` with no value.
//!
//! The CRD keeps unknown fields, which the API server would otherwise drop. The types ignore them,
//! so that a guard with a typo still has a status and still protects its objects.

use outrigger_common::text;
use serde_json::Value;

use super::validate::FieldError;

const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";
const NO_VALUE: &str = "has no value; list the namespaces, or leave the field out to mean every namespace";

/// The fields at each path.
const FIELDS: [(&str, &[&str]); 4] = [
    ("", &["apiVersion", "kind", "metadata", "spec", "status"]),
    ("spec.", &["assumeInstalled", "gracePeriod", "hold", "operators", "release", "releaseOnCrdDeletion", "resources"]),
    ("spec.operators[].", &["kind", "name", "namespace"]),
    ("spec.resources[].", &["finalizers", "group", "namespaces", "resource"]),
];

pub fn check(guard: &Value) -> Result<(), FieldError> {
    check_keys(guard, "", "")?;
    check_keys(guard.get("spec").unwrap_or(&Value::Null), "spec.", "spec.")?;
    for list in ["operators", "resources"] {
        for (index, entry) in entries(guard, list).enumerate() {
            check_keys(entry, &format!("spec.{list}[]."), &format!("spec.{list}[{index}]."))?;
        }
    }
    // A client-side `kubectl apply` drops a null, which is then only in its annotation.
    let applied = guard.pointer(LAST_APPLIED).and_then(Value::as_str).and_then(|json| serde_json::from_str(json).ok());
    let applied = applied.unwrap_or(Value::Null);
    for (index, entry) in entries(guard, "resources").enumerate() {
        let as_applied =
            entries(&applied, "resources").nth(index).filter(|it| it.get("resource") == entry.get("resource"));
        if entry.get("namespaces").or_else(|| as_applied?.get("namespaces")).is_some_and(Value::is_null) {
            return Err(FieldError::new(format!("spec.resources[{index}].namespaces"), NO_VALUE));
        }
    }
    Ok(())
}

fn entries<'a>(guard: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    guard.pointer(&format!("/spec/{list}")).and_then(Value::as_array).into_iter().flatten()
}

fn check_keys(object: &Value, level: &str, path: &str) -> Result<(), FieldError> {
    let fields = || FIELDS.iter().flat_map(|(level, names)| names.iter().map(move |name| (*level, *name)));
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    let Some(key) = keys.find(|key| fields().all(|field| field != (level, key))) else { return Ok(()) };
    let typos = |name: &str| text::typos_between(&key.to_lowercase(), &name.to_lowercase());
    let similar = fields().filter(|(_, name)| typos(name).is_some());
    // On a tie the last wins: outside an operator, `namespace` is most likely meant to limit the resources.
    let meant = similar.max_by_key(|(other, name)| (*other == level, matches!(typos(name), Some(0 | 1))));
    let advice = meant.map(|(level, name)| format!("; did you mean {level}{name}?")).unwrap_or_default();
    let field = path.trim_end_matches('.');
    let field = if field.is_empty() { "the top level" } else { field };
    let key = text::quoted(key);
    Err(FieldError::new(field.to_owned(), &format!("unknown field `{}`{advice}", key.trim_matches('"'))))
}

#[cfg(test)]
mod tests {
    use kube::CustomResourceExt;
    use serde_json::json;

    use super::*;
    use crate::api::spec::FinalizerGuard;

    #[test]
    fn the_known_fields_are_those_of_the_schema() {
        let crd = serde_json::to_value(FinalizerGuard::crd()).unwrap();
        for (path, names) in &FIELDS[1..] {
            let path = path.replace("[]", "/items").replace('.', "/properties/");
            let pointer = format!("/spec/versions/0/schema/openAPIV3Schema/properties/{}", path.trim_end_matches('/'));
            let mut keys: Vec<_> = crd.pointer(&pointer).unwrap().as_object().unwrap().keys().collect();
            keys.sort();
            assert_eq!(keys, *names);
        }
    }

    #[test]
    fn a_typo_is_named_with_the_field_that_was_probably_meant() {
        let cases = [
            (
                "/spec/resources/0",
                "namespace",
                "spec.resources[0]: unknown field `namespace`; did you mean spec.resources[].namespaces?",
            ),
            ("/spec/resources/0", "namespaces", "spec.resources[0].namespaces: has no value;"),
            ("/spec/operators/0", "namespaces", "did you mean spec.operators[].namespace?"),
            ("/spec", "namespace", "spec: unknown field `namespace`; did you mean spec.resources[].namespaces?"),
            ("/spec", "graceperiod", "did you mean spec.gracePeriod?"),
            ("", "gracePeriod", "the top level: unknown field `gracePeriod`; did you mean spec.gracePeriod?"),
            ("", "\u{1b}[2J", r"unknown field `\u{1b}[2J`"),
        ];
        for (parent, key, expected) in cases {
            let mut guard = json!({"spec": {"operators": [{}], "resources": [{}]}});
            assert_eq!(check(&guard), Ok(()));
            guard.pointer_mut(parent).unwrap()[key] = Value::Null;
            let error = check(&guard).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_null_that_kubectl_dropped_counts_until_the_entry_has_namespaces() {
        let applied = json!({"spec": {"resources": [{"resource": "a", "namespaces": null}]}}).to_string();
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": applied});
        for (entry, valid) in [
            (json!({"resource": "a"}), false),
            (json!({"resource": "a", "namespaces": ["shop"]}), true),
            (json!({"resource": "b"}), true),
        ] {
            let guard = json!({"metadata": {"annotations": annotations}, "spec": {"resources": [entry]}});
            assert_eq!(check(&guard).is_ok(), valid, "{entry}");
        }
    }
}
