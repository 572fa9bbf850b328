//! Which resources the cluster of a snapshot served.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Snapshot,
    kinds::{self, GroupResource, Served},
    packed::Unpacker,
    parallel,
};

#[derive(Deserialize)]
struct Definition {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    scope: String,
    names: Names,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    kind: String,
    #[serde(default)]
    short_names: Vec<String>,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    served: Option<bool>,
}

impl Snapshot {
    /// The resources that the snapshot's CRDs define.
    pub(crate) fn definitions(&self) -> &BTreeMap<GroupResource, Served> {
        self.definitions.get_or_init(|| {
            let parts: Vec<_> = self.parts_of(&GroupResource::crds(), None).collect();
            let parts = parallel::map(&parts, |part| part.read().ok()).into_iter().flatten();
            let mut unpacker = Unpacker::default();
            let definitions = parts.flat_map(|parsed| &parsed.objects).filter_map(|crd| {
                let Definition { spec } = serde_json::from_slice(crd.json(&mut unpacker).ok()?).ok()?;
                let versions = spec.versions.into_iter().filter(|it| it.served != Some(false)).map(|it| it.name);
                let (versions, namespaced) = (versions.collect(), spec.scope == "Namespaced");
                Some((
                    GroupResource::parse(&crd.name),
                    Served { versions, kind: spec.names.kind, namespaced, short_names: spec.names.short_names },
                ))
            });
            definitions.collect()
        })
    }

    pub fn has_every_definition(&self) -> bool {
        self.covers(&GroupResource::crds(), None).is_ok()
    }

    /// The resources of `group` that are built in, are defined or have objects.
    pub(crate) fn served_in(&self, group: &str) -> BTreeMap<GroupResource, Served> {
        let known = self.definitions().iter().chain(kinds::built_in().map(|(resource, served)| (resource, served)));
        let known = known.filter(|(of, _)| of.group == group);
        let mut served: BTreeMap<_, _> = known.map(|(resource, served)| (resource.clone(), served.clone())).collect();
        let undefined = self.parts.keys().filter(|resource| resource.group == group && !served.contains_key(resource));
        let with_objects = undefined.filter_map(|resource| {
            let mut objects = self.parts_of(resource, None).filter_map(|part| part.read().ok()?.objects.first());
            let (of, object) = objects.find_map(|object| Some((object.type_meta.clone()?, object)))?;
            Some((
                resource.clone(),
                Served {
                    versions: vec![of.version],
                    kind: of.kind,
                    namespaced: object.namespace.is_some(),
                    short_names: Vec::new(),
                },
            ))
        });
        served.extend(with_objects.collect::<Vec<_>>());
        served
    }

    pub(crate) fn groups(&self) -> Vec<String> {
        let known = self.parts.keys().chain(self.definitions().keys());
        let mut groups: Vec<_> =
            known.chain(kinds::built_in().map(|(resource, _)| resource)).map(|of| of.group.clone()).collect();
        groups.sort();
        groups.dedup();
        groups.retain(|group| !group.is_empty());
        groups
    }
}
