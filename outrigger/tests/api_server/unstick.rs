//! `outrigger unstick` frees what an uninstall left behind, and nothing else.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use testkit::{
    Cluster, Finished, Launcher, Object, Value, Verdict,
    fixtures::{
        deletions::{api_service, permission, webhook},
        finalizers::{FINALIZER, Operator, finalizers, workload},
    },
    json, tools, wait_until,
};

use crate::{as_admin, each, read_json, wait_for_causes};

const FORCE: [&str; 3] = ["--yes", "--accept-risk", "--min-age=0s"];

fn unstick(outrigger: &Launcher, object: &Object, backups: &Path, flags: &[&str]) -> Finished {
    let group = object.collection.strip_prefix("/apis/").and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let namespace = if object.namespace.is_empty() { "default" } else { &object.namespace };
    let (resource, backups) = (format!("{}.{group}", object.resource), backups.to_str().unwrap());
    outrigger.output(&[&["unstick", &resource, &object.name, "-n", namespace, "--backup-dir", backups], flags].concat())
}

/// Each write that succeeded, as `VERB RESOURCE`.
fn writes(finished: &Finished) -> Vec<String> {
    let succeeded = finished.writes().into_iter().filter(testkit::Request::succeeded);
    succeeded.map(|write| format!("{} {}{}", write.verb, write.resource, write.subresource)).collect()
}

#[test]
fn a_namespace_is_unblocked_step_by_step_and_only_with_confirmation() {
    // The APIService blocks the deletion of every namespace.
    let cluster = Cluster::exclusive();
    let (outrigger, namespace, folder) = (as_admin(&cluster), cluster.namespace("waves"), tempfile::tempdir().unwrap());
    let backups = folder.path().join("new");
    let operator = Operator::new(&cluster, &namespace.name);
    let widget = operator.widget("blue", &[FINALIZER]);
    let bystander = cluster.create(json!({
        "apiVersion": operator.api_version(), "kind": "Widget",
        "metadata": {"namespace": "default", "name": "bystander", "finalizers": [FINALIZER]},
    }));
    bystander.delete();
    cluster.create(webhook(&namespace.name, &operator.group(), "*"));
    wait_until("the webhook to apply", || cluster.send("DELETE", &(widget.path() + "?dryRun=All"), None).is_err());
    cluster.create(api_service(&namespace.name));
    namespace.delete();
    wait_for_causes(
        &outrigger,
        &["ns", &namespace.name],
        &["ApiServiceUnavailable", "NotDeleted", "WebhookUnavailable"],
    );

    let cautious = unstick(&outrigger, &namespace, &backups, &["--yes", "--min-age=0s"]);
    assert!(cautious.code == 1 && cautious.stdout.contains("These steps need --accept-risk"));
    let unasked = unstick(&outrigger, &namespace, &backups, &["--accept-risk", "--min-age=0s"]);
    unasked.assert_refused(&["--yes"]);
    assert_eq!([cautious.writes(), unasked.writes()].concat(), []);
    let rehearsal = unstick(&outrigger, &namespace, &backups, &["--accept-risk", "--min-age=0s", "--dry-run"]);
    assert_eq!((rehearsal.code, writes(&rehearsal).len(), backups.exists()), (1, 2, false));

    let freed = unstick(&outrigger, &namespace, &backups, &[&FORCE[..], &["-o=guard"]].concat());
    assert_eq!(writes(&freed), ["delete apiservices", "delete validatingwebhookconfigurations", "patch widgets"]);
    assert_eq!((freed.code, namespace.exists(), finalizers(&bystander)), (0, false, vec![FINALIZER.to_owned()]));
    let saved = tools::files_in(&backups);
    let objects: Value =
        saved.iter().map(|path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()).collect();
    assert_eq!(each(&objects, "kind"), ["APIService", "ValidatingWebhookConfiguration", "Widget"]);
    assert!(
        saved.iter().chain([&backups]).all(|path| path.metadata().unwrap().permissions().mode().trailing_zeros() >= 6)
    );

    cluster.install_overlay("finalizer-guard", &[]);
    let guard = freed.stdout.split_once("\n---\n").unwrap().1;
    cluster.try_kubectl(&["create", "--dry-run=server", "-f", "-"], guard).unwrap();
    assert_eq!(unstick(&outrigger, &namespace, &backups, &FORCE).code, 0);
}

