//! Drops the large fields that no rule reads, and a Secret's data.

use serde_json::{Map, Value};

pub(crate) fn drop_from(object: &mut Value) {
    let Value::Object(fields) = object else { return };
    // The items of a typed list can lack their kind. Only a Secret has a `type` beside its `data`.
    let is_secret = fields.get("kind").map_or_else(|| fields.contains_key("type"), |kind| kind == "Secret");
    if is_secret {
        fields.retain(|key, _| !["data", "stringData"].contains(&key.as_str()));
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            // Tools copy the whole manifest into an annotation, as `kubectl apply` does.
            annotations.retain(|_, value| !value.as_str().is_some_and(|text| text.starts_with('{')));
        }
    }
    if object.get("kind").is_some_and(|kind| kind == "CustomResourceDefinition") {
        objects_in(object, "/spec/versions").for_each(|version| drop(version.remove("schema")));
    }
    // The rules ask who set a finalizer or an annotation, and only whether a field manager wrote the rest.
    let sets = objects_in(object, "/metadata/managedFields").filter_map(|it| it.get_mut("fieldsV1")?.as_object_mut());
    sets.flatten().filter(|(key, _)| *key != "f:metadata").for_each(|(_, fields)| *fields = Map::new().into());
}

fn objects_in<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Map<String, Value>> {
    object.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secrets_data_goes_and_a_config_maps_stays() {
        let annotations = json!({"applied": r#"{"data": {"key": "hunter2"}}"#, "meta.helm.sh/release-name": "shop"});
        let cases = [
            (json!({"kind": "Secret", "data": {"key": "hunter2"}, "metadata": {"annotations": annotations}}), false),
            (json!({"kind": "Secret", "stringData": {"key": "hunter2"}, "metadata": {"name": "shop"}}), false),
            (json!({"type": "Opaque", "data": {"key": "hunter2"}, "metadata": {"name": "shop"}}), false),
            (json!({"kind": "ConfigMap", "data": {"key": "hunter2"}, "metadata": {"name": "shop"}}), true),
            (json!({"data": {"key": "hunter2"}, "metadata": {"name": "shop"}}), true),
        ];
        for (mut object, stays) in cases {
            drop_from(&mut object);
            let kept = object.to_string();
            assert_eq!((kept.contains("hunter2"), kept.contains("shop")), (stays, true), "{kept}");
        }
    }
}
