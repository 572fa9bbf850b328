//! What the API server says that a controller did.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
    path::PathBuf,
    sync::Mutex,
};

use serde_json::{Value, json};

use crate::{Api, Object, unique, wait_until};

pub(crate) const MARKER_USER: &str = "audit-marker";
/// The API server's id for a token. Each process gets a token of its own.
pub(crate) const CREDENTIAL: &str = "authentication.kubernetes.io/credential-id";

/// One request. Parts that it doesn't have are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// As RBAC spells it: get, list, watch, create, update, patch or delete.
    pub verb: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
    /// Without the query.
    pub path: String,
    pub query: String,
    /// 0 in the proxy, where the answer is yet to come.
    pub code: u16,
}

impl Request {
    /// Any write but the lease's, whether or not it succeeded. Events count.
    pub fn is_write(&self) -> bool {
        !["get", "list", "watch"].contains(&&*self.verb) && self.resource != "leases"
    }

    /// A write that is no Event.
    pub fn is_repair(&self) -> bool {
        self.is_write() && self.resource != "events"
    }

    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.code)
    }

    pub fn is_for(&self, object: &Object) -> bool {
        let same_namespace = self.namespace == object.namespace || self.resource == "namespaces";
        self.resource == object.resource && self.name == object.name && same_namespace
    }
}

/// Controllers run as ServiceAccounts, and tests as `admin`, whose requests are left out.
pub(crate) fn policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
        "rules": [
            {"level": "None", "resources": [{"group": "authentication.k8s.io"}]},
            {"level": "Metadata", "users": [MARKER_USER]},
            {"level": "Metadata", "userGroups": ["system:serviceaccounts"], "verbs": ["watch"], "omitStages": ["ResponseComplete"]},
            {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
        ],
    })
}

pub(crate) struct AuditLog {
    path: PathBuf,
    marker: Api,
    read: Mutex<Read>,
}

#[derive(Default)]
struct Read {
    bytes: u64,
    by_credential: HashMap<String, Vec<Request>>,
}

impl AuditLog {
    pub fn new(path: PathBuf, marker: Api) -> Self {
        Self { path, marker, read: Mutex::default() }
    }

    /// All that was answered before this call, in order.
    pub fn requests(&self, credential: &str) -> Vec<Request> {
        let mut read = self.read.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        // An entry is written after its answer, so read on until a later request shows.
        let marker = format!("/version?{}", unique("marker"));
        self.marker.send("GET", &marker, None).expect("the API server answers");
        wait_until("the audit log", || self.read_on(&mut read, &marker));
        read.by_credential.get(credential).cloned().unwrap_or_default()
    }

    fn read_on(&self, read: &mut Read, marker: &str) -> bool {
        let mut file = BufReader::new(File::open(&self.path).expect("the audit log exists"));
        file.seek(SeekFrom::Start(read.bytes)).expect("the audit log only grows");
        let (mut line, mut found) = (String::new(), false);
        while file.read_line(&mut line).is_ok() && line.ends_with('\n') {
            read.bytes += line.len() as u64;
            // A killed API server may leave half a line.
            let entry: Value = serde_json::from_str(&std::mem::take(&mut line)).unwrap_or_default();
            found |= entry["requestURI"] == marker;
            let credential = entry["user"]["extra"][CREDENTIAL][0].as_str();
            if let Some(credential) = credential.or(entry["impersonatedUser"]["groups"][0].as_str()) {
                read.by_credential.entry(credential.to_owned()).or_default().push(request(&entry));
            }
        }
        found
    }
}

fn request(entry: &Value) -> Request {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let object = &entry["objectRef"];
    let uri = text(&entry["requestURI"]);
    let (path, query) = uri.split_once('?').unwrap_or((&uri, ""));
    Request {
        verb: text(&entry["verb"]),
        resource: text(&object["resource"]),
        subresource: text(&object["subresource"]),
        namespace: text(&object["namespace"]),
        name: text(&object["name"]),
        path: path.to_owned(),
        query: query.to_owned(),
        code: serde_json::from_value(entry["responseStatus"]["code"].clone()).unwrap_or_default(),
    }
}
