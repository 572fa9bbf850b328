//! The FinalizerGuard that removes a finalizer once its operator has gone.

use finalizer_guard::{GUARDS, Pattern};
use outrigger_common::{ObjectRef, Source};
use serde::Deserialize;

use crate::{label::label, reader::Reader};

#[derive(Deserialize)]
struct Guard {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    resources: Vec<Guarded>,
}

#[derive(Deserialize)]
struct Guarded {
    #[serde(default)]
    group: String,
    resource: String,
    finalizers: Vec<Pattern>,
}

/// A sentence about the guard that lists this finalizer, if one is known.
pub async fn covering(reader: &Reader, object: &ObjectRef, finalizer: &str) -> Option<String> {
    reader.discovery.find(&GUARDS.group, &GUARDS.plural)?;
    let lists_it = |Guarded { group, resource, finalizers }: &Guarded| {
        (&**group, &**resource) == (&object.resource().group, &object.resource().plural)
            && finalizers.iter().any(|pattern| pattern.matches(finalizer))
    };
    let guards = reader.list::<Guard>(Source::all(GUARDS)).await;
    let guard = guards.objects.iter().find(|guard| guard.fields.spec.resources.iter().any(lists_it))?;
    Some(format!("{} lists this finalizer, so finalizer-guard may remove it without its cleanup.", label(&guard.id)))
}
