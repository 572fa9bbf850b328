//! Predicts deletions in random graphs, makes them, and compares. `SEED=` and `GRAPHS=` choose the graphs.

use std::{collections::BTreeSet, env, thread, time::Duration};

use fastrand::Rng;
use testkit::{Cluster, Object, Value, json, wait_until};

use crate::as_admin;

const RBAC: &str = "rbac.authorization.k8s.io/v1";

struct Graph {
    objects: Vec<Object>,
    targets: Vec<Object>,
    cascade: &'static str,
}

/// The names of what has gone or is terminating, and of what is terminating or can't be deleted.
#[derive(Debug, PartialEq)]
struct Outcome {
    deleted: BTreeSet<String>,
    hangs: BTreeSet<String>,
}

/// Two namespaces, a CRD, and twelve objects whose owners are among the earlier ones.
fn graph(cluster: &Cluster, random: &mut Rng, crd: &Object) -> Graph {
    let (group, prefix) = (crd.name.split_once('.').unwrap().1, crd.name.split('.').nth(1).unwrap());
    let namespace = |name| cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    let mut objects = vec![namespace(format!("{prefix}-a")), namespace(format!("{prefix}-b")), crd.clone()];
    for number in 0..12 {
        let kinds =
            [("v1".to_owned(), "ConfigMap"), (format!("{group}/v1"), "Gadget"), (RBAC.to_owned(), "ClusterRole")];
        let (api_version, kind) = random.choice(kinds).unwrap();
        let home = if kind == "ClusterRole" { "" } else { &objects[usize::from(random.u8(..4) == 0)].name };
        let candidates: Vec<_> = objects.iter().filter(|it| it.namespace.is_empty() || it.namespace == home).collect();
        let count = random.choice([0, 1, 1, 1, 2]).unwrap();
        let owners = random.choose_multiple(candidates, count).into_iter().map(|owner| {
            let mut reference = owner.as_owner();
            (reference["controller"], reference["blockOwnerDeletion"]) = (false.into(), random.bool().into());
            reference
        });
        let mut metadata = json!({"name": format!("{prefix}-{number}"), "namespace": home, "ownerReferences": owners.collect::<Value>()});
        metadata["finalizers"] = (random.u8(..5) == 0).then_some("gone.example.net/cleanup").into_iter().collect();
        objects.push(cluster.create(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})));
    }
    // The early objects have the most dependents, and one command takes one namespace.
    let candidates = objects.iter().take(8).filter(|it| it.namespace != objects[1].name).cloned();
    let count = random.usize(1..3);
    let targets = random.choose_multiple(candidates, count);
    Graph { objects, targets, cascade: random.choice(["Background", "Background", "Foreground", "Orphan"]).unwrap() }
}

fn predict(cluster: &Cluster, graph: &Graph) -> Outcome {
    let target = |it: &Object| {
        let group = it.collection.strip_prefix("/apis/").and_then(|rest| rest.split('/').next());
        format!("{}{}/{}", it.resource, group.map(|group| format!(".{group}")).unwrap_or_default(), it.name)
    };
    let (targets, cascade): (Vec<_>, _) = (graph.targets.iter().map(target).collect(), graph.cascade.to_lowercase());
    let flags = ["impact", "--delete", "-o=json", "-n", &graph.objects[0].name, "--cascade", &cascade];
    let finished =
        as_admin(cluster).output(&flags.into_iter().chain(targets.iter().map(String::as_str)).collect::<Vec<_>>());
    let preview: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(preview["notChecked"], json!([]));
    let names = |list| crate::each(&preview[list], "name").into_iter().map(str::to_owned).collect();
    Outcome { deleted: names("deleted"), hangs: names("hangs") }
}

fn observe(graph: &Graph) -> Outcome {
    let mut outcome = Outcome { deleted: BTreeSet::new(), hangs: BTreeSet::new() };
    for object in &graph.objects {
        let now = object.get();
        let is_terminating = now.as_ref().is_some_and(|it| it["metadata"]["deletionTimestamp"].is_string());
        outcome.deleted.extend((now.is_none() || is_terminating).then(|| object.name.clone()));
        outcome.hangs.extend(is_terminating.then(|| object.name.clone()));
    }
    outcome
}

/// The garbage collector learns of new resources only every 30 seconds.
fn wait_for_the_garbage_collector(cluster: &Cluster) {
    cluster.install_crd(cluster.minimal_crd("canary.example.org/v1", "Gadget", false));
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "gone"});
    let metadata = json!({"namespace": "default", "name": "canary", "ownerReferences": [owner]});
    cluster
        .create(json!({"apiVersion": "canary.example.org/v1", "kind": "Gadget", "metadata": metadata}))
        .wait_until_gone();
}

#[test]
fn the_preview_agrees_with_what_the_real_controllers_do() {
    let setting = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (mut random, count) = (Rng::with_seed(setting("SEED", 1)), setting("GRAPHS", 20));
    let cluster = Cluster::fresh_with("garbage-collector-controller,namespace-controller");
    let crd = |number| cluster.install_crd(cluster.minimal_crd(&format!("g{number}.example.org/v1"), "Gadget", false));
    let graphs: Vec<_> = (0..count).map(|number| graph(&cluster, &mut random, &crd(number))).collect();
    let predictions: Vec<_> = graphs.iter().map(|graph| predict(&cluster, graph)).collect();
    let hanging = predictions.iter().filter(|it| !it.hangs.is_empty()).count();
    assert!(hanging > 0 && hanging < predictions.len());
    assert!(graphs.iter().all(|graph| observe(graph).deleted.is_empty()), "a preview deleted something");

    wait_for_the_garbage_collector(&cluster);
    for graph in &graphs {
        graph.targets.iter().for_each(|target| target.delete_with(graph.cascade));
    }
    let (mut outcomes, mut calm) = (Vec::new(), 0);
    wait_until("the controllers to settle", || {
        thread::sleep(Duration::from_secs(2));
        let before = std::mem::replace(&mut outcomes, graphs.iter().map(observe).collect());
        calm = if before == outcomes { calm + 1 } else { 0 };
        calm >= if outcomes == predictions { 1 } else { 12 }
    });
    let differing: Vec<_> =
        predictions.iter().zip(&outcomes).zip(&graphs).filter(|((predicted, real), _)| predicted != real).collect();
    println!("{} of {count} agree, and {hanging} were predicted to hang", graphs.len() - differing.len());
    for ((predicted, real), graph) in &differing {
        println!("{} {:?}\npredicted {predicted:?}\nreal {real:?}", graph.cascade, graph.targets);
        graph.objects.iter().filter_map(Object::get).for_each(|it| {
            println!(
                "  {} {} {} {}",
                it["metadata"]["name"],
                it["metadata"]["namespace"],
                it["metadata"]["finalizers"],
                it["metadata"]["ownerReferences"]
            );
        });
    }
    assert!(differing.is_empty());
}
