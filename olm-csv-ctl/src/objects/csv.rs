//! The little that we keep of a ClusterServiceVersion.

use jiff::Timestamp;
use outrigger_common::Resource;
use serde::Deserialize;
use serde_json::value::RawValue;

pub const CSVS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions").page_size(5);
/// OLM copies a CSV into every namespace that its operator serves.
pub const NOT_A_COPY: &str = "!olm.copiedFrom";

#[derive(Debug, Deserialize)]
#[serde(try_from = "Wire")]
pub struct Csv {
    /// From its properties. A CSV's name and labels are no guide to its package.
    pub package: Option<Box<str>>,
    pub replaces: Option<Box<str>>,
    pub phase: Phase,
    pub created: Timestamp,
    pub generation: i64,
    pub is_copy: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Phase {
    Pending,
    InstallReady,
    Installing,
    Succeeded,
    Failed,
    Replacing,
    Deleting,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Phase {
    pub fn is_broken(self) -> bool {
        matches!(self, Self::Failed | Self::Pending)
    }

    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::Replacing | Self::Deleting)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    annotations: Annotations,
    creation_timestamp: Timestamp,
    generation: i64,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "operatorframework.io/properties")]
    properties: Option<String>,
}

#[derive(Default, Deserialize)]
struct Spec {
    replaces: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: Phase,
    reason: String,
}

impl TryFrom<Wire> for Csv {
    type Error = String;

    fn try_from(Wire { metadata, spec, status }: Wire) -> Result<Self, String> {
        let package = metadata.annotations.properties.as_deref().map(package_in).transpose();
        Ok(Self {
            package: package.map_err(|why| format!("annotation operatorframework.io/properties: {why}"))?.flatten(),
            replaces: spec.replaces.filter(|name| !name.is_empty()),
            phase: status.phase,
            created: metadata.creation_timestamp,
            generation: metadata.generation,
            is_copy: status.reason == "Copied",
        })
    }
}

fn package_in(properties: &str) -> serde_json::Result<Option<Box<str>>> {
    #[derive(Deserialize)]
    struct Properties<'a> {
        #[serde(borrow)]
        properties: Option<Vec<Property<'a>>>,
    }

    #[derive(Deserialize)]
    struct Property<'a> {
        #[serde(rename = "type")]
        type_: String,
        #[serde(borrow)]
        value: &'a RawValue,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Package {
        package_name: Box<str>,
    }

    let Properties { properties } = serde_json::from_str(properties)?;
    let package = properties.into_iter().flatten().find(|property| property.type_ == "olm.package");
    package.map(|property| Ok(serde_json::from_str::<Package>(property.value.get())?.package_name)).transpose()
}
