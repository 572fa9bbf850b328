//! The sets that `check -f` reads from files.

use std::{path::PathBuf, rc::Rc};

use outrigger_common::{
    Fatal, ObjectRef,
    manifest::{self, Manifest},
    text::quoted,
};
use serde_json::{Map, Value};

use crate::{
    api::SETS,
    objects::set::{self, Rules, SWITCHES, Set, Switch},
};

/// The API server drops any other key of `metadata`, so only a preview can report one.
const METADATA: &str = "name generateName namespace selfLink uid resourceVersion generation creationTimestamp \
    deletionTimestamp deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields";

pub fn read(paths: &[PathBuf]) -> Result<Vec<(ObjectRef, Set)>, Fatal> {
    let manifests = manifest::read::<Map<String, Value>>(paths, &SETS)?.into_iter();
    manifests
        .map(|Manifest { origin, object, value }| {
            let is_omitted = |switch: &Switch| value.get("spec").and_then(|spec| spec.get(switch.field)).is_none();
            let omitted = SWITCHES.into_iter().filter(is_omitted).collect();
            let rules = Ok(Rc::new(rules(object.name(), value).map_err(|error| format!("{origin}: {error}"))?));
            Ok((object, Set { generation: 0, created: None, rules, status: None, omitted }))
        })
        .collect()
}

fn rules(name: &str, mut document: Map<String, Value>) -> Result<Rules, Fatal> {
    let [metadata, _] = set::take_envelope(&mut document);
    let mut keys = metadata.as_object().into_iter().flat_map(Map::keys);
    if let Some(stray) = keys.find(|key| METADATA.split(' ').all(|known| known != *key)) {
        return Err(format!("metadata: unknown field {}", quoted(stray)).into());
    }
    let written = document.into();
    let set = set::parse(&written)?;
    if let Some(pitfall) = pitfall(&written, &serde_json::to_value(&set)?) {
        return Err(pitfall.trim_start_matches('.').into());
    }
    Ok(Rules::new(name, set)?)
}

/// The first field that parses, but would not reach the cluster as we read it.
fn pitfall(written: &Value, parsed: &Value) -> Option<String> {
    match (written, parsed) {
        // serde reads `podSelector: []` as `{}`, which selects everything. The CRD's schema refuses it.
        (Value::Array(_), Value::Object(_)) => Some(": expected a map, not a list".to_owned()),
        (Value::Null, Value::String(label)) if label.is_empty() => {
            Some(r#": has no value, so kubectl apply would drop the key; write "" if you mean that"#.to_owned())
        }
        (Value::Array(written), Value::Array(parsed)) => (0..)
            .zip(written.iter().zip(parsed))
            .find_map(|(index, (written, parsed))| Some(format!("[{index}]{}", pitfall(written, parsed)?))),
        (Value::Object(written), Value::Object(parsed)) => {
            written.iter().find_map(|(key, written)| Some(format!(".{key}{}", pitfall(written, parsed.get(key)?)?)))
        }
        _ => None,
    }
}
