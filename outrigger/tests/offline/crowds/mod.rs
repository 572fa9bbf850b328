//! Finds each finalizer's controller among many operators, with one of them broken at a time.

mod own;
mod upstream;

use std::{collections::BTreeMap, thread};

use testkit::{Value, json};

use crate::{DELETED, namespace, why, with};

/// The manifests of each operator.
type Installs = BTreeMap<String, Vec<Value>>;

#[derive(Clone)]
struct Finalizer {
    operator: String,
    name: String,
    group: String,
    kind: String,
    /// The workload that removes it.
    owner: String,
    field_manager: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Running,
    ScaledToZero,
    WorkloadDeleted,
    Uninstalled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Variant {
    AsPublished,
    /// Every namespace, workload, ServiceAccount and role has another name, and the workloads have no labels.
    Renamed,
    /// The catalogue does not know the finalizer, and the dump has no managedFields.
    WithoutHints,
}

#[derive(Debug, Default)]
struct Score {
    right: usize,
    unsure: Vec<String>,
    wrong: Vec<String>,
}

fn is_workload(object: &Value) -> bool {
    ["Deployment", "StatefulSet", "DaemonSet"].contains(&object["kind"].as_str().unwrap())
}

fn renamed(mut object: Value) -> Value {
    let is_crd = object["kind"] == "CustomResourceDefinition";
    let subjects = (0..object["subjects"].as_array().map_or(0, Vec::len))
        .flat_map(|at| [format!("/subjects/{at}/name"), format!("/subjects/{at}/namespace")]);
    let names = ["/metadata/name", "/metadata/namespace", "/roleRef/name", "/spec/template/spec/serviceAccountName"];
    for pointer in subjects.chain(names.map(String::from)).filter(|_| !is_crd) {
        if let Some(Value::String(name)) = object.pointer_mut(&pointer) {
            *name = format!("blue-{name}");
        }
    }
    if is_workload(&object) {
        object = with(with(object, "metadata.labels", json!({})), "spec.template.metadata.labels", json!({}));
    }
    object
}

fn cluster(installs: &Installs, finalizer: &Finalizer, state: State, variant: Variant) -> Vec<Value> {
    let admin = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole",
        "metadata": {"name": "cluster-admin", "labels": {"kubernetes.io/bootstrapping": "rbac-defaults"}},
        "rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}],
    });
    let all = installs.iter().flat_map(|(operator, objects)| objects.iter().map(move |object| (operator, object)));
    let objects = all.filter_map(|(operator, object)| {
        let is_broken = *operator == finalizer.operator;
        let is_owner = is_broken && is_workload(object) && object["metadata"]["name"] == finalizer.owner;
        match state {
            _ if object["kind"] == "CustomResourceDefinition" => is_crd_of(object, finalizer).then(|| object.clone()),
            _ if object["kind"] == "Namespace" || object["kind"] == "ServiceAccount" => None,
            State::Uninstalled if is_broken => None,
            State::WorkloadDeleted if is_owner => None,
            State::ScaledToZero if is_owner => {
                Some(with(with(object.clone(), "spec.replicas", 0), "status", json!({})))
            }
            _ if is_workload(object) => Some(with(object.clone(), "status", json!({"readyReplicas": 1}))),
            _ => Some(object.clone()),
        }
    });
    let objects = objects.chain([admin]).map(|it| if variant == Variant::Renamed { renamed(it) } else { it });
    objects.chain([namespace("shop"), stuck(installs, finalizer, variant)]).collect()
}

fn is_crd_of(object: &Value, finalizer: &Finalizer) -> bool {
    object["spec"]["group"] == finalizer.group && object["spec"]["names"]["kind"] == finalizer.kind
}

fn stuck(installs: &Installs, finalizer: &Finalizer, variant: Variant) -> Value {
    let crd = installs.values().flatten().find(|object| is_crd_of(object, finalizer));
    let version = crd.map_or("v1", |crd| crd["spec"]["versions"][0]["name"].as_str().unwrap());
    let Finalizer { name, group, kind, field_manager, .. } = finalizer;
    let mut metadata = json!({"name": "main", "deletionTimestamp": DELETED, "finalizers": [name]});
    if crd.is_none_or(|crd| crd["spec"]["scope"] == "Namespaced") {
        metadata["namespace"] = json!("shop");
    }
    if variant == Variant::WithoutHints {
        metadata["finalizers"][0] =
            json!(format!("{name}{}", if name.contains('/') || !name.contains('.') { "2" } else { "/2" }));
    } else {
        let fields = json!({"f:metadata": {"f:finalizers": {format!("v:\"{name}\""): {}}}});
        metadata["managedFields"] = json!([{"manager": field_manager, "fieldsV1": fields}]);
    }
    json!({"apiVersion": format!("{group}/{version}").trim_start_matches('/'), "kind": kind, "metadata": metadata})
}

fn score(installs: &Installs, finalizers: &[Finalizer], variant: Variant) -> Score {
    let ask = |state| {
        let answer = |finalizer: &Finalizer| {
            let target = format!("{}/main", format!("{}.{}", finalizer.kind, finalizer.group).trim_end_matches('.'));
            why(&target, &cluster(installs, finalizer, state, variant), &["--assume-complete"])["blockers"][0].take()
        };
        finalizers.iter().map(|finalizer| (state, finalizer, answer(finalizer))).collect::<Vec<_>>()
    };
    let states = [State::Running, State::ScaledToZero, State::WorkloadDeleted, State::Uninstalled];
    let answers =
        thread::scope(|scope| states.map(|state| scope.spawn(move || ask(state))).map(|it| it.join().unwrap()));
    let mut score = Score::default();
    for (state, finalizer, answer) in answers.into_iter().flatten() {
        let owner = format!("/{}{}", if variant == Variant::Renamed { "blue-" } else { "" }, finalizer.owner);
        let fixes = [&answer["fix"], &answer["blockers"][0]["fix"]].into_iter().filter_map(Value::as_str);
        let names_owner = fixes.flat_map(|fix| fix.split(' ')).any(|word| word.ends_with(&owner));
        let case =
            format!("{} on {}, {state:?}: {} {}", finalizer.name, finalizer.kind, answer["cause"], answer["evidence"]);
        match (state, answer["cause"].as_str().unwrap()) {
            (State::Running, "ControllerRunning") | (State::ScaledToZero, "ControllerDown") if names_owner => {
                score.right += 1;
            }
            (State::WorkloadDeleted | State::Uninstalled, "ControllerMissing") => score.right += 1,
            (_, "ControllerUnknown") => score.unsure.push(case),
            _ => score.wrong.push(case),
        }
    }
    score
}

/// A row is `OPERATOR FINALIZER KIND.GROUP OWNER FIELD-MANAGER`.
fn finalizers(table: &str) -> Vec<Finalizer> {
    let row = |line: &str| {
        let [operator, name, type_, owner, field_manager] =
            <[String; 5]>::try_from(line.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap();
        let (kind, group) = type_.split_once('.').unwrap_or((&type_, ""));
        Finalizer { operator, name, group: group.to_owned(), kind: kind.to_owned(), owner, field_manager }
    };
    table.trim().lines().map(row).collect()
}
