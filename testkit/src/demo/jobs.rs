//! A finished Job without a TTL goes, with its pod. One with a TTL stays.

use super::{Stage, say};
use crate::{
    fixtures::jobs::{Job, pod_of},
    json,
};

pub(super) fn show(stage: &Stage) {
    let cluster = &stage.cluster;
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "batch"}}));
    let forgotten = Job::new("batch", "no-ttl").succeeded(7200).create(cluster);
    let with_ttl = Job::new("batch", "ttl-one-day").ttl(86400).succeeded(7200).create(cluster);
    let [forgotten_pod, kept_pod] = [&forgotten, &with_ttl].map(|job| pod_of(cluster, job));
    let columns = "custom-columns=KIND:.kind,NAME:.metadata.name,FINISHED:.status.completionTime,TTL:.spec.ttlSecondsAfterFinished";
    let show_jobs = || stage.kubectl(&["get", "jobs,pods", "-n", "batch", "-o", columns]);

    say("Two Jobs finished two hours ago. Kubernetes will never remove the one without a TTL.");
    show_jobs();
    stage.check(&["-n", "batch", "--verbose"]);

    let running = stage.run(&["-n", "batch", "--bulk-delay=0s"]);
    forgotten.wait_until_gone();
    forgotten_pod.wait_until_gone();
    running.stop();
    assert!(with_ttl.exists() && kept_pod.exists(), "the Job with a TTL was touched");
    say("That one is gone with its pod. The one with a TTL is left to Kubernetes.");
    show_jobs();
}
