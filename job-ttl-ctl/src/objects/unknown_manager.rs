//! Finds a label or annotation that names an owner or a manager, for the tools that no table has.

use super::{
    marker::{Marker, is_key_character},
    metadata::{KeyKind, Metadata},
};

/// What the name of such a key contains, in lowercase and without separators.
const OWNERSHIP: [&str; 8] =
    ["owner", "ownedby", "owning", "managed", "manager", "controlledby", "createdby", "primaryresource"];

/// These count only as the whole name, because every Job has a `controller-uid`.
const WHOLE_NAMES: [&str; 2] = ["controller", "heritage"];

/// These name no manager, and to look through them again for every Job is slow.
const OF_EVERY_JOB: [&str; 4] =
    ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// Values that deny having a manager.
const NOBODY: [&str; 5] = ["", "false", "no", "none", "disabled"];

/// Tools that start a Job, and don't start it again when it is gone.
const LAUNCHERS: [&str; 5] = ["dagster", "kubectl", "kustomize", "spinnaker", "trivy-operator"];

pub fn marker(metadata: &Metadata, selectors: &[String]) -> Option<Marker> {
    let mut keys = metadata.keys().filter(|(_, key)| !OF_EVERY_JOB.contains(&key.as_str()));
    let (kind, key) = keys.find(|(kind, key)| {
        names_an_owner(key)
            && metadata.map(*kind).get(*key).is_some_and(|value| {
                let is_selected = *kind == KeyKind::Label && selectors.iter().any(|it| selects(it, key, value));
                !is_selected && may_run_it_again(&value.to_ascii_lowercase())
            })
    })?;
    Some(Marker::Key(kind, key.clone().into()))
}

/// Most prefixes say nothing, as `cert-manager.io/` shows.
fn names_an_owner(key: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase().replace(['-', '_', '.'], "");
    OWNERSHIP.iter().any(|word| name.contains(word)) || WHOLE_NAMES.contains(&&*name) || key.starts_with("owner.")
}

/// kustomize adds its version, as in `kustomize-v5.4.2`.
fn may_run_it_again(value: &str) -> bool {
    let tool = value.split("-v").next().unwrap_or(value);
    !NOBODY.contains(&value) && !LAUNCHERS.contains(&tool)
}

fn selects(selector: &str, key: &str, value: &str) -> bool {
    let words = || selector.split(|character| !is_key_character(character));
    words().any(|word| word == key) && words().any(|word| word == value)
}
