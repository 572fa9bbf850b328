//! The resources that a cluster serves. An API group that fails to answer does not hide the others.

use std::{cmp::Reverse, collections::BTreeSet, fmt};

use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroupList;
use kube::core::Version;
use outrigger_common::{Cause, Connection, Error, Resource, text};
use serde::Deserialize;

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
    verbs: Vec<String>,
    /// What a user may type for it, in lower case.
    names: Vec<String>,
}

pub struct Failure {
    pub group: String,
    pub version: String,
    pub error: Error,
}

#[derive(Deserialize)]
struct ResourceList {
    resources: Option<Vec<Listed>>,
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
    pub async fn read(connection: &Connection) -> Result<Self, Error> {
        Self::of_groups(connection, |_| true).await
    }

    /// Finds a resource as kubectl does, by `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP`. Where kubectl
    /// would pick one of several custom resources, it asks for the group.
    pub fn resolve(&self, typed: &str) -> Result<&Served, String> {
        let lower = typed.to_lowercase();
        let (name, qualifier) = lower.split_once('.').unwrap_or((&lower, ""));
        let matching = self.resources.iter().filter(|served| {
            let Resource { group, version, .. } = &served.resource;
            served.names.iter().any(|known| known == name)
                && ["", group, &format!("{version}.{group}")].contains(&qualifier)
        });
        let matching: Vec<_> = matching.collect();
        match (matching.iter().find(|served| served.is_built_in()), matching.as_slice()) {
            (Some(served), _) | (None, [served]) => Ok(served),
            (None, []) => {
                let failure = self.failures.first().map(|failure| format!(", but {failure}")).unwrap_or_default();
                Err(format!("the server has no resource type {}{failure}", text::quoted(typed)))
            }
            (None, several) => {
                let names: Vec<_> = several.iter().map(|served| served.resource.to_string()).collect();
                Err(format!("{} is ambiguous; write one of {}", text::quoted(typed), names.join(", ")))
            }
        }
    }

    /// Whether discovery proves that `resource` is not served.
    pub fn lacks(&self, resource: &Resource) -> bool {
        let is_same =
            |served: &Served| served.resource.group == resource.group && served.resource.plural == resource.plural;
        !self.resources.iter().any(is_same) && self.failures.iter().all(|failure| failure.group != resource.group)
    }

    async fn of_groups(connection: &Connection, is_wanted: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let APIGroupList { groups } = connection.discovery_document("/apis").await?;
        if groups.is_empty() {
            return Err(Error::new(Cause::Unavailable, "/apis lists no groups; is this a Kubernetes API server?"));
        }
        let mut versions = vec![(String::new(), "v1".to_owned())];
        for mut group in groups {
            group.versions.sort_by_cached_key(|served| Reverse(Version::parse(&served.version).priority()));
            versions.extend(group.versions.into_iter().map(|served| (group.name.clone(), served.version)));
        }
        versions.retain(|(group, _)| is_wanted(group));
        let answers = stream::iter(versions).map(async |(group, version)| {
            let path = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
            (connection.discovery_document::<ResourceList>(&path).await, group, version)
        });
        let (mut discovery, mut seen) = (Self::default(), BTreeSet::new());
        for (answer, group, version) in answers.buffered(REQUESTS_AT_ONCE).collect::<Vec<_>>().await {
            match answer {
                Ok(list) => {
                    let listed = list.resources.into_iter().flatten();
                    let new =
                        listed.filter(|one| !one.name.contains('/') && seen.insert((group.clone(), one.name.clone())));
                    discovery.resources.extend(new.map(|one| Served::new(&group, &version, one)));
                }
                Err(error) => discovery.failures.push(Failure { group, version, error }),
            }
        }
        Ok(discovery)
    }
}

/// Whether every cluster serves this API group.
pub fn is_built_in(group: &str) -> bool {
    const NAMES: &str = "admissionregistration apiextensions apiregistration authentication authorization certificates \
        coordination discovery events flowcontrol.apiserver networking node rbac.authorization resource scheduling storage";
    !group.contains('.')
        || group.strip_suffix(".k8s.io").is_some_and(|name| NAMES.split(' ').any(|known| known == name))
}

/// Says no only if every version of `group` has answered.
pub async fn serves(connection: &Connection, group: &str, plural: &str) -> Result<bool, Error> {
    let Discovery { resources, failures } = Discovery::of_groups(connection, |name| name == group).await?;
    let is_served = resources.iter().any(|served| served.resource.plural == plural);
    failures.into_iter().find(|_| !is_served).map_or(Ok(is_served), |failure| Err(failure.error))
}

impl Served {
    fn new(group: &str, version: &str, listed: Listed) -> Self {
        let resource = Resource::discovered(group, version, &listed.kind, &listed.name);
        let names = [listed.name, listed.kind.to_lowercase()].into_iter().chain(listed.singular_name);
        let names = names.chain(listed.short_names.into_iter().flatten()).filter(|name| !name.is_empty()).collect();
        Self { resource, namespaced: listed.namespaced, verbs: listed.verbs.unwrap_or_default(), names }
    }

    pub fn is_built_in(&self) -> bool {
        is_built_in(&self.resource.group)
    }

    pub fn supports(&self, verb: &str) -> bool {
        self.verbs.iter().any(|supported| supported == verb)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the discovery of {}/{} failed: {}", self.group, self.version, self.error)
    }
}
