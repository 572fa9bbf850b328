//! What Helm and OLM record about the install that a CRD or a workload came with.

use std::{collections::BTreeMap, rc::Rc};

use outrigger_common::{
    CachedReads, Error, Name, ObjectRef, Resource, Source,
    kinds::{CRDS, is_built_in, or_default},
};
use serde::Deserialize;

const CSVS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions").page_size(50);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub generate_name: String,
    #[serde(deserialize_with = "or_default")]
    pub labels: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    annotations: HelmRelease,
    #[serde(deserialize_with = "or_default")]
    owner_references: Vec<Named>,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
struct HelmRelease {
    #[serde(rename = "meta.helm.sh/release-name")]
    name: Option<String>,
    #[serde(rename = "meta.helm.sh/release-namespace")]
    namespace: Option<String>,
}

#[derive(Default)]
pub struct Install {
    release: HelmRelease,
    /// OLM's `PACKAGE.NAMESPACE`.
    packages: Vec<String>,
    /// Flux, for one, labels each CRD with the component that serves it.
    pub component: Option<String>,
}

impl Metadata {
    pub fn install(&self) -> Install {
        Install {
            release: self.annotations.clone(),
            packages: self
                .labels
                .keys()
                .filter_map(|key| key.strip_prefix("operators.coreos.com/"))
                .map(Into::into)
                .collect(),
            component: self.labels.get("app.kubernetes.io/component").cloned(),
        }
    }

    pub fn owner_group(&self) -> Option<String> {
        Some(self.owner_references.first()?.api_version.split_once('/')?.0.to_owned())
    }
}

impl Install {
    /// Such as `the Helm release keda`, if both came with it.
    pub fn shared_with(&self, other: &Self) -> Option<String> {
        let release = self.release.name.as_ref().filter(|_| self.release == other.release);
        let package = self.packages.iter().find(|package| other.packages.contains(package));
        release.map(|name| format!("the Helm release {name}")).or(package.map(|name| format!("the OLM package {name}")))
    }

    /// Helm proves less, because CRDs often have a release of their own.
    pub fn is_another_package_than(&self, other: &Self) -> bool {
        !self.packages.is_empty() && !other.packages.is_empty() && self.shared_with(other).is_none()
    }

    pub fn package(&self) -> Option<&str> {
        self.packages.first().map(String::as_str)
    }
}

/// A CRD or a CSV.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Part,
}

/// The levels of a CSV's spec share this type, because each type of its own would add a parser to the image.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    customresourcedefinitions: Option<Box<Part>>,
    install: Option<Box<Part>>,
    spec: Option<Box<Part>>,
    #[serde(alias = "owned", alias = "deployments", deserialize_with = "or_default")]
    entries: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Named {
    api_version: String,
    name: String,
}

/// A CRD, or a CSV with the names of the CRDs that it owns and of its Deployments.
pub struct Record {
    pub id: ObjectRef,
    pub install: Install,
    crds: Vec<String>,
    pub deployments: Vec<String>,
}

fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Record> {
    let Wire { metadata, spec } = serde_json::from_str(json)?;
    let names = |part: Option<Box<Part>>| part.into_iter().flat_map(|part| part.entries).map(|it| it.name).collect();
    let (crds, deployments) = (names(spec.customresourcedefinitions), names(spec.install.and_then(|it| it.spec)));
    Ok(Record { id, install: metadata.install(), crds, deployments })
}

/// The resource's CRD, and the CSVs that own it.
pub async fn of_resource(
    reads: &CachedReads,
    resource: &Resource,
    failures: &mut Vec<Error>,
) -> (Option<Rc<Record>>, Vec<Rc<Record>>) {
    if is_built_in(&resource.group) {
        return (None, Vec::new());
    }
    let name = resource.to_string();
    let crd = reads.list(Source::one(CRDS.metadata_only(), Name::cluster(&*name)), parse).await;
    failures.extend(crd.error.clone());
    let crd = crd.objects.first().cloned();
    // The API server checks RBAC first, so listing a kind that is not installed can be forbidden.
    if reads.lacks_group(&CSVS.group).await {
        return (crd, Vec::new());
    }
    let csvs = reads.list(Source::all(CSVS).labelled("!olm.copiedFrom"), parse).await;
    failures.extend(csvs.error.clone());
    (crd, csvs.objects.iter().filter(|csv| csv.crds.contains(&name)).cloned().collect())
}
