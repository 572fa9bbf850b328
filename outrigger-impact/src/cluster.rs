//! What a cluster has now: its namespaces, policies and workloads.

use std::{collections::BTreeMap, sync::Arc};

use netpol_ctl::{Labels, NAME_LABEL, POLICIES, SET_LABEL, spec::PolicySpec};
use outrigger_common::{Connection, Fatal, Name, kinds, kinds::or_default};
use serde::Deserialize;

use super::{
    objects::{CONTROLLERS, Metadata, PODS},
    reader,
    workloads::Workloads,
};

#[derive(Default)]
pub struct Cluster {
    pub namespaces: BTreeMap<Arc<str>, Labels>,
    pub policies: BTreeMap<Name, PolicySpec>,
    /// The set that each policy's label names.
    pub sets: BTreeMap<Name, String>,
    pub workloads: Workloads,
    /// Why there may be workloads that we don't know of.
    pub gaps: Vec<String>,
}

#[derive(Deserialize)]
struct Namespace {
    metadata: Metadata,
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
    pub async fn read(connection: &Connection) -> Result<Self, Fatal> {
        let mut cluster = Self::default();
        reader::all(connection, kinds::NAMESPACES.metadata_only(), |object, Namespace { metadata }| {
            cluster.namespaces.insert(object.key().name.clone(), metadata.labels);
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
        if workloads.by_name.is_empty() {
            let why = cluster.gaps.pop().unwrap_or_else(|| "found no pods and no workloads".to_owned());
            return Err(format!("there is nothing to compare: {why}").into());
        }
        cluster.name_namespaces();
        Ok(cluster)
    }

    /// A snapshot may lack a Namespace, or the label that the API server gives each one.
    fn name_namespaces(&mut self) {
        for name in self.workloads.by_name.keys() {
            self.namespaces.entry(name.namespace.clone()).or_default();
        }
        for (name, labels) in &mut self.namespaces {
            labels.insert(NAME_LABEL.to_owned(), name.to_string());
        }
    }
}
