//! Invented operators, each with a bystander of a kind that real clusters have.

use testkit::{Value, json};

use super::{Installs, Variant, finalizers, score};

const FINALIZERS: &str = "
pump pump.test/drain Pump.pump.test pump-operator pump-operator
pump pump.test/credentials Secret pump-operator pump-operator
mill finalizers.mill.test Grinder.grind.mill.test grind-controller gotk-grind-controller
mill finalizers.mill.test Sieve.sift.mill.test sift-controller gotk-sift-controller
kiln kiln.test/cool Kiln.kiln.test kiln-controller-manager manager
loom weave.loom.test Loom.loom.test loom-controller kubectl-create
";

fn crd(kind: &str, group: &str) -> Value {
    let plural = kind.to_lowercase() + "s";
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [{"name": "v1"}]},
    })
}

/// `program` is `CONTAINER IMAGE`.
fn deployment(namespace: &str, name: &str, account: &str, program: &str) -> Value {
    let (container, image) = program.split_once(' ').unwrap();
    let pod = json!({"serviceAccountName": account, "containers": [{"name": container, "image": format!("images.test/{image}:1")}]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": namespace, "name": name},
        "spec": {"template": {"spec": pod}},
    })
}

/// A ClusterRole and its binding. A rule is `GROUP:RESOURCE,RESOURCE`.
fn grant(namespace: &str, accounts: &str, rules: &str) -> [Value; 2] {
    let metadata = json!({"name": format!("{namespace}-{}", accounts.replace(' ', "-"))});
    let rule = |rule: &str| {
        let (group, resources) = rule.split_once(':').unwrap();
        json!({"apiGroups": [group], "resources": resources.split(',').collect::<Value>(), "verbs": ["watch", "patch"]})
    };
    let subjects =
        accounts.split(' ').map(|name| json!({"kind": "ServiceAccount", "namespace": namespace, "name": name}));
    let rbac = "rbac.authorization.k8s.io/v1";
    [
        json!({"apiVersion": rbac, "kind": "ClusterRole", "metadata": metadata, "rules": rules.split(' ').map(rule).collect::<Value>()}),
        json!({
            "apiVersion": rbac, "kind": "ClusterRoleBinding", "metadata": metadata,
            "roleRef": {"kind": "ClusterRole", "name": metadata["name"]}, "subjects": subjects.collect::<Value>(),
        }),
    ]
}

fn installs() -> Installs {
    let install = |name: &str, objects: &[&[Value]]| (name.to_owned(), objects.concat());
    Installs::from([
        // A webhook server with the operator's image and ServiceAccount.
        install(
            "pump",
            &[
                &[crd("Pump", "pump.test"), deployment("pump", "pump-operator", "pump", "manager pump-operator")],
                &[deployment("pump", "pump-webhook", "pump", "manager pump-operator")],
                &grant("pump", "pump", "pump.test:pumps,pumps/status :secrets"),
            ],
        ),
        // Siblings that share a role.
        install(
            "mill",
            &[
                &[crd("Grinder", "grind.mill.test"), crd("Sieve", "sift.mill.test")],
                &["grind-controller", "sift-controller"].map(|it| deployment("mill", it, it, &format!("manager {it}"))),
                &grant("mill", "grind-controller sift-controller", "grind.mill.test:* sift.mill.test:*"),
            ],
        ),
        // A client of the others' APIs, and a writer of Secrets.
        install(
            "kiln",
            &[
                &[
                    crd("Kiln", "kiln.test"),
                    deployment("kiln", "kiln-controller-manager", "kiln", "manager controller"),
                ],
                &grant(
                    "kiln",
                    "kiln",
                    "kiln.test:kilns,kilns/status pump.test:pumps grind.mill.test:grinders :secrets",
                ),
            ],
        ),
        // The controller of another kind in the group, which creates Looms.
        install(
            "loom",
            &[
                &[
                    crd("Loom", "loom.test"),
                    deployment("loom", "loom-controller", "loom-controller", "loom-controller loom"),
                ],
                &[deployment("loom", "loom-pattern-controller", "patterns", "loom-pattern-controller loom")],
                &grant("loom", "loom-controller", "loom.test:looms,looms/status"),
                &grant("loom", "patterns", "loom.test:looms,patterns,patterns/status"),
            ],
        ),
        install("gitops", &[&[deployment("gitops", "sync", "sync", "sync sync")], &grant("gitops", "sync", "*:*")]),
    ])
}

#[test]
fn every_answer_is_right_among_bystanders() {
    for variant in [Variant::AsPublished, Variant::Renamed, Variant::WithoutHints] {
        let score = score(&installs(), &finalizers(FINALIZERS), variant);
        assert_eq!(score.right, 24, "{variant:?}: {score:#?}");
    }
}
