//! What the cluster records about a finalizer's owner, apart from workloads and RBAC.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use outrigger_common::kinds::{CRDS, LEASES};
use outrigger_common::{Error, Name, ObjectRef, Resource, Source, kinds::or_default};
use serde::Deserialize;

use super::workload::Annotated;
use crate::reader::{Object, Reader};

const CSVS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions");

/// Names that many programs have.
const GENERIC: [&str; 8] =
    ["manager", "controller", "controller-manager", "operator", "main", "app", "unknown", "ancient-changes"];
/// Programs that add a finalizer for a user.
const CLIENTS: [&str; 5] = ["kubectl", "oc", "helm", "Go-http-client", "OpenAPI-Generator"];

pub fn is_distinctive(name: &str) -> bool {
    !GENERIC.contains(&name) && !is_client(name)
}

fn is_client(manager: &str) -> bool {
    CLIENTS.contains(&manager) || manager.starts_with("kubectl-")
}

/// What `managedFields` says.
pub struct Managers {
    /// The field manager that added the finalizer.
    pub adder: Option<String>,
    /// The last update since the deletion that changed the status, or that came from the field manager that added the
    /// finalizer.
    pub reaction: Option<(String, Timestamp)>,
}

pub fn managers(object: &Object, finalizer: &str) -> Managers {
    let entries = object.metadata.managed_fields();
    let key = format!("v:{}", serde_json::Value::from(finalizer));
    let adder = entries.iter().find(|entry| {
        let finalizers = entry.fields_v1.as_ref().and_then(|fields| fields.0.pointer("/f:metadata/f:finalizers"));
        finalizers.is_some_and(|finalizers| finalizers.get(&key).is_some())
    });
    let adder = adder.and_then(|entry| entry.manager.clone());
    let reactions = entries.iter().filter_map(|entry| {
        let (manager, time) = (entry.manager.clone()?, entry.time.as_ref()?.0);
        let is_relevant = entry.manager == adder || entry.subresource.as_deref() == Some("status");
        let is_operator =
            !is_client(&manager) && !["kube-controller-manager", "kube-apiserver", "kubelet"].contains(&&*manager);
        (is_relevant && is_operator && Some(time) > object.metadata.deletion_timestamp).then_some((manager, time))
    });
    Managers { reaction: reactions.max_by_key(|(_, time)| *time), adder }
}

#[derive(Deserialize)]
pub struct Lease {
    #[serde(default)]
    pub spec: LeaseSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseSpec {
    holder_identity: Option<String>,
    lease_duration_seconds: Option<i64>,
    pub renew_time: Option<Timestamp>,
}

impl Lease {
    /// controller-runtime writes `HOSTNAME_UUID`, and a pod's hostname is its name.
    pub fn holder(&self) -> &str {
        self.spec.holder_identity.as_deref().and_then(|identity| identity.split('_').next()).unwrap_or_default()
    }

    pub fn is_held(&self, now: Timestamp) -> bool {
        let lasts = SignedDuration::from_secs(self.spec.lease_duration_seconds.unwrap_or(15));
        !self.holder().is_empty() && self.spec.renew_time.is_some_and(|time| now.duration_since(time) <= lasts)
    }
}

/// Leaves out the heartbeats of nodes.
pub async fn leases(reader: &Reader, failures: &mut Vec<Error>) -> Vec<Rc<Object<Lease>>> {
    let listing = reader.list::<Lease>(Source::all(LEASES)).await;
    failures.extend(listing.error.clone());
    listing.objects.iter().filter(|lease| lease.id.namespace() != Some("kube-node-lease")).cloned().collect()
}

#[derive(Deserialize)]
pub struct Definition {
    pub metadata: Annotated,
}

/// `None` for a resource that has no CRD.
pub async fn definition(
    reader: &Reader,
    resource: &Resource,
    failures: &mut Vec<Error>,
) -> Option<Rc<Object<Definition>>> {
    let crd = reader.get(&CRDS, Name::cluster(resource.to_string())).await;
    crd.map_err(|error| failures.push(error)).ok().flatten()
}

#[derive(Deserialize)]
struct Csv {
    #[serde(default)]
    spec: CsvSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CsvSpec {
    customresourcedefinitions: Owned,
    install: Install,
}

#[derive(Default, Deserialize)]
struct Owned {
    #[serde(default, deserialize_with = "or_default")]
    owned: Vec<Named>,
}

#[derive(Default, Deserialize)]
struct Install {
    #[serde(default, deserialize_with = "or_default")]
    spec: Strategy,
}

#[derive(Default, Deserialize)]
struct Strategy {
    #[serde(default, deserialize_with = "or_default")]
    deployments: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// The CSVs that own `resource`, each with the names of its Deployments.
pub async fn csvs(reader: &Reader, resource: &Resource, failures: &mut Vec<Error>) -> Vec<(ObjectRef, Vec<String>)> {
    // The API server checks RBAC first, so listing a kind that is not installed can be forbidden.
    if reader.discovery.lacks(&CSVS) {
        return Vec::new();
    }
    let listing = reader.list::<Csv>(Source::all(CSVS).labelled("!olm.copiedFrom")).await;
    failures.extend(listing.error.clone());
    let name = resource.to_string();
    let owners = listing
        .objects
        .iter()
        .filter(|csv| csv.fields.spec.customresourcedefinitions.owned.iter().any(|crd| crd.name == name));
    let deployments =
        |csv: &Csv| csv.spec.install.spec.deployments.iter().map(|deployment| deployment.name.clone()).collect();
    owners.map(|csv| (csv.id.clone(), deployments(&csv.fields))).collect()
}
