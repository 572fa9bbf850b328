//! Sets and policies from files. What would not reach the cluster as it reads is refused.

use std::{path::PathBuf, rc::Rc};

use outrigger_common::{
    Fatal, ObjectRef,
    manifest::{self, Manifest},
    text::quoted,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    api::{PolicySpec, References, SETS},
    objects::set::{self, Rules, SWITCHES, Set, Switch},
};

/// The API server drops any other key of `metadata`, so only a preview can report one.
const METADATA: &str = "name generateName namespace selfLink uid resourceVersion generation creationTimestamp \
    deletionTimestamp deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields";

/// A manifest that is yet to be checked.
pub type Document = Manifest<Map<String, Value>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NetworkPolicy {
    #[serde(default)]
    spec: PolicySpec,
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<(ObjectRef, Set)>, Fatal> {
    manifest::read(paths, &SETS)?.into_iter().map(set).collect()
}

pub fn set(Manifest { origin, object, value }: Document) -> Result<(ObjectRef, Set), Fatal> {
    let is_omitted = |switch: &Switch| value.get("spec").and_then(|spec| spec.get(switch.field)).is_none();
    let omitted = SWITCHES.into_iter().filter(is_omitted).collect();
    let rules = strictly(value).and_then(|set| Ok(Rules::new(object.name(), set)?));
    let rules = Ok(Rc::new(rules.map_err(|error| format!("{origin}: {error}"))?));
    Ok((object, Set { generation: 0, created: None, rules, status: None, omitted }))
}

/// The spec of a NetworkPolicy in a file, as the API server would store it.
pub fn plain_policy(Manifest { origin, value, .. }: Document) -> Result<PolicySpec, Fatal> {
    let NetworkPolicy { spec } = strictly(value).map_err(|error| format!("{origin}: {error}"))?;
    spec.check(References::Refused).map_err(|error| format!("{origin}: spec.{error}"))?;
    Ok(spec.normalised())
}

fn strictly<T: Serialize + DeserializeOwned>(mut document: Map<String, Value>) -> Result<T, Fatal> {
    let [metadata, _] = set::take_envelope(&mut document);
    let mut keys = metadata.as_object().into_iter().flat_map(Map::keys);
    if let Some(stray) = keys.find(|key| METADATA.split(' ').all(|known| known != *key)) {
        return Err(format!("metadata: unknown field {}", quoted(stray)).into());
    }
    let written = document.into();
    let parsed: T = set::parse(&written)?;
    match pitfall(&written, &serde_json::to_value(&parsed)?) {
        Some(pitfall) => Err(pitfall.trim_start_matches('.').into()),
        None => Ok(parsed),
    }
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
