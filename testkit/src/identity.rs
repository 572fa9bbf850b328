//! Who a controller runs as. By default that is its overlay's ServiceAccount, so that a missing
//! rule fails a test.

use std::sync::PoisonError;

use serde_json::{Value, json};

use crate::{Cluster, audit::CREDENTIAL, overlay_namespace, tools, unique, wait_until};

#[derive(Clone, Debug)]
pub struct ServiceAccount {
    pub namespace: String,
    pub name: String,
    /// The RoleBindings and ClusterRoleBindings that came with it.
    pub bindings: Vec<Value>,
}

impl Cluster {
    /// Installs the CRDs and RBAC of a controller's overlay with some components, once for each cluster.
    pub fn install_overlay(&self, controller: &str, components: &[&str]) -> ServiceAccount {
        let mut accounts = self.plane().accounts.lock().unwrap_or_else(PoisonError::into_inner);
        let install = || {
            let folder =
                tools::kustomization(&format!("overlays/{controller}"), &overlay_namespace(controller), components);
            self.install_permissions(tools::render(folder.path()))
        };
        accounts.entry(format!("{controller} {components:?}")).or_insert_with(install).clone()
    }

    /// Installs the Namespace, CRDs and RBAC among rendered objects. RBAC objects get a suffix, so
    /// that two variants of an overlay don't lend each other permissions.
    pub fn install_permissions(&self, rendered: Vec<Value>) -> ServiceAccount {
        let suffix = unique("");
        let rename = |name: &mut Value| *name = format!("{}{suffix}", name.as_str().unwrap_or_default()).into();
        let (mut account, mut roles, mut bindings) = (None, Vec::new(), Vec::new());
        for mut object in rendered {
            let kind = object["kind"].as_str().unwrap_or_default().to_owned();
            if kind == "CustomResourceDefinition" {
                self.install_crd(object);
            } else if kind == "Namespace" && !self.object_of(&object).exists() {
                self.create(object);
            } else if kind == "ServiceAccount" || kind.contains("Role") {
                rename(&mut object["metadata"]["name"]);
                if kind.ends_with("Binding") {
                    if object["roleRef"]["name"] != "view" {
                        rename(&mut object["roleRef"]["name"]);
                    }
                    object["subjects"]
                        .as_array_mut()
                        .into_iter()
                        .flatten()
                        .for_each(|subject| rename(&mut subject["name"]));
                    bindings.push(object.clone());
                }
                let created = self.create(object.clone());
                match &*kind {
                    "ServiceAccount" => account = Some(created),
                    "Role" | "ClusterRole" => roles.push(object),
                    _ => {}
                }
            }
        }
        let account = account.expect("there is a ServiceAccount");
        let account = ServiceAccount { namespace: account.namespace, name: account.name, bindings };
        for role in roles.iter().filter(|role| role["rules"][0].is_object()) {
            self.wait_until_allowed(
                &account,
                role["metadata"]["namespace"].as_str().unwrap_or_default(),
                &role["rules"][0],
            );
        }
        account
    }

    /// A new ServiceAccount in `namespace`, with a Role of just these rules.
    pub fn account_with_role(&self, namespace: &str, rules: Value) -> ServiceAccount {
        self.account_with("Role", namespace, rules)
    }

    /// A new ServiceAccount, with a ClusterRole of just these rules.
    pub fn account_with_cluster_role(&self, rules: Value) -> ServiceAccount {
        self.account_with("ClusterRole", "default", rules)
    }

    fn account_with(&self, role: &str, namespace: &str, rules: Value) -> ServiceAccount {
        let (rbac, own) = ("rbac.authorization.k8s.io", json!({"name": "test", "namespace": namespace}));
        let metadata = if role == "Role" { own.clone() } else { json!({"name": "test"}) };
        self.install_permissions(vec![
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": own}),
            json!({"apiVersion": format!("{rbac}/v1"), "kind": role, "metadata": metadata, "rules": rules}),
            json!({
                "apiVersion": format!("{rbac}/v1"), "kind": format!("{role}Binding"), "metadata": metadata,
                "roleRef": {"apiGroup": rbac, "kind": role, "name": "test"},
                "subjects": [{"kind": "ServiceAccount", "name": "test", "namespace": namespace}],
            }),
        ])
    }

    /// Waits until the authorizer grants the first verb and resource of an RBAC rule.
    pub fn wait_until_allowed(&self, account: &ServiceAccount, namespace: &str, rule: &Value) {
        let resource = rule["resources"][0].as_str().unwrap_or_default();
        let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let review = json!({"spec": {
            "user": format!("system:serviceaccount:{}:{}", account.namespace, account.name),
            "resourceAttributes": {
                "namespace": namespace, "group": rule["apiGroups"][0], "resource": resource, "subresource": subresource,
                "verb": rule["verbs"][0], "name": rule["resourceNames"][0],
            },
        }});
        wait_until(&format!("{} to be granted {rule}", account.name), || {
            let answer = self.send("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", Some(&review));
            answer.is_ok_and(|answer| answer["status"]["allowed"] == true)
        });
    }

    /// The kubeconfig `user` for one process, and the id by which the audit log knows that process.
    pub(crate) fn credentials(&self, account: &ServiceAccount) -> (Value, String) {
        // Older API servers give a token no id, so a group of its own tells the process apart.
        if tools::minor_version() < 30 {
            let (group, ServiceAccount { namespace, name, .. }) = (unique("process"), account);
            let groups = [&group, "system:serviceaccounts", &format!("system:serviceaccounts:{namespace}")];
            let user = format!("system:serviceaccount:{namespace}:{name}");
            return (json!({"token": self.plane().impersonator_token, "as": user, "as-groups": groups}), group);
        }
        let path = self.object("v1", "ServiceAccount", &account.namespace, &account.name).path() + "/token";
        let issued = self.send("POST", &path, Some(&json!({"spec": {"expirationSeconds": 86400}}))).expect("a token");
        let token = json!({"token": issued["status"]["token"]});
        let review = self.send("POST", "/apis/authentication.k8s.io/v1/tokenreviews", Some(&json!({"spec": token})));
        let id = &review.expect("a review")["status"]["user"]["extra"][CREDENTIAL][0];
        (token, id.as_str().expect("a credential id").to_owned())
    }
}
