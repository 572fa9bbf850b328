//! Finds the resource that a user typed.

use outrigger_common::{
    Resource,
    discovery::{Discovery, Served},
    kinds, text,
};

/// Takes `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP`, in which the start of a group is enough, as kubectl does. Where
/// kubectl would pick one of several custom resources, it asks for the group. Also returns the resource at that version.
pub fn resolve<'a>(discovery: &'a Discovery, typed: &str) -> Result<(&'a Served, Resource), String> {
    let lower = typed.to_lowercase();
    let (name, qualifier) = lower.split_once('.').unwrap_or((&lower, ""));
    let (version, group) = qualifier.split_once('.').unwrap_or((qualifier, ""));
    let named = discovery.resources.iter().filter(|served| {
        let Resource { kind, plural, .. } = &served.resource;
        let mut names = [&**plural, kind].into_iter().chain(served.aliases.iter().map(String::as_str));
        names.any(|known| !known.is_empty() && known.eq_ignore_ascii_case(name))
    });
    let has_version = |served: &Served| served.versions.iter().any(|it| it == version);
    let readings: [&dyn Fn(&Served) -> bool; 4] = [
        &|it| qualifier.is_empty() || it.resource.group == qualifier,
        &|it| has_version(it) && it.resource.group == group,
        &|it| it.resource.group.starts_with(qualifier),
        &|it| has_version(it) && it.resource.group.starts_with(group),
    ];
    let found = readings.iter().map(|fits| named.clone().filter(|it| fits(it)).collect::<Vec<_>>());
    let mut matching = found.into_iter().find(|matching| !matching.is_empty()).unwrap_or_default();
    // One resource's kind may be another's plural.
    if !qualifier.is_empty() && matching.iter().any(|served| served.resource.plural == name) {
        matching.retain(|served| served.resource.plural == name);
    }
    match (matching.iter().find(|served| kinds::is_built_in(&served.resource.group)), matching.as_slice()) {
        (Some(served), _) | (None, [served]) => {
            let version = if has_version(served) { version } else { &served.resource.version };
            Ok((served, served.resource.clone().at_version(version)))
        }
        (None, []) => {
            let failure = discovery.failures.first().map(|failure| format!(", but {failure}")).unwrap_or_default();
            Err(format!("the server has no resource type {}{failure}", text::quoted(typed)))
        }
        (None, several) => {
            let choices: Vec<_> = several.iter().map(|served| served.resource.to_string()).collect();
            Err(format!("{} is ambiguous; write one of {}", text::quoted(typed), choices.join(", ")))
        }
    }
}
