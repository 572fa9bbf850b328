//! Guards from files: the rescue and the Helm hook.

use testkit::{
    Cluster, Finding,
    fixtures::finalizers::{FINALIZER, FOREIGN, Operator, finalizers, set_finalizers, wait_for_phase},
    json, tools, wait_until,
};

use crate::{BINARY, Scene};

fn summary(findings: &[Finding]) -> Vec<(&str, &str, Option<&str>)> {
    findings.iter().map(|finding| (&*finding.name, &*finding.reason, finding.action.as_deref())).collect()
}

#[test]
fn a_stuck_cluster_is_rescued_with_nothing_installed() {
    let cluster = Cluster::fresh_with("");
    let operator = Operator::new(&cluster, &cluster.namespace("op").name);
    let widget = operator.widget("stuck", &[FINALIZER]);
    operator.crd.delete();
    wait_until("the Widget to be deleted", || widget.field("/metadata/deletionTimestamp").is_string());
    let laptop = cluster.controller(BINARY).as_admin();
    assert_eq!(laptop.check(&[]), []);

    let unarmed = laptop.clone().stdin(operator.guard_manifest(json!({})).to_string());
    let expected = [(&*operator.namespace, "Unarmed", None), ("stuck", "Stuck", None)];
    assert_eq!(summary(&unarmed.check(&["-f", "-"])), expected);
    let refused = unarmed.once(&["-f", "-"]);
    assert_eq!((refused.code, refused.writes()), (1, vec![]));

    let file = cluster.file("guard.json", &operator.guard_manifest(json!({"assumeInstalled": true})).to_string());
    assert_eq!(summary(&laptop.check(&["-f", &file])), [("stuck", "OperatorGone", Some("strip"))]);
    let rehearsal = laptop.once(&["-f", &file, "--dry-run"]);
    assert_eq!(
        (rehearsal.code, rehearsal.writes(), rehearsal.stderr.matches("is waiting for the finalizer").count()),
        (0, vec![], 1)
    );
    let rescue = laptop.once(&["-f", &file]);
    assert_eq!((rescue.code, rescue.repairs().len()), (0, 1));
    operator.crd.wait_until_gone();
    assert_eq!(laptop.check(&["-f", &file]), []);
}

#[test]
fn a_file_does_not_override_an_installed_guard_of_another_name() {
    let scene = Scene::served();
    let stuck = scene.stuck_widget("stuck");
    wait_for_phase(&scene.guarded(json!({})), "Guarding");
    let mut rescue = scene.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"}));
    rescue["metadata"]["name"] = json!("rescue");
    rescue["spec"]["operators"][0]["name"] = json!("another");
    let finished = scene.controller.clone().stdin(rescue.to_string()).once(&["-f", "-"]);
    assert_eq!((finished.code, finished.writes(), stuck.exists()), (0, vec![], true));
}

#[test]
fn the_helm_hook_waits_for_the_last_pod_with_just_its_own_permissions() {
    let scene = Scene::on(Cluster::shared());
    let chart = std::fs::read_to_string(tools::repo("finalizer-guard/examples/helm-post-delete-hook.yaml")).unwrap();
    let chart =
        chart.replace("{{ .Release.Namespace }}", &scene.namespace).replace("widget-operator", &scene.workload.name);
    let chart = chart.replace("group: example.com", &format!("group: {}", scene.group()));
    let chart = chart.replace("[example.com]", &format!("[{}]", scene.group())).replace("Period: 30s", "Period: 1s");
    scene.cluster.try_kubectl(&["apply", "--dry-run=server", "-n", &scene.namespace, "-f", "-"], &chart).unwrap();
    let mut objects = tools::yaml(&chart);
    objects[1]["metadata"]["namespace"] = json!(scene.namespace);
    let file = scene.cluster.file("guard.yaml", objects[0]["data"]["guard.yaml"].as_str().unwrap());
    let hook = scene.controller.clone().account(scene.cluster.install_permissions(objects));

    let (stuck, pod) = (scene.stuck_widget("stuck"), scene.install());
    set_finalizers(&pod, &[FOREIGN]);
    scene.workload.delete();
    let running = hook.spawn(&["--once", "--log-level=debug", "-f", &file]);
    running.wait_for_log("listed widgets");
    assert!(running.is_alive() && finalizers(&stuck) == [FINALIZER]);
    set_finalizers(&pod, &[]);
    assert_eq!((running.wait_for_exit(), stuck.exists()), (Some(0), false));
}

