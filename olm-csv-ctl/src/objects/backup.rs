//! The ConfigMap that holds a CSV before we delete it. Backups are also the record of our deletes.
//!
//! This is a stored format: docs/olm-csv-ctl.md describes it, and people restore from it.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use jiff::Timestamp;
use outrigger_common::{Cause, Error, Name, ObjectRef, Resource, kinds};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

pub const BACKUPS: Resource = kinds::CONFIG_MAPS.metadata_only();
pub const IS_A_BACKUP: &str = "outrigger.dev/csv-backup-of";
/// The API server's limit on the values of a ConfigMap.
const MOST_BYTES: usize = 1 << 20;

/// What a backup holds. These are annotations, because names can be too long for a label.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Backup {
    #[serde(rename = "outrigger.dev/csv-namespace")]
    pub namespace: Box<str>,
    #[serde(rename = "outrigger.dev/csv-name")]
    pub csv: Box<str>,
    #[serde(rename = "outrigger.dev/csv-uid")]
    pub uid: Box<str>,
    #[serde(rename = "outrigger.dev/csv-generation")]
    pub generation: Box<str>,
    #[serde(rename = "outrigger.dev/package")]
    pub package: Box<str>,
    #[serde(rename = "outrigger.dev/saved-at")]
    pub saved_at: Timestamp,
}

#[derive(Deserialize)]
pub struct ConfigMap {
    metadata: ConfigMapMetadata,
}

#[derive(Deserialize)]
struct ConfigMapMetadata {
    annotations: Backup,
}

impl From<ConfigMap> for Backup {
    fn from(config_map: ConfigMap) -> Self {
        config_map.metadata.annotations
    }
}

/// A CSV without its status or anything that the server assigns, so that it can be applied again.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    api_version: String,
    kind: String,
    metadata: ManifestMetadata,
    spec: Box<RawValue>,
}

#[derive(Deserialize, Serialize)]
struct ManifestMetadata {
    name: String,
    namespace: String,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

/// The name follows from what is saved, so that a retry or a second replica makes no second backup.
/// A backup that has become outdated is followed by another, and only then discarded.
pub fn place(home: &str, csv: &ObjectRef, outdated: Option<&Backup>) -> ObjectRef {
    let suffix = outdated.map(|backup| format!("-{}", backup.saved_at.as_millisecond().abs())).unwrap_or_default();
    ObjectRef::named(BACKUPS, Name::namespaced(home, format!("csv-backup-{}{suffix}", csv.uid())))
}

impl Backup {
    /// The body of the ConfigMap. It is immutable, as we only ever read its metadata back.
    pub fn holding(&self, manifest: &Manifest) -> Result<impl Serialize + use<>, Error> {
        let refused = |why: String| Error::new(Cause::Refused, format!("CSV {} can't be backed up: {why}", self.csv));
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        serde_json::to_writer(&mut gzip, manifest)?;
        let bytes = gzip.finish().map_err(|error| refused(error.to_string()))?;
        if bytes.len() > MOST_BYTES {
            let size = bytes.len();
            return Err(refused(format!("it has {size} bytes gzipped, and a ConfigMap holds {MOST_BYTES}")));
        }
        Ok(json!({
            "metadata": {"labels": {IS_A_BACKUP: self.namespace}, "annotations": self},
            "immutable": true,
            "binaryData": {"csv.json.gz": BASE64_STANDARD.encode(bytes)},
        }))
    }
}
