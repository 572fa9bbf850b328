//! Each test stages a fault, runs the command that `outrigger why` prints, and sees the object recover.

use std::{thread, time::Duration};

use testkit::{
    Cluster, Object, Value,
    fixtures::{
        deletions::{dead_node, permission, pod_on},
        finalizers::{FINALIZER, Operator, workload},
        jobs::Job,
        pods::Pod,
    },
    json, wait_eq, wait_until,
};

use crate::{as_admin, causes, each, read_json, run_fix, tree_with, with_more_controllers};

fn create(cluster: &Cluster, (api_version, kind): (&str, &str), metadata: &Value, spec: &Value) -> Object {
    cluster.create(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}))
}

fn quota(cluster: &Cluster, namespace: &str) -> Object {
    let metadata = json!({"namespace": namespace, "name": "pods"});
    let quota = create(cluster, ("v1", "ResourceQuota"), &metadata, &json!({"hard": {"pods": "0"}}));
    wait_until("the quota to be counted", || quota.field("/status/used").is_object());
    quota
}

#[test]
fn a_controller_that_is_scaled_to_zero_leads_on_to_the_quota_that_refuses_its_pods() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("down").name;
    let operator = Operator::new(&cluster, &name);
    let mut rights = permission(&name, &operator.group(), "widgets");
    rights[0]["rules"][0]["resources"] = json!(["widgets", "widgets/status"]);
    cluster.create_all(rights);
    cluster.create(workload("Deployment", &name, "widget-operator", 0));
    operator.stuck_widget("blue");
    let (quota, args) = (quota(&cluster, &name), [&*operator.crd.name, "blue", "-n", &name]);
    run_fix(&cluster, &tree_with(&cluster, &args, &["Terminating", "ControllerDown", "ScaledToZero"]));
    tree_with(&cluster, &args, &["Terminating", "ControllerDown", "PodsNotReady", "PodsRefused", "QuotaExceeded"]);
    quota.delete();
    tree_with(&cluster, &args, &["Terminating", "ControllerDown", "PodsNotReady", "InProgress"]);
}

#[test]
fn a_paused_deployment_gets_its_pod() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("paused").name;
    let mut deployment = workload("Deployment", &name, "web", 1);
    deployment["spec"]["paused"] = true.into();
    cluster.create(deployment);
    run_fix(&cluster, &tree_with(&cluster, &["deploy/web", "-n", &name], &["Paused"]));
    wait_eq(|| cluster.names("v1", "Pod", &name).len(), 1);
}

#[test]
fn only_the_newest_of_a_pile_of_runs_starts_once_the_quota_is_lifted() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("pile").name;
    let quota = quota(&cluster, &name);
    let spec = json!({"schedule": "*/5 * * * *", "jobTemplate": {"spec": Job::new(&name, "").0["spec"]}});
    let cronjob = create(&cluster, ("batch/v1", "CronJob"), &json!({"namespace": name, "name": "report"}), &spec);
    // A Job's start time can't be backdated, so `check` gets a short limit from an installed controller.
    let mut installed = workload("Deployment", &name, "job-ttl-ctl", 0);
    let args = ["run", "-n", &name, "--stalled-after=1s"];
    installed["spec"]["template"]["spec"]["containers"] =
        json!([{"name": "controller", "image": "example.invalid/job-ttl-ctl", "args": args}]);
    cluster.create(installed);
    for number in 0..5 {
        Job::new(&name, &format!("report-{number}"))
            .metadata("ownerReferences", json!([cronjob.as_owner()]))
            .create(&cluster);
    }
    let expected = ["CronJobPilesUp", "PodsNotReady", "PodsRefused", "QuotaExceeded"];
    let tree = tree_with(&cluster, &["cronjob/report", "-n", &name], &expected);
    let (_, report) = read_json(&as_admin(&cluster), &["check", "--only=jobs", "-n", &name]);
    let findings = &report["clusters"][0]["findings"];
    assert_eq!((each(findings, "reason"), &findings[0]["fix"]), (vec!["CronJobPilesUp"], &tree["fix"]));

    run_fix(&cluster, &tree);
    quota.delete();
    wait_until("a run to start", || !cluster.names("v1", "Pod", &name).is_empty());
    assert_eq!(cluster.names("batch/v1", "Job", &name), ["report-4"]);
}

#[test]
fn the_taint_frees_a_pod_on_a_dead_node_and_can_be_undone() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("dead").name;
    let (node, pod) = (cluster.create(dead_node(&name)), cluster.create(pod_on(&name, &name, "db")));
    pod.delete();
    let tree = tree_with(&cluster, &["pod/db", "-n", &name], &["Terminating", "GracePeriodOver", "NodeNotReady"]);
    run_fix(&cluster, &tree);
    pod.wait_until_gone();
    node.patch_status(json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    let repaired = tree_with(&cluster, &["node", &name], &["OutOfService"]);
    assert!(
        tree["blockers"][0]["blockers"][0]["advice"].as_str().unwrap().ends_with(repaired["fix"].as_str().unwrap())
    );
    run_fix(&cluster, &repaired);
    assert!(!node.field("/spec/taints").to_string().contains("out-of-service"));
}

