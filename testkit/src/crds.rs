//! CRDs for other projects' kinds: minimal ones of our own, or the real ones from `UPSTREAM_CRDS`.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Cluster, Object, Refusal, tools, wait_until};

impl Cluster {
    /// Installs a namespaced kind of another project, unless it is there already.
    ///
    /// If `UPSTREAM_CRDS` is set, that folder must have the real CRD, as `<group>_<plural>.yaml`.
    pub fn install_upstream_crd(&self, api_version: &str, kind: &str, has_status: bool) -> Object {
        let minimal = self.minimal_crd(api_version, kind, has_status);
        // Kubernetes 1.25 finds the validation rules of today's OLM too costly.
        let folder = std::env::var_os("UPSTREAM_CRDS").filter(|_| tools::minor_version() > 25);
        let Some(folder) = folder.filter(|folder| !folder.is_empty()) else {
            return self.install_crd(minimal);
        };
        let crd = self.object_of(&minimal);
        if crd.exists() {
            return self.wait_until_served(crd);
        }
        let (plural, group) = crd.name.split_once('.').expect("a CRD's name has a group");
        let path = tools::repo("").join(Path::new(&folder)).join(format!("{group}_{plural}.yaml"));
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        self.apply(&text);
        self.wait_until_served(crd)
    }

    /// A namespaced CRD that keeps any field.
    pub fn minimal_crd(&self, api_version: &str, kind: &str, has_status: bool) -> Value {
        let (group, version) = api_version.split_once('/').expect("a custom kind has a group");
        let plural = self.object(api_version, kind, "", "").resource;
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {
                "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                "versions": [{
                    "name": version, "served": true, "storage": true,
                    "subresources": if has_status { json!({"status": {}}) } else { json!({}) },
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                }],
            },
        })
    }

    /// Creates a CRD unless it is there already, and waits until its objects can be listed.
    pub fn install_crd(&self, crd: Value) -> Object {
        let object = self.object_of(&crd);
        match self.send("POST", &object.collection, Some(&crd)) {
            Ok(_) | Err(Refusal { code: 409, .. }) => self.wait_until_served(object),
            Err(refusal) => panic!("cannot install {object:?}: {refusal:?}"),
        }
    }

    fn wait_until_served(&self, crd: Object) -> Object {
        let (plural, group) = crd.name.split_once('.').expect("a CRD's name has a group");
        let version = crd.field("/status/storedVersions/0");
        let path = format!("/apis/{group}/{}/{plural}?limit=1", version.as_str().unwrap_or_default());
        wait_until(&format!("{} to be served", crd.name), || self.send("GET", &path, None).is_ok());
        crd
    }
}
