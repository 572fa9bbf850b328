//! Which Subscription belongs to which ClusterServiceVersion, and which CRDs that uses.

use std::rc::Rc;

use olm_csv_ctl::CSVS;
use outrigger_common::{Source, kinds::or_default};
use serde::Deserialize;

use crate::{lookup::Lookup, reader::Object};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Subscription {
    pub spec: Spec,
    #[serde(deserialize_with = "or_default")]
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    #[serde(rename = "name")]
    pub package: String,
}

#[derive(Default, Deserialize)]
pub struct Status {
    #[serde(rename = "installedCSV")]
    pub installed: Option<String>,
    #[serde(rename = "currentCSV")]
    current: Option<String>,
}

impl Object<Subscription> {
    /// A link can be lost. OLM also gives both the same label, and a CSV is usually named `PACKAGE.vVERSION`.
    pub fn installs<T>(&self, csv: &Object<T>) -> bool {
        let Status { installed, current } = &self.fields.status;
        let is_named = [installed, current].into_iter().flatten().any(|name| name == csv.id.name());
        let has_package = self.metadata.packages().any(|own| csv.metadata.packages().any(|other| own == other));
        let version = csv.id.name().strip_prefix(&format!("{}.v", self.fields.spec.package));
        let is_namesake =
            installed.is_none() && version.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit()));
        self.id.namespace() == csv.id.namespace() && (is_named || has_package || is_namesake)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Csv {
    metadata: CsvMetadata,
    spec: CsvSpec,
}

#[derive(Default, Deserialize)]
struct CsvMetadata {
    #[serde(default, deserialize_with = "or_default")]
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "console.openshift.io/disable-operand-delete")]
    disable_operand_delete: Option<String>,
}

#[derive(Default, Deserialize)]
struct CsvSpec {
    #[serde(default, rename = "customresourcedefinitions", deserialize_with = "or_default")]
    crds: Crds,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Crds {
    #[serde(deserialize_with = "or_default")]
    owned: Vec<Named>,
    #[serde(deserialize_with = "or_default")]
    required: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// Every CSV but the copies. Listing a kind that is not installed can be forbidden, so discovery is asked first.
pub async fn csvs(lookup: &Lookup<'_>) -> Vec<Rc<Object<Csv>>> {
    if lookup.reader.discovery.lacks(&CSVS) {
        return Vec::new();
    }
    lookup.list(Source::all(CSVS.page_size(50)).labelled("!olm.copiedFrom")).await
}

impl Csv {
    pub fn owns(&self, crd: &str) -> bool {
        self.spec.crds.owned.iter().any(|owned| owned.name == crd)
    }

    pub fn requires(&self, crd: &str) -> bool {
        self.spec.crds.required.iter().any(|required| required.name == crd)
    }

    /// Its authors say that its objects must be deleted in an order of their own.
    pub fn forbids_deleting_operands(&self) -> bool {
        self.metadata.annotations.disable_operand_delete.as_deref() == Some("true")
    }
}