#[test]
fn a_drain_is_blocked_exactly_when_the_api_server_refuses_the_eviction() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("drain").name;
    let node = cluster.create(dead_node(&name));
    node.patch_status(json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    node.patch(json!({"spec": {"unschedulable": true}}));
    let pod = Pod(pod_on(&name, &name, "db")).label("app", "db").create(&cluster);
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}});
    let budget =
        create(&cluster, ("policy/v1", "PodDisruptionBudget"), &json!({"namespace": name, "name": "db"}), &spec);
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "db"}});
    let mut outcomes = Vec::new();
    for (ready, healthy, allowed) in [("True", 1, 0), ("True", 2, 1), ("False", 0, 0), ("False", 1, 0)] {
        pod.patch_status(json!({"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]}));
        budget.patch_status(json!({
            "observedGeneration": 1, "expectedPods": 1, "desiredHealthy": 1, "currentHealthy": healthy, "disruptionsAllowed": allowed,
        }));
        let is_blocked =
            causes(&read_json(&as_admin(&cluster), &["why", "node", &name]).1).contains(&"DisruptionNotAllowed".into());
        let is_refused = cluster.send("POST", &(pod.path() + "/eviction?dryRun=All"), Some(&eviction)).is_err();
        outcomes.push((is_blocked, is_refused));
    }
    assert_eq!(outcomes, [(true, true), (false, false), (true, true), (false, false)]);
}

#[test]
fn a_service_without_a_load_balancer_goes() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("chart").name;
    let metadata =
        json!({"namespace": name, "name": "proxy", "finalizers": ["service.kubernetes.io/load-balancer-cleanup"]});
    let service = create(&cluster, ("v1", "Service"), &metadata, &json!({"ports": [{"port": 443}]}));
    service.delete();
    let tree = tree_with(&cluster, &["svc/proxy", "-n", &name], &["Terminating", "NoLoadBalancer"]);
    assert!(tree.to_string().contains("came with its manifest"), "{tree}");
    run_fix(&cluster, &tree);
    service.wait_until_gone();
}

#[test]
fn an_owner_whose_dependent_comes_back_goes() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("serving").name;
    let map = |metadata| cluster.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    let owner = map(json!({"namespace": name, "name": "owner"}));
    let mut reference = owner.as_owner();
    reference["blockOwnerDeletion"] = true.into();
    owner.delete_with("Foreground");
    // Timestamps have whole seconds.
    thread::sleep(Duration::from_millis(1100));
    map(json!({"namespace": name, "name": "part", "ownerReferences": [reference]}));
    let expected = ["Terminating", "DependentsRemain", "DependentRecreated"];
    run_fix(&cluster, &tree_with(&cluster, &["cm/owner", "-n", &name], &expected));
    owner.wait_until_gone();
}

#[test]
fn a_volume_leads_to_its_attachment_and_then_to_its_driver() {
    let Some(cluster) = with_more_controllers() else { return };
    let metadata = json!({"name": "disk", "finalizers": ["external-attacher/disks-example-com"]});
    let csi = json!({"driver": "disks.example.com", "volumeHandle": "a"});
    let spec = json!({"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "csi": csi});
    let volume = create(&cluster, ("v1", "PersistentVolume"), &metadata, &spec);
    volume.patch(json!({"metadata": metadata}));
    let [own, bystander] = ["disk", "other"].map(|name| {
        let spec = json!({"attacher": "disks.example.com", "nodeName": "a", "source": {"persistentVolumeName": name}});
        create(&cluster, ("storage.k8s.io/v1", "VolumeAttachment"), &json!({"name": name}), &spec)
    });
    volume.delete();
    run_fix(&cluster, &tree_with(&cluster, &["pv/disk"], &["Terminating", "InUse", "NotDeleted"]));
    assert_eq!((own.exists(), bystander.exists()), (false, true));
    tree_with(&cluster, &["pv/disk"], &["Terminating", "ControllerUnknown"]);
}

#[test]
fn a_crd_without_its_conversion_webhook_is_freed_through_the_storage_version() {
    // The lists of other tests would fail.
    let cluster = Cluster::fresh_with("");
    let (operator, backups) = (Operator::new(&cluster, "default"), tempfile::tempdir().unwrap());
    operator.widget("blue", &[FINALIZER]);
    let stored = operator.crd.field("/spec/versions/0");
    let mut preferred = stored.clone();
    (preferred["name"], preferred["storage"]) = ("v2".into(), false.into());
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": "default", "name": "gone"}}});
    operator.crd.patch(
        json!({"spec": {"versions": [stored, preferred], "conversion": {"strategy": "Webhook", "webhook": webhook}}}),
    );
    operator.crd.delete();
    tree_with(&cluster, &["crd", &operator.crd.name], &["Terminating", "ControllerMissing"]);
    let flags = ["--yes", "--accept-risk", "--min-age=0s", "--backup-dir", backups.path().to_str().unwrap()];
    let finished = as_admin(&cluster).output(&[&["unstick", "crd", &operator.crd.name], &flags[..]].concat());
    assert_eq!((finished.code, operator.crd.exists()), (0, false));
}