#[test]
fn only_the_finalizer_whose_controller_is_missing_is_removed() {
    let cluster = Cluster::shared();
    let (outrigger, name, backups) =
        (as_admin(&cluster), cluster.namespace("mixed").name, tempfile::tempdir().unwrap());
    cluster.install_crd(cluster.minimal_crd("keda.sh/v1alpha1", "ScaledJob", false));
    let others = ["example.com/unlisted", "kubernetes.io/own"];
    let metadata = json!({"namespace": name, "name": "a", "finalizers": [others[0], "finalizer.keda.sh", others[1]]});
    let job = cluster.create(json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledJob", "metadata": metadata}));
    let attempt = |backups: &Path, flags: &[&str]| {
        let finished = unstick(&outrigger, &job, backups, flags);
        assert_eq!(finished.code, 1);
        writes(&finished).len()
    };
    assert_eq!(attempt(backups.path(), &FORCE), 0, "nobody has deleted it");
    job.delete();

    cluster.create_all(permission(&name, "keda.sh", "scaledjobs"));
    let renamed = cluster.create(workload("Deployment", &name, "renamed-keda-operator", 0));
    let insisting = [&FORCE[..], &["--controller-gone=finalizer.keda.sh", "--dry-run"]].concat();
    assert!(
        !unstick(&outrigger, &job, backups.path(), &insisting)
            .stdout
            .contains("Would remove the finalizer finalizer.keda.sh")
    );
    renamed.delete();
    assert_eq!(attempt(Path::new(&cluster.file("no-folder", "")), &FORCE), 0, "it can't be saved");
    assert_eq!(attempt(backups.path(), &["--yes", "--min-age=0s"]), 0, "the catalogue calls it harmless");
    assert_eq!(attempt(backups.path(), &["--yes", "--accept-risk"]), 0, "it was deleted a moment ago");
    let partial = unstick(&outrigger, &job, backups.path(), &FORCE);
    assert_eq!((writes(&partial).len(), finalizers(&job)), (2, vec![others[1].to_owned()]));
    let (before, _) = partial.stdout.split_once("Done:").unwrap();
    assert!(
        before.contains("will not finish the deletion") && !partial.stdout.contains("kind: FinalizerGuard"),
        "{before}"
    );
}

#[test]
fn an_operator_that_comes_back_between_two_writes_stops_the_second() {
    let cluster = Cluster::shared();
    let (name, backups, proxy) = (cluster.namespace("back").name, tempfile::tempdir().unwrap(), cluster.proxy());
    let operator = Operator::new(&cluster, &name);
    cluster.create_all(permission(&name, &operator.group(), "widgets"));
    let [first, second] = ["a", "b"].map(|name| operator.stuck_widget(name));
    operator.crd.delete();
    let api = (*cluster).clone();
    proxy.intercept(move |request| {
        if request.verb == "patch" {
            let _ = api.try_create(workload("Deployment", &name, "operator", 0));
        }
        Verdict::Pass
    });
    let stopped = unstick(&as_admin(&cluster).via(&proxy), &operator.crd, backups.path(), &FORCE);
    assert_eq!((stopped.code, first.exists(), second.exists()), (1, false, true));
    assert!(stopped.stdout.contains("deployment/operator in namespace"), "{}", stopped.stdout);
}

#[test]
fn a_missing_namespace_is_created_again_and_left_to_the_user() {
    let cluster = Cluster::shared();
    let (outrigger, namespace, backups) =
        (as_admin(&cluster), cluster.namespace("forced"), tempfile::tempdir().unwrap());
    let operator = Operator::new(&cluster, &namespace.name);
    let [widget, other] = ["blue", "green"].map(|name| operator.stuck_widget(name));
    namespace.delete();
    let emptied = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace.name}, "spec": {}});
    wait_until("/finalize", || {
        let mut emptied = emptied.clone();
        emptied["metadata"] = namespace.field("/metadata");
        emptied["status"] = namespace.field("/status");
        cluster.send("PUT", &(namespace.path() + "/finalize"), Some(&emptied)).is_ok()
    });
    namespace.wait_until_gone();
    let (_, report) = read_json(&outrigger, &["check", "--only=deletions", "-n", &namespace.name]);
    assert_eq!(each(&report["clusters"][0]["findings"], "reason"), ["NamespaceMissing"]);

    let of_the_namespace = outrigger.output(&["unstick", "namespace", &namespace.name, "--yes"]);
    assert!(of_the_namespace.code == 1 && of_the_namespace.stdout.contains("run unstick on that object"));

    let freed = unstick(&outrigger, &widget, backups.path(), &FORCE);
    assert_eq!(writes(&freed), ["create namespaces", "patch widgets"]);
    assert_eq!((freed.code, namespace.exists(), other.exists()), (0, true, true));
    assert!(freed.stdout.contains("contains:\n  widget/green\n"));
}

