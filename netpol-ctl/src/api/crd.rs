//! The CustomResourceDefinition, generated from the types.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::{
    set::{NO_EMPTY_SELECTOR, NetworkPolicySet, ONE_SCOPE, SETS},
    status::Status,
    syntax::LONGEST_SET_NAME,
};

pub fn crd() -> Value {
    let ready = |field| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": SETS.to_string()},
        "spec": {
            "group": SETS.group,
            "scope": "Cluster",
            "names": {
                "kind": SETS.kind, "plural": SETS.plural, "singular": SETS.kind.to_lowercase(),
                "shortNames": ["netpolset"], "categories": ["outrigger"],
            },
            "versions": [{
                "name": SETS.version, "served": true, "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": root_schema()},
                "additionalPrinterColumns": [
                    {"name": "Ready", "type": "string", "jsonPath": ready("status")},
                    {"name": "Reason", "type": "string", "jsonPath": ready("reason")},
                    {"name": "Namespaces", "type": "integer", "jsonPath": ".status.selectedNamespaces"},
                    {"name": "Policies", "type": "integer", "jsonPath": ".status.readyPolicies"},
                    {"name": "Failed", "type": "integer", "jsonPath": ".status.failedPolicies"},
                    {"name": "Leftover", "type": "integer", "jsonPath": ".status.leftoverPolicies"},
                    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
                    {"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1},
                ],
            }],
        },
    })
}

fn root_schema() -> Value {
    let mut status = schema::<Status>();
    status.remove("required");
    // Without a generation to compare, Flux treats a set that has not been reconciled yet as healthy.
    status.insert("default".to_owned(), json!({"observedGeneration": -1}));
    let name = json!({"type": "string", "maxLength": LONGEST_SET_NAME});
    let one_scope = "has(self.namespaceSelector) != (has(self.allNamespaces) && self.allNamespaces)";
    let not_empty = "has(self.matchLabels) && size(self.matchLabels) > 0 \
        || has(self.matchExpressions) && size(self.matchExpressions) > 0";
    let rule = |rule, message| json!([{"rule": rule, "message": message}]);
    let additions = [
        ("/properties", "metadata", json!({"type": "object", "properties": {"name": name}})),
        ("/properties", "status", status.to_value()),
        // So that the controller can tell a status that lacks the field from a CRD that drops it.
        ("/properties/status/properties/leftoverPolicies", "default", 0.into()),
        ("/properties/spec", "x-kubernetes-validations", rule(one_scope, ONE_SCOPE)),
        (
            "/properties/spec/properties/namespaceSelector",
            "x-kubernetes-validations",
            rule(not_empty, NO_EMPTY_SELECTOR),
        ),
    ];
    // A merge patch, as from Helm, drops a label without a value and leaves an empty map, which would allow every peer.
    let peers = ["ingress/items/properties/from", "egress/items/properties/to"].into_iter().flat_map(|peers| {
        ["namespaceSelector", "podSelector"].map(|selector| {
            let policy = "/properties/spec/properties/policies/items/properties/spec/properties";
            (format!("{policy}/{peers}/items/properties/{selector}/properties/matchLabels"), "minProperties", 1.into())
        })
    });
    let mut root = schema::<NetworkPolicySet>().to_value();
    for (place, key, value) in
        additions.into_iter().map(|(place, key, value)| (place.to_owned(), key, value)).chain(peers)
    {
        if let Some(Value::Object(parent)) = root.pointer_mut(&place) {
            parent.insert(key.to_owned(), value);
        }
    }
    root
}

fn schema<T: JsonSchema>() -> Schema {
    let mut settings = SchemaSettings::openapi3().with_transform(RecursiveTransform(for_kubernetes));
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    settings.into_generator().into_root_schema_for::<T>()
}

fn for_kubernetes(schema: &mut Schema) {
    // A CRD can't refuse an unknown key. It can drop it, or keep it for us to refuse.
    if schema.get("additionalProperties") == Some(&Value::Bool(false)) {
        schema.remove("additionalProperties");
        schema.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
    }
    // Templates leave nulls behind, which a server-side apply would otherwise refuse. No enum admits one.
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        if let Value::Object(property) = property
            && !property.contains_key("enum")
            && required.iter().all(|required| required != name)
        {
            property.insert("nullable".to_owned(), true.into());
        }
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // Kubernetes has no format for unsigned integers.
    if schema.get("format").is_some_and(|format| format == "uint32") {
        schema.remove("format");
    }
    // A stored set stays as it was written.
    schema.remove("default");
    schema.remove("title");
}
