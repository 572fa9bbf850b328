//! API discovery: the proof that a kind is not served, and an object that a controller can watch.

use std::{cmp::Reverse, collections::BTreeMap};

use http::Request;
use kube::core::Version;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::Connection;
use crate::{Cause, Error, Resource, types::hash};

#[derive(Deserialize)]
struct GroupList {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    name: String,
    versions: Vec<GroupVersion>,
}

#[derive(Deserialize)]
struct GroupVersion {
    version: String,
}

#[derive(Deserialize)]
struct ResourceList {
    resources: Vec<Served>,
}

#[derive(Deserialize, Serialize)]
struct Served {
    name: String,
    kind: String,
    #[serde(skip_deserializing)]
    version: String,
    namespaced: bool,
}

impl Connection {
    /// The JSON that [`Source::discovery`](crate::Source::discovery) describes.
    pub(super) async fn discover(&self, group: &str) -> Result<Option<String>, Error> {
        let mut versions = self.versions_of(group).await?;
        if versions.is_empty() {
            return Ok(None);
        }
        versions.sort_by_cached_key(|version| Reverse(Version::parse(version).priority()));
        let mut resources = BTreeMap::new();
        for version in versions {
            for served in self.resources_of(group, &version).await? {
                resources.entry(served.name.clone()).or_insert(Served { version: version.clone(), ..served });
            }
        }
        let resources = serde_json::to_value(resources.into_values().collect::<Vec<_>>())?;
        let metadata = json!({"name": group, "resourceVersion": hash(resources.to_string()).to_string()});
        Ok(Some(json!({"metadata": metadata, "resources": resources}).to_string()))
    }

    /// Returns `not_served` only if discovery agrees with it.
    pub(super) async fn confirm_not_served(&self, resource: &Resource, not_served: Error) -> Error {
        let is_served = async {
            let has_version =
                self.versions_of(&resource.group).await?.iter().any(|version| *version == resource.version);
            let resources =
                if has_version { self.resources_of(&resource.group, &resource.version).await? } else { Vec::new() };
            Ok::<_, Error>(resources.iter().any(|served| served.name == resource.plural))
        };
        match is_served.await {
            Ok(false) => not_served,
            Ok(true) => Error::new(
                Cause::Unavailable,
                format!("{not_served}, but discovery lists {resource}; a proxy may be at fault"),
            ),
            Err(error) => error,
        }
    }

    async fn versions_of(&self, group: &str) -> Result<Vec<String>, Error> {
        if group.is_empty() {
            return Ok(vec!["v1".to_owned()]);
        }
        let GroupList { groups } = self.discovery_document("/apis").await?;
        if groups.is_empty() {
            return Err(Error::unexpected_response("/apis lists no groups"));
        }
        let versions = groups.into_iter().filter(|served| served.name == group).flat_map(|served| served.versions);
        Ok(versions.map(|served| served.version).collect())
    }

    /// Leaves out subresources.
    async fn resources_of(&self, group: &str, version: &str) -> Result<Vec<Served>, Error> {
        let path = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
        let ResourceList { mut resources } = self.discovery_document(&path).await?;
        resources.retain(|served| !served.name.contains('/'));
        Ok(resources)
    }

    /// Reads a document that must exist, such as `/apis`, so a 404 here is never a sign of absence.
    pub async fn discovery_document<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.rate_limiter.charge();
        let request = Request::get(path).body(Vec::new()).map_err(Error::unexpected_response)?;
        let mut body = self.request(request).await.map_err(|error| match error.cause {
            Cause::NotServed | Cause::NotFound => Error::new(
                Cause::Unavailable,
                format!("{path}: {error}; is this a Kubernetes API server? Check --kubeconfig and --context"),
            ),
            _ => error,
        })?;
        body.parse(|json| serde_json::from_str(json)).await
    }
}
