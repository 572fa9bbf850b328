//! Finds the objects that a command line or a manifest names.

use std::{collections::BTreeSet, rc::Rc};

use outrigger_common::{
    Fatal, Name, ObjectRef, Source,
    discovery::Served,
    manifest::Reference,
    text::{enumerated, printable, quoted},
};

use crate::{
    label::full_label,
    lookup::Lookup,
    missing,
    reader::{Listing, Object},
    tally,
};

/// Only the metadata is read, because the object may be a Secret.
pub async fn named(lookup: &Lookup<'_>, wanted: &ObjectRef) -> Result<Rc<Object>, Fatal> {
    let listing: Rc<Listing> =
        lookup.reader.list(Source::one(wanted.resource().clone().metadata_only(), wanted.key().clone())).await;
    let Some(found) = listing.objects.first() else {
        listing.error.clone().map_or(Ok(()), Err)?;
        return Err(format!("there is no {}{}", full_label(wanted), missing::suggestion(lookup, wanted).await).into());
    };
    // OpenShift serves a Namespace as a Project too.
    let inventory = lookup.reader.inventory(None).await;
    let is_same = |other: &&Rc<Object>| !found.id.uid().is_empty() && other.id.uid() == found.id.uid();
    Ok(inventory.objects.iter().find(is_same).unwrap_or(found).clone())
}

#[derive(Default)]
pub struct Found {
    pub objects: Vec<Rc<Object>>,
    pub notes: Vec<String>,
}

/// `namespace` is the one in `-n`. Without it, the objects that name none are in their Helm release's or in `default`.
pub async fn in_manifest(
    lookup: &Lookup<'_>,
    references: &[Reference],
    namespace: Option<&str>,
    default: &str,
) -> Found {
    let mut found = Found::default();
    let served: Vec<_> = references.iter().map(|reference| (reference, resource_of(lookup, reference))).collect();
    let mut releases = BTreeSet::new();
    for (reference, served) in served.iter().filter(|_| namespace.is_none()) {
        let Some(served) = served.filter(|it| !it.namespaced || reference.namespace.is_some()) else { continue };
        releases.extend(live(lookup, reference, served, default).await.and_then(|object| object.metadata.release()));
    }
    let of_release = releases.first().filter(|_| releases.len() == 1).and_then(|it| it.namespace.as_deref());
    let home = namespace.or(of_release).unwrap_or(default);
    let (mut kept, mut absent, mut misplaced) = (Vec::new(), Vec::new(), false);
    for (reference, served) in served {
        let object = match served {
            Some(served) => live(lookup, reference, served, home).await,
            None => None,
        };
        match object {
            Some(object) if reference.is_kept_by_helm && object.metadata.release().is_some() => {
                kept.push(object.id.clone());
            }
            Some(object) => found.objects.push(object),
            None => {
                misplaced |=
                    namespace.is_none() && reference.namespace.is_none() && served.is_some_and(|it| it.namespaced);
                absent.push(printable(&format!("{}/{}", reference.kind.to_lowercase(), reference.name)));
            }
        }
    }
    if misplaced {
        lookup.note(&format!("some objects in the files name no namespace, and are not in {}; pass -n", quoted(home)));
    }
    if !absent.is_empty() {
        found.notes.push(format!("These objects in the files were not found: {}.", enumerated(absent, 5)));
    }
    if !kept.is_empty() {
        let kept = tally::kinds(&kept);
        found
            .notes
            .push(format!("`helm uninstall` keeps {kept}, so this preview does too. `kubectl delete` would not."));
    }
    found
}

fn resource_of<'a>(lookup: &'a Lookup, Reference { group, kind, .. }: &Reference) -> Option<&'a Served> {
    lookup.reader.discovery.resources.iter().find(|it| it.resource.group == *group && it.resource.kind == *kind)
}

/// From the list of its resource, which the preview needs anyway.
async fn live(lookup: &Lookup<'_>, reference: &Reference, served: &Served, home: &str) -> Option<Rc<Object>> {
    let namespace = served.namespaced.then(|| reference.namespace.as_deref().unwrap_or(home));
    let id = ObjectRef::named(
        served.resource.clone(),
        Name { namespace: namespace.map(Into::into), name: reference.name.as_str().into() },
    );
    let inventory = lookup.reader.inventory(None).await;
    if let Some(found) = inventory.find(&id) {
        return Some(found.clone());
    }
    if inventory.has_all(&served.resource) {
        return None;
    }
    let in_namespace = lookup.list(Source::within(served.resource.clone().metadata_only(), namespace)).await;
    in_namespace.into_iter().find(|object| object.id.key() == id.key())
}
