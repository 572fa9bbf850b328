//! A cluster's namespaces, policies and workloads, and what the files make of its namespaces and workloads.

use std::{collections::BTreeMap, sync::Arc};

use netpol_ctl::{Labels, NAME_LABEL, POLICIES, SET_LABEL, spec::PolicySpec};
use outrigger_common::{Connection, Fatal, Name, kinds, kinds::or_default, text};
use serde::Deserialize;

use super::{
    applied::Applied,
    objects::{CONTROLLERS, Controller, Metadata, PODS, Pod},
    reader,
    workloads::Workloads,
};

#[derive(Default)]
pub struct Cluster {
    pub namespaces: BTreeMap<Arc<str>, Labels>,
    /// The labels of the namespaces that the files create or relabel.
    pub relabelled: BTreeMap<Arc<str>, Labels>,
    /// The namespaces that a snapshot has workloads of, and no object for.
    pub unseen_namespaces: Vec<Arc<str>>,
    pub notes: Vec<String>,
    pub policies: BTreeMap<Name, PolicySpec>,
    /// The set that each policy's label names.
    pub sets: BTreeMap<Name, String>,
    pub workloads: Workloads,
    /// Why there may be workloads that we don't know of.
    pub gaps: Vec<String>,
}

#[derive(Deserialize)]
struct Namespace {
    metadata: NamespaceMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NamespaceMetadata {
    #[serde(deserialize_with = "or_default")]
    labels: Labels,
    #[serde(deserialize_with = "or_default")]
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "kubectl.kubernetes.io/last-applied-configuration")]
    last_applied: Option<String>,
}

#[derive(Deserialize)]
struct Policy {
    metadata: Metadata,
    #[serde(default, deserialize_with = "or_default")]
    spec: PolicySpec,
}

impl Cluster {
    /// Fails unless every namespace and policy can be read, because any row could then be wrong. A missing workload
    /// only means missing rows.
    pub async fn read(connection: &Connection, applied: &Applied) -> Result<Self, Fatal> {
        let (mut cluster, mut last_applied) = (Self::default(), BTreeMap::new());
        reader::all(connection, kinds::NAMESPACES.metadata_only(), |object, Namespace { metadata }| {
            let name = &object.key().name;
            let last = metadata.annotations.last_applied.and_then(|json| serde_json::from_str(&json).ok());
            last_applied.extend(last.map(|Namespace { metadata }| (name.clone(), metadata.labels)));
            cluster.namespaces.insert(name.clone(), metadata.labels);
        })
        .await?;
        reader::all(connection, POLICIES, |object, Policy { mut metadata, spec }| {
            let name = Name::namespaced(object.namespace().unwrap_or("default"), object.name());
            cluster.sets.extend(metadata.labels.remove(SET_LABEL).map(|set| (name.clone(), set)));
            cluster.policies.insert(name, spec.normalised());
        })
        .await?;
        let workloads = &mut cluster.workloads;
        for kind in CONTROLLERS {
            let listed = reader::all(connection, kind, |object, it| workloads.add_controller(&object, it)).await;
            cluster.gaps.extend(listed.err());
        }
        cluster.gaps.extend(reader::all(connection, PODS, |object, pod| workloads.add_pod(&object, pod)).await.err());
        cluster.unseen_namespaces = cluster.add_namespaces_of_workloads();
        for (object, Namespace { metadata }) in applied.of(&kinds::NAMESPACES)? {
            cluster.relabel(&object.key().name, metadata.labels, last_applied.get(object.name()));
        }
        cluster.apply_workloads(applied)?;
        if cluster.workloads.by_name.is_empty() {
            let why = cluster.gaps.pop().unwrap_or_else(|| "found no pods and no workloads".to_owned());
            return Err(format!("there is nothing to compare: {why}").into());
        }
        // A snapshot or a file may lack the label that the API server gives each namespace.
        for (name, labels) in cluster.namespaces.iter_mut().chain(&mut cluster.relabelled) {
            labels.insert(NAME_LABEL.to_owned(), name.to_string());
        }
        Ok(cluster)
    }

    /// As with `kubectl apply`, a label that was not in the last manifest stays. If that manifest is unknown, a label that
    /// the file leaves out may be one that it is meant to remove.
    fn relabel(&mut self, name: &Arc<str>, mut labels: Labels, last_applied: Option<&Labels>) {
        let Some(old) = self.namespaces.get(name) else {
            self.namespaces.insert(name.clone(), labels.clone());
            self.relabelled.insert(name.clone(), labels);
            return;
        };
        let stays = |key: &str| key == NAME_LABEL || last_applied.is_some_and(|last| !last.contains_key(key));
        let (kept, removed): (Labels, Labels) =
            old.clone().into_iter().filter(|(key, _)| !labels.contains_key(key)).partition(|(key, _)| stays(key));
        labels.extend(kept);
        if !removed.is_empty() {
            let keys = text::enumerated(removed.keys().map(|key| text::quoted(key)), 3);
            self.notes.push(format!(
                "The files leave these labels out of Namespace {name}, so they count as removed: {keys}."
            ));
        }
        if labels != *old {
            self.relabelled.insert(name.clone(), labels);
        }
    }

    fn apply_workloads(&mut self, applied: &Applied) -> Result<(), Fatal> {
        for kind in CONTROLLERS {
            for (object, controller) in applied.of::<Controller>(&kind)? {
                match controller.into_template() {
                    // The API server would refuse it, so it is a patch.
                    Some(template) if template.shape.labels.is_empty() && kind.group == "apps" => {
                        self.gaps.push(format!("{object}, whose template in the files has no labels"));
                    }
                    Some(template) => self.workloads.apply(&object, template),
                    None => {}
                }
            }
        }
        for (object, pod) in applied.of::<Pod>(&PODS)? {
            self.workloads.apply(&object, pod.into_template());
        }
        // `helm install --create-namespace` creates a namespace that is not in the files.
        let created = self.add_namespaces_of_workloads();
        self.relabelled.extend(created.into_iter().map(|name| (name, Labels::new())));
        Ok(())
    }

    /// Returns those that were missing.
    fn add_namespaces_of_workloads(&mut self) -> Vec<Arc<str>> {
        let mut missing = Vec::new();
        for name in self.workloads.by_name.keys() {
            self.namespaces.entry(name.namespace.clone()).or_insert_with(|| {
                missing.push(name.namespace.clone());
                Labels::new()
            });
        }
        missing
    }
}
