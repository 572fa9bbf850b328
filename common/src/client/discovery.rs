//! API discovery, shaped as an object so that a controller can watch it like any other.

use kube::{
    discovery::{Scope, oneshot},
    error::DiscoveryError,
};
use serde_json::{Value, json};

use super::Connection;
use crate::{Error, types::hash};

impl Connection {
    /// The JSON that [`Source::discovery`](crate::Source::discovery) describes.
    pub(super) async fn discover(&self, group: &str) -> Result<Option<String>, Error> {
        self.rate_limiter.charge();
        let mut served = match oneshot::group(&self.client, group).await {
            Ok(group) => group.resources_by_stability(),
            Err(kube::Error::Discovery(DiscoveryError::MissingApiGroup(_))) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        served.sort_by(|(one, _), (other, _)| one.plural.cmp(&other.plural));
        let resources = served.into_iter().map(|(resource, capabilities)| {
            let namespaced = capabilities.scope == Scope::Namespaced;
            json!({"name": resource.plural, "kind": resource.kind, "version": resource.version, "namespaced": namespaced})
        });
        let resources: Value = resources.collect();
        let metadata = json!({"name": group, "resourceVersion": hash(resources.to_string()).to_string()});
        Ok(Some(json!({"metadata": metadata, "resources": resources}).to_string()))
    }
}
