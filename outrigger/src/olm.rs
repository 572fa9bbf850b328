//! Which Subscription belongs to which ClusterServiceVersion.

use outrigger_common::kinds::or_default;
use serde::Deserialize;

use crate::reader::Object;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Subscription {
    #[serde(deserialize_with = "or_default")]
    pub status: Status,
}

#[derive(Default, Deserialize)]
pub struct Status {
    #[serde(rename = "installedCSV")]
    pub installed: Option<String>,
    #[serde(rename = "currentCSV")]
    current: Option<String>,
}

impl Object<Subscription> {
    /// OLM gives both the same label, which outlasts a link that is lost.
    pub fn installs<T>(&self, csv: &Object<T>) -> bool {
        let Status { installed, current } = &self.fields.status;
        let is_named = [installed, current].into_iter().flatten().any(|name| name == csv.id.name());
        let has_package = self.metadata.packages().any(|own| csv.metadata.packages().any(|other| own == other));
        self.id.namespace() == csv.id.namespace() && (is_named || has_package)
    }
}
