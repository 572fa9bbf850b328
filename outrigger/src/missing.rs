//! An object that another one names, and that does not exist.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, Source, text::typos_between};
use serde::de::IgnoredAny;

use crate::{label::label, lookup::Lookup, reason::workload as reason};

/// Such as `. Did you mean fast?`, or nothing.
pub async fn suggestion(lookup: &Lookup<'_>, id: &ObjectRef) -> String {
    // The suggestion is only a courtesy, so a list that fails is not reported.
    let source = Source::within(id.resource().clone().metadata_only(), id.namespace());
    let siblings = lookup.reader.list::<IgnoredAny>(source).await;
    let digits = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    // `data-db-1` is no typo for `data-db-0`.
    let others = siblings.objects.iter().map(|it| it.id.name()).filter(|name| digits(name) != digits(id.name()));
    let similar =
        others.filter_map(|name| Some((typos_between(name, id.name()).filter(|typos| typos * 3 < name.len())?, name)));
    similar.min().map(|(_, name)| format!(". Did you mean {name}?")).unwrap_or_default()
}

pub async fn missing(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let suggestion = suggestion(lookup, id).await;
    let advice =
        format!("Create {}, or correct the name in the object that refers to it. To see which exist:", label(id));
    let fix =
        Fix::new(advice).inspect(Command::kubectl(&["get", &id.resource().to_string()]).in_namespace(id.namespace()));
    Diagnosis::new(id, reason::OBJECT_MISSING, format!("does not exist{suggestion}")).fix(fix)
}
