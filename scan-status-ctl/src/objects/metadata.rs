//! When an object was created and deleted.

use jiff::Timestamp;
use serde::Deserialize;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Lifetime {
    #[serde(rename = "creationTimestamp")]
    pub created: Option<Timestamp>,
    #[serde(rename = "deletionTimestamp")]
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
}
