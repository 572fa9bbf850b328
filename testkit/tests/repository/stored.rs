//! What users stored with an earlier release can still be read. `stored.yaml` records it.

use std::collections::BTreeMap;

use serde::Deserialize;
use testkit::{Value, tools};

use crate::source::Source;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    keys: Vec<String>,
    /// The path and the type of each field of the CRD.
    #[serde(default)]
    fields: BTreeMap<String, String>,
}

fn stored() -> BTreeMap<String, Stored> {
    serde_saphyr::from_str(include_str!("stored.yaml")).unwrap()
}

#[test]
fn every_released_key_is_in_the_code() {
    for (name, controller) in stored() {
        let tokens: Vec<_> = Source::of(&name).tokens().iter().map(ToString::to_string).collect();
        assert_eq!(controller.keys.iter().find(|key| !tokens.contains(&format!("{key:?}"))), None, "{name}");
    }
}

#[test]
fn every_released_field_of_a_crd_has_its_type() {
    for (name, controller) in stored().into_iter().filter(|(_, controller)| !controller.fields.is_empty()) {
        let base = tools::render(&tools::repo(&format!("kustomize/base/{name}")));
        let crd = tools::of_kind(&base, "CustomResourceDefinition").next().unwrap();
        for (path, kind) in &controller.fields {
            let (version, field) = path.split_once('.').unwrap();
            let versions = crd["spec"]["versions"].as_array().unwrap();
            let served = versions.iter().find(|served| served["name"] == version && served["served"] == true).unwrap();
            let schema =
                field.split('.').fold(&served["schema"]["openAPIV3Schema"], |schema: &Value, step| match step {
                    "[]" => &schema["items"],
                    _ => &schema["properties"][step],
                });
            assert_eq!(schema["type"], kind.as_str(), "{name}: {path}");
        }
    }
}