#[test]
fn a_rescue_drops_only_the_hold_of_the_guard_with_its_name() {
    let scene = Scene::alone();
    let stuck = scene.stuck_widget("stuck");
    scene.cluster.create(scene.deployment(0));
    set_finalizers(&scene.workload, &[&scene.hold(), "guard.outrigger.dev/another"]);
    scene.workload.delete();
    let laptop = scene.controller.clone().stdin(scene.guard_manifest(json!({})).to_string());
    assert_eq!((laptop.once(&["-f", "-"]).code, stuck.exists()), (0, false));
    assert_eq!(finalizers(&scene.workload), ["guard.outrigger.dev/another"]);
    set_finalizers(&scene.workload, &[]);
}

#[test]
fn a_rescue_names_the_workload_it_looked_for_and_says_when_it_has_nothing_to_do() {
    let scene = Scene::on(Cluster::shared());
    let stuck = scene.stuck_widget("stuck");
    scene.install();
    let rescue = |operator: &str, finalizer: &str| {
        let mut guard = scene.guard_manifest(json!({"assumeInstalled": true}));
        guard["spec"]["operators"][0]["name"] = json!(operator);
        guard["spec"]["resources"][0]["finalizers"] = json!([finalizer]);
        scene.controller.clone().stdin(guard.to_string())
    };
    let unseen = format!("never seen: Deployment {}/another", scene.namespace);
    let findings = rescue("another", FINALIZER).check(&["-f", "-"]);
    assert!(findings.iter().any(|it| it.name == "stuck" && it.message.contains(&unseen)), "{findings:?}");

    let found = format!("found Deployment {}/{}", scene.namespace, scene.workload.name);
    for (laptop, words) in [
        (
            rescue("another", "example.com/typo"),
            [&*unseen, "0 objects carry a listed finalizer, 0 terminating; nothing matched"],
        ),
        (rescue(&scene.workload.name, FINALIZER), [&*found, "1 terminating; no finalizer is due"]),
    ] {
        for finished in [laptop.once(&["-f", "-"]), laptop.output(&["check", "-f", "-"])] {
            assert_eq!((finished.code, words.map(|words| finished.stderr.matches(words).count())), (0, [1, 1]));
        }
    }
    assert!(stuck.exists());
}

#[test]
fn a_misspelt_resource_is_pointed_out() {
    let scene = Scene::on(Cluster::shared());
    let resources = json!([{"group": scene.group(), "resource": "widgtes", "finalizers": [FINALIZER]}]);
    let guard = scene.guard_manifest(json!({"resources": resources, "assumeInstalled": true}));
    let finished = scene.controller.clone().stdin(guard.to_string()).output(&["check", "-f", "-"]);
    assert_eq!(finished.stderr.matches(&format!("widgtes.{} is not installed", scene.group())).count(), 1);
}

#[test]
fn the_rescues_with_kubectl_alone_work_as_the_docs_give_them() {
    let scene = Scene::alone();
    let widget = scene.widget("web", &["finalizer.keda.sh", FOREIGN]);
    scene.install();
    set_finalizers(&scene.workload, &[FOREIGN, "guard.outrigger.dev/keda"]);
    let docs = std::fs::read_to_string(tools::repo("docs/finalizer-guard.md")).unwrap();
    for (object, patch_type, mark) in
        [(&scene.workload, "strategic", "$deleteFrom"), (&widget, "json", r#""op":"test""#)]
    {
        let patch = docs.lines().find(|line| line.contains(mark)).unwrap().split('\'').nth(1).unwrap();
        let resource = if object.name == "web" { &scene.crd.name } else { &object.resource };
        scene.cluster.kubectl(&[
            "-n",
            &scene.namespace,
            "patch",
            resource,
            &object.name,
            "--type",
            patch_type,
            "-p",
            patch,
        ]);
        assert_eq!(finalizers(object), [FOREIGN]);
    }
}
