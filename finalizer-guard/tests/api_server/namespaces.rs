//! `--namespace`, and namespaces that are terminating or gone.

use testkit::{
    Cluster, Object,
    fixtures::finalizers::{FINALIZER, FOREIGN, finalizers, set_finalizers, wait_for_phase},
    json, wait_until,
};

use crate::{Scene, wait_until_blocked};

#[test]
fn a_rescue_keeps_to_the_namespaces_that_it_is_given() {
    let scene = Scene::on(Cluster::shared());
    let (ours, theirs) = (scene.stuck_widget("stuck"), scene.stuck_widget_in(&scene.cluster.namespace("other").name));
    let laptop = scene.rescue(|_| ());
    let findings = laptop.check(&["-f", "-", "-n", &scene.namespace]);
    assert_eq!(findings.iter().map(|it| it.namespace.as_ref()).collect::<Vec<_>>(), [Some(&scene.namespace)]);

    let args = ["-f", "-", "-n", "misspelt"];
    for finished in [laptop.once(&args), laptop.output(&[&["check"], &args[..]].concat())] {
        let said = ["nothing matched", "there is no namespace misspelt"].map(|it| finished.stderr.matches(it).count());
        assert_eq!((finished.code, said, finished.writes()), (0, [1, 1], vec![]));
    }
    laptop.once(&["-n", &scene.namespace]).assert_refused(&["--namespace needs --filename"]);

    let rescued = laptop.once(&["-f", "-", "-n", &scene.namespace]);
    assert_eq!((rescued.code, ours.exists(), theirs.exists()), (0, false, true));
    assert!(!rescued.stderr.contains("nothing matched"));
}

#[test]
fn a_rescue_names_the_namespace_that_is_still_terminating_and_not_the_one_that_it_freed() {
    let scene = Scene::on(Cluster::shared());
    let [freed, held] = ["freed", "held"].map(|name| scene.cluster.namespace(name));
    scene.stuck_widget_in(&freed.name);
    let mut foreign = scene.widget_manifest("foreign", &[FOREIGN]);
    foreign["metadata"]["namespace"] = json!(held.name);
    let foreign = scene.cluster.create(foreign);
    [&freed, &held].into_iter().for_each(Object::delete);
    wait_until("the cause to be reported", || held.field("/status/conditions").to_string().contains(FOREIGN));

    let finished = scene.rescue(|_| ()).once(&["-f", "-", "-n", &freed.name, "-n", &held.name]);
    let notes: Vec<_> = finished.stderr.lines().filter(|line| line.contains("still terminating")).collect();
    assert!(matches!(notes[..], [note] if note.contains(&held.name) && note.contains(FOREIGN)), "{notes:?}");
    assert_eq!((finished.code, freed.exists()), (0, false));
    set_finalizers(&foreign, &[]);
}

#[test]
fn an_object_that_has_outlived_its_namespace_blocks_the_guard_until_that_is_created_again() {
    let scene = Scene::served();
    let namespace = scene.cluster.namespace("forced");
    let stuck = scene.stuck_widget_in(&namespace.name);
    namespace.delete();
    let finalize = json!({"metadata": {"name": namespace.name}, "spec": {"finalizers": []}});
    scene.cluster.send("PUT", &format!("{}/finalize", namespace.path()), Some(&finalize)).unwrap();
    wait_until("updates to be refused", || stuck.try_patch(json!({})).is_err());
    let fix = format!("kubectl create namespace {}", namespace.name);

    let findings = scene.rescue(|_| ()).check(&["-f", "-"]);
    assert!(findings.iter().any(|it| it.reason == "NamespaceMissing" && it.message.contains(&fix)), "{findings:?}");
    let refused = scene.rescue(|_| ()).account(scene.account_without_related_objects()).once(&["-f", "-"]);
    assert_eq!((refused.code, refused.repairs().len(), refused.stderr.contains(&fix)), (1, 1, true));

    let guard = scene.guard(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
    wait_until_blocked(&guard, "NamespaceMissing", &fix);
    assert_eq!(finalizers(&stuck), [FINALIZER]);
    scene.cluster.kubectl(&["create", "namespace", &namespace.name]);
    stuck.wait_until_gone();
    wait_for_phase(&guard, "Released");
}
