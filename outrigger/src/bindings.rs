//! RoleBindings and ClusterRoleBindings: the role that each grants, and the ServiceAccounts that it grants it to.

use std::rc::Rc;

use outrigger_common::{
    Name, ObjectRef, Source,
    kinds::{CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, NAMESPACES, ROLE_BINDINGS, ROLES, SERVICE_ACCOUNTS, or_default},
};
use serde::Deserialize;

use crate::{lookup::Lookup, reader::Object};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Binding {
    role_ref: Reference,
    #[serde(deserialize_with = "or_default")]
    subjects: Vec<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: String,
    namespace: Option<String>,
    name: String,
}

/// Also returns whether both lists are complete.
pub async fn all(lookup: &Lookup<'_>) -> (Vec<Rc<Object<Binding>>>, bool) {
    let (mut all, mut is_complete) = (Vec::new(), true);
    for resource in [CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS] {
        let listing = lookup.listing(Source::all(resource)).await;
        all.extend_from_slice(&listing.objects);
        is_complete &= listing.error.is_none();
    }
    (all, is_complete)
}

impl Object<Binding> {
    pub fn role(&self) -> ObjectRef {
        let Reference { kind, name, .. } = &self.fields.role_ref;
        match self.id.namespace().filter(|_| kind == "Role") {
            Some(namespace) => ObjectRef::named(ROLES, Name::namespaced(namespace, &**name)),
            None => ObjectRef::named(CLUSTER_ROLES, Name::cluster(&**name)),
        }
    }

    /// An entry for each subject: a ServiceAccount, the Namespace of a group of them, or `None` for anyone else.
    pub fn accounts(&self) -> impl Iterator<Item = Option<ObjectRef>> {
        self.fields.subjects.iter().map(|Reference { kind, namespace, name }| {
            let (namespace, name) = match &**kind {
                "ServiceAccount" => {
                    (namespace.as_deref().filter(|it| !it.is_empty()).or(self.id.namespace())?, &**name)
                }
                "User" => name.strip_prefix("system:serviceaccount:")?.split_once(':')?,
                _ => {
                    return Some(ObjectRef::named(
                        NAMESPACES,
                        Name::cluster(name.strip_prefix("system:serviceaccounts:")?),
                    ));
                }
            };
            Some(ObjectRef::named(SERVICE_ACCOUNTS, Name::namespaced(namespace, name)))
        })
    }
}
