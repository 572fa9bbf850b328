//! Finds the resource that a user typed.

use outrigger_common::{
    Resource,
    discovery::{Discovery, Served},
    kinds, text,
};

/// Takes `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP`, as kubectl does. Where kubectl would pick one of several custom
/// resources, it asks for the group.
pub fn resolve<'a>(discovery: &'a Discovery, typed: &str) -> Result<&'a Served, String> {
    let lower = typed.to_lowercase();
    let (name, qualifier) = lower.split_once('.').unwrap_or((&lower, ""));
    let matching = discovery.resources.iter().filter(|served| {
        let Resource { group, version, kind, plural, .. } = &served.resource;
        let mut names = [&**plural, kind].into_iter().chain(served.aliases.iter().map(String::as_str));
        names.any(|known| !known.is_empty() && known.eq_ignore_ascii_case(name))
            && ["", group, &format!("{version}.{group}")].contains(&qualifier)
    });
    let mut matching: Vec<_> = matching.collect();
    // One resource's kind may be another's plural.
    if !qualifier.is_empty() && matching.iter().any(|served| served.resource.plural == name) {
        matching.retain(|served| served.resource.plural == name);
    }
    match (matching.iter().find(|served| kinds::is_built_in(&served.resource.group)), matching.as_slice()) {
        (Some(served), _) | (None, [served]) => Ok(served),
        (None, []) => {
            let failure = discovery.failures.first().map(|failure| format!(", but {failure}")).unwrap_or_default();
            Err(format!("the server has no resource type {}{failure}", text::quoted(typed)))
        }
        (None, several) => {
            let names: Vec<_> = several.iter().map(|served| served.resource.to_string()).collect();
            Err(format!("{} is ambiguous; write one of {}", text::quoted(typed), names.join(", ")))
        }
    }
}