#[test]
fn backups_go_to_the_state_folder_by_default() {
    let cluster = Cluster::shared();
    let (name, home) = (cluster.namespace("state").name, tempfile::tempdir().unwrap());
    let operator = Operator::new(&cluster, &name);
    for (variable, below) in [("HOME", ".local/state/outrigger/backups"), ("XDG_STATE_HOME", "outrigger/backups")] {
        operator.stuck_widget("blue");
        let outrigger = as_admin(&cluster).env(variable, home.path().to_str().unwrap());
        let widget = format!("widgets.{}/blue", operator.group());
        let freed = outrigger.output(&[&["unstick", &widget, "-n", &name], &FORCE[..]].concat());
        let folder = home.path().join(below);
        assert!(freed.code == 0 && freed.stdout.contains(folder.to_str().unwrap()), "{}", freed.stdout);
        let modes = [folder.clone()].into_iter().chain(tools::files_in(&folder));
        let modes: Vec<_> = modes.map(|path| path.metadata().unwrap().permissions().mode() & 0o777).collect();
        assert_eq!(modes, [0o700, 0o600]);
    }
}

#[test]
fn a_finalizer_whose_controller_is_unknown_goes_by_either_printed_command_and_the_backup_restores_it() {
    let cluster = Cluster::shared();
    let (outrigger, name, backups) =
        (as_admin(&cluster), cluster.namespace("cattle").name, tempfile::tempdir().unwrap());
    let finalizer = "controller.cattle.io/auth";
    let secret = cluster.create(json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": name, "name": "a", "finalizers": [finalizer]},
        "data": {"key": "dmFsdWU="},
    }));
    secret.delete();
    assert_eq!(unstick(&outrigger, &secret, backups.path(), &FORCE).writes(), []);
    let run_printed = |text: &str, start: &str| {
        let line = text.lines().map(str::trim).find(|line| line.starts_with(start)).unwrap();
        let words = shlex::split(line).unwrap();
        let words = words
            .iter()
            .skip(1)
            .map(String::as_str)
            .filter(|word| !word.starts_with("--kubeconfig") && !word.starts_with("--context"));
        cluster.kubectl(&words.collect::<Vec<_>>())
    };

    let flag = format!("--controller-gone={finalizer}");
    let freed = unstick(&outrigger, &secret, backups.path(), &[&FORCE[..], &[&flag]].concat());
    assert_eq!((freed.code, secret.exists(), freed.stdout.contains(&flag)), (0, false, true));
    run_printed(&freed.stdout, "kubectl create");
    assert_eq!(
        (secret.field("/data/key"), secret.field("/metadata/deletionTimestamp")),
        (json!("dmFsdWU="), Value::Null)
    );

    secret.delete();
    run_printed(&outrigger.output(&["why", "secret/a", "-n", &name]).stdout, "kubectl patch");
    assert!(!secret.exists());
}

/// Returns the output, and how often the Deployments were listed whole.
fn unstick_two_widgets(
    cluster: &Cluster,
    operator: &Operator,
    between: impl Fn() + Send + Sync + 'static,
) -> (Finished, usize) {
    let (backups, proxy) = (tempfile::tempdir().unwrap(), cluster.proxy());
    for name in ["a", "b"] {
        operator.stuck_widget(name);
    }
    operator.crd.delete();
    let lists = Arc::new(AtomicUsize::new(0));
    let counted = lists.clone();
    proxy.intercept(move |request| {
        if request.verb == "patch" {
            between();
        }
        let is_whole =
            request.verb == "list" && request.resource == "deployments" && request.query.contains("limit=5000");
        counted.fetch_add(usize::from(is_whole && request.namespace.is_empty()), Ordering::Relaxed);
        Verdict::Pass
    });
    let finished = unstick(&as_admin(cluster).via(&proxy), &operator.crd, backups.path(), &FORCE);
    (finished, lists.load(Ordering::Relaxed))
}

#[test]
fn workloads_are_listed_again_only_after_a_change_and_an_edit_is_one() {
    // In a shared cluster, other tests would change the Deployments.
    let cluster = Cluster::exclusive();
    let operator = Operator::new(&cluster, &cluster.namespace("quiet").name);
    let (freed, lists) = unstick_two_widgets(&cluster, &operator, || {});
    // The diagnosis and each write would otherwise list them. On a busy machine, one list can grow too old.
    assert!(freed.code == 0 && lists <= 2, "{lists} lists: {}", freed.stdout);

    let name = cluster.namespace("edited").name;
    let operator = Operator::new(&cluster, &name);
    let [role, binding] = permission(&name, "other.example.org", "things").map(|it| cluster.create(it));
    cluster.create(workload("Deployment", &name, "operator", 0));
    let rules = permission(&name, &operator.group(), "widgets")[0]["rules"].clone();
    let (stopped, _) = unstick_two_widgets(&cluster, &operator, move || {
        role.patch(json!({"rules": rules}));
        // Long enough for the event to reach a client on a busy machine.
        std::thread::sleep(Duration::from_millis(300));
    });
    assert_eq!((stopped.code, writes(&stopped)), (1, vec!["patch widgets".to_owned()]), "{}", stopped.stdout);
    binding.delete();
}
