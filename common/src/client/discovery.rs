//! API discovery. Unlike kube's, it goes on when an API group fails to answer, and never takes a failure for absence.

use std::{cmp::Reverse, collections::BTreeMap, fmt};

use futures::{StreamExt, stream};
use http::Request;
use kube::core::Version;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use super::Connection;
use crate::{Cause, Error, Resource, kinds::or_default, types::hash};

/// A cluster has hundreds of resources, and each takes a request.
pub const REQUESTS_AT_ONCE: usize = 32;

#[derive(Default)]
pub struct Discovery {
    /// Each at its most stable version, in the server's order of priority. Subresources are left out.
    pub resources: Vec<Served>,
    pub failures: Vec<Failure>,
}

pub struct Served {
    pub resource: Resource,
    pub namespaced: bool,
    /// The singular name and the short names.
    pub aliases: Vec<String>,
    /// Every version at which it is served.
    pub versions: Vec<String>,
    verbs: Vec<String>,
}

pub struct Failure {
    pub group: String,
    pub version: String,
    pub error: Error,
}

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
    #[serde(deserialize_with = "or_default")]
    resources: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    kind: String,
    namespaced: bool,
    verbs: Option<Vec<String>>,
    singular_name: Option<String>,
    short_names: Option<Vec<String>>,
}

impl Discovery {
    pub fn find(&self, group: &str, plural: &str) -> Option<&Served> {
        self.resources.iter().find(|served| served.resource.group == group && served.resource.plural == plural)
    }

    /// Whether this proves that `resource` is not served.
    pub fn lacks(&self, resource: &Resource) -> bool {
        !self.resources.iter().any(|served| served.resource.is(resource))
            && self.failures.iter().all(|failure| failure.group != resource.group)
    }
}

impl Served {
    pub fn supports(&self, verb: &str) -> bool {
        self.verbs.iter().any(|supported| supported == verb)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the discovery of {}/{} failed: {}", self.group, self.version, self.error)
    }
}

impl Connection {
    /// The resources of one API group, or of all of them.
    pub async fn discovery(&self, group: Option<&str>) -> Result<Discovery, Error> {
        let answers = stream::iter(self.versions(group).await?)
            .map(async |(group, version)| (self.resources_of(&group, &version).await, group, version));
        let (mut discovery, mut places) = (Discovery::default(), BTreeMap::new());
        for (answer, group, version) in answers.buffered(REQUESTS_AT_ONCE).collect::<Vec<_>>().await {
            match answer {
                Ok(resources) => {
                    for served in resources {
                        let place = *places.entry(served.resource.to_string()).or_insert(discovery.resources.len());
                        match discovery.resources.get_mut(place) {
                            Some(preferred) => preferred.versions.extend(served.versions),
                            None => discovery.resources.push(served),
                        }
                    }
                }
                Err(error) => discovery.failures.push(Failure { group, version, error }),
            }
        }
        Ok(discovery)
    }

    /// Says no only if every version of `group` has answered.
    pub async fn serves(&self, group: &str, plural: &str) -> Result<bool, Error> {
        let Discovery { resources, failures } = self.discovery(Some(group)).await?;
        let is_served = resources.iter().any(|served| served.resource.plural == plural);
        failures.into_iter().find(|_| !is_served).map_or(Ok(is_served), |failure| Err(failure.error))
    }

    /// The JSON that [`Source::discovery`](crate::Source::discovery) describes.
    pub(super) async fn discover(&self, group: &str) -> Result<Option<String>, Error> {
        let Discovery { mut resources, failures } = self.discovery(Some(group)).await?;
        if let Some(failure) = failures.into_iter().next() {
            return Err(failure.error);
        }
        resources.sort_by(|one, other| one.resource.plural.cmp(&other.resource.plural));
        let described = |Served { resource, namespaced, .. }| json!({"name": resource.plural, "kind": resource.kind, "version": resource.version, "namespaced": namespaced});
        let resources: Vec<_> = resources.into_iter().map(described).collect();
        let metadata = json!({"name": group, "resourceVersion": hash(json!(resources).to_string()).to_string()});
        Ok((!resources.is_empty()).then(|| json!({"metadata": metadata, "resources": resources}).to_string()))
    }

    /// Returns `not_served` only if discovery agrees with it.
    pub(super) async fn confirm_not_served(&self, resource: &Resource, not_served: Error) -> Error {
        let Resource { group, version, .. } = resource;
        let is_served = async {
            let has_version = self.versions(Some(group)).await?.iter().any(|(_, served)| served == version);
            let resources = if has_version { self.resources_of(group, version).await? } else { Vec::new() };
            Ok::<_, Error>(resources.iter().any(|served| served.resource.is(resource)))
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

    /// Pairs of a group and a version. The most stable version of each group comes first.
    async fn versions(&self, wanted: Option<&str>) -> Result<Vec<(String, String)>, Error> {
        let mut versions = vec![(String::new(), "v1".to_owned())];
        if wanted != Some("") {
            let GroupList { groups } = self.discovery_document("/apis").await?;
            if groups.is_empty() {
                return Err(Error::new(Cause::Unavailable, "/apis lists no groups; is this a Kubernetes API server?"));
            }
            for mut group in groups {
                group.versions.sort_by_cached_key(|served| Reverse(Version::parse(&served.version).priority()));
                versions.extend(group.versions.into_iter().map(|served| (group.name.clone(), served.version)));
            }
        }
        versions.retain(|(group, _)| wanted.is_none_or(|wanted| group == wanted));
        Ok(versions)
    }

    async fn resources_of(&self, group: &str, version: &str) -> Result<Vec<Served>, Error> {
        let path = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
        let ResourceList { resources } = self.discovery_document(&path).await?;
        let served = |listed: Listed| Served {
            resource: Resource::discovered(group, version, &listed.kind, &listed.name),
            namespaced: listed.namespaced,
            aliases: listed.singular_name.into_iter().chain(listed.short_names.into_iter().flatten()).collect(),
            versions: vec![version.to_owned()],
            verbs: listed.verbs.unwrap_or_default(),
        };
        Ok(resources.into_iter().filter(|listed| !listed.name.contains('/')).map(served).collect())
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
