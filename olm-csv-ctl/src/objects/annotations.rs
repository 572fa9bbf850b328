//! The annotations that we write on a Subscription. Any change to them makes OLM resolve the namespace again, which the
//! code calls a nudge.
//!
//! This is a stored format, which docs/olm-csv-ctl.md describes.

use jiff::Timestamp;
use outrigger_common::{Name, namespace_name};
use serde::{Deserialize, Serialize};

/// Every value is text, so that an edit by hand can't make the Subscription unreadable.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Annotations {
    /// What was gone at the last nudge, joined by commas: a CSV by its name, a Subscription as `subscription/NAME`.
    #[serde(rename = "outrigger.dev/nudged-for")]
    pub nudged_for: Option<Box<str>>,
    /// Identifies the status that the Subscription had at the last nudge.
    #[serde(rename = "outrigger.dev/nudged-status")]
    pub nudged_status: Option<Box<str>>,
    /// The UID of the CSV that we deleted last. A CSV that is reinstalled has its old name again.
    #[serde(rename = "outrigger.dev/deleted-csv-uid")]
    pub deleted_uid: Option<Box<str>>,
    #[serde(rename = "outrigger.dev/deleted-csv-at")]
    pub deleted_at: Option<Box<str>>,
    /// The ConfigMap that holds it, as `namespace/name`.
    #[serde(rename = "outrigger.dev/deleted-csv-backup")]
    pub backup: Option<Box<str>>,
    /// Its name, until it is back and Succeeded.
    #[serde(rename = "outrigger.dev/awaited-csv")]
    pub awaited: Option<Box<str>>,
}

impl Annotations {
    pub fn deletion_time(&self) -> Option<Timestamp> {
        self.deleted_at.as_deref()?.parse().ok()
    }

    /// People paste this name into a shell, so it is `None` unless it could be the name of a backup.
    pub fn backup_name(&self) -> Option<Name> {
        let (namespace, name) = self.backup.as_deref()?.split_once('/')?;
        let is_plain = name.starts_with("csv-backup-")
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
        Some(Name::namespaced(namespace_name(namespace).ok()?, name)).filter(|_| is_plain)
    }
}
