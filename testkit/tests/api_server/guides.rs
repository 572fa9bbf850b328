//! The commands in the README and the guides print what those pages show.

use testkit::{
    Cluster, ago,
    fixtures::{
        compliance::{self, scan, scanner},
        deletions::{dead_node, pod_on, webhook},
        jobs::Job,
        kubeconfig::{Context, kubeconfig},
        network_policies::{deployment_manifest, namespace_manifest},
        olm::{self, Scene, V1},
        pods::Pod,
        widgets::Widgets,
    },
    guide::Terminal,
    json, tools, wait_until,
};

/// A Subscription that lost its CSV, old Jobs, a hung scan, and a namespace whose pod is on a dead node.
fn stage_faults(cluster: &Cluster) {
    let [.., shop] = ["ci", "databases", "openshift-compliance", "shop"]
        .map(|name| cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));
    let mut node = dead_node("worker-3");
    node["status"]["conditions"][0]["message"] = "Kubelet stopped posting node status.".into();
    cluster.create(node);
    let pod = cluster.create(pod_on("worker-3", "shop", "db-0"));
    shop.delete();

    olm::install_crds(cluster);
    Scene::orphan("databases", "Succeeded").healthy_neighbour().accusing(V1, "foo", &[V1]).create(cluster);
    cluster.create_all((1..=40).map(|number| Job::new("ci", &format!("build-{number}")).succeeded(7200).0));
    compliance::install_crds(cluster);
    scan("openshift-compliance", "cis").in_phase("RUNNING").create(cluster);
    scanner("openshift-compliance", "cis", None).evicted(900).create(cluster);
    wait_until("the pod to be deleted", || pod.field("/metadata/deletionTimestamp").is_string());
}

/// A shop with a web server and a database, a second tenant, and the cluster's DNS, monitoring and ingress controller.
fn stage_tenants(cluster: &Cluster) {
    let namespaces = [("shop", "tenant"), ("blog", "tenant"), ("monitoring", "platform"), ("ingress", "platform")];
    cluster.create_all(namespaces.map(|(name, tier)| namespace_manifest(name, tier)));
    let mut web = deployment_manifest("shop", "web");
    let pod = &mut web["spec"]["template"]["spec"];
    pod["containers"][0]["ports"] =
        json!([{"name": "http", "containerPort": 8080}, {"name": "metrics", "containerPort": 9090}]);
    let command = ["kubectl", "wait", "--for=condition=complete", "job/migrate"];
    pod["initContainers"] = json!([{"name": "wait", "image": "example.invalid/kubectl", "command": command}]);
    let mut dns = deployment_manifest("kube-system", "coredns");
    dns["spec"]["template"]["metadata"]["labels"]["k8s-app"] = "kube-dns".into();
    let others = [("shop", "db"), ("blog", "web"), ("monitoring", "prometheus"), ("ingress", "traefik")];
    cluster
        .create_all(others.map(|(namespace, name)| deployment_manifest(namespace, name)).into_iter().chain([web, dns]));
    let service = |namespace, name, spec| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": namespace, "name": name}, "spec": spec});
    cluster.create(service("kube-system", "kube-dns", json!({"clusterIP": "10.96.0.10", "ports": [{"port": 53}]})));
    cluster.create(service(
        "shop",
        "web",
        json!({"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "http"}]}),
    ));
    cluster.create(json!({
        "apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"namespace": "shop", "name": "storefront"},
        "spec": {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}},
    }));
}

/// Finished Jobs, a finished pod, and a CronJob whose Job can't create its pod.
fn stage_jobs(cluster: &Cluster) {
    const DAY: i64 = 86_400;
    let report = |number: i64| {
        Job::new("shop", &format!("report-{number}")).label("app", "report").succeeded((3 - number) * DAY + 7200).0
    };
    cluster.create_all((1..=3).map(report));
    Job::new("shop", "migrate").succeeded(3 * DAY).create(cluster);
    Job::new("shop", "seed").annotation("helm.sh/hook", "post-install").succeeded(3 * DAY).create(cluster);
    Pod::new("shop", "debug").succeeded(2 * DAY).create(cluster);

    let (name, metadata) = ("backup-29972819", json!({"namespace": "shop", "name": "backup"}));
    let backup = Job::new("shop", name).status(json!({"startTime": ago(600)}));
    let cronjob = cluster.create(json!({
        "apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "status": {"active": [{"name": name}]},
        "spec": {"schedule": "@hourly", "concurrencyPolicy": "Forbid", "jobTemplate": {"spec": backup.0["spec"]}},
    }));
    let uid = backup.metadata("ownerReferences", json!([cronjob.as_owner()])).create(cluster).field("/metadata/uid");
    cluster.create(json!({
        "apiVersion": "v1", "kind": "Event", "metadata": metadata, "reason": "FailedCreate",
        "involvedObject": {"kind": "Job", "namespace": "shop", "name": name, "uid": uid},
        "message": format!(
            "Error creating: pods \"{name}-\" is forbidden: error looking up service account shop/backup: \
             serviceaccount \"backup\" not found"
        ),
    }));
}

/// An earlier version of job-ttl-ctl from the install guide's kustomization, and a Helm release of another controller.
const INSTALL_EARLIER_VERSION: &str = "kubectl apply -k job-cleanup \
    && kubectl -n job-cleanup set image deployment/job-ttl-ctl '*=registry.example.com/platform/job-ttl-ctl:earlier' \
    && echo 'scanStatusCtl: {enabled: true}' > outrigger-values.yaml \
    && helm install outrigger charts/outrigger -n outrigger -f outrigger-values.yaml";

/// Jobs that job-ttl-ctl deletes, and a ConfigMap that `unstick` frees.
const CHANGES_TO_UNDO: &str = r#"job-ttl-ctl run --once -n ci --events \
    && kubectl create configmap settings -n ci \
    && kubectl patch configmap settings -n ci -p '{"metadata": {"finalizers": ["example.com/cleanup"]}}' \
    && kubectl delete configmap settings -n ci --wait=false \
    && outrigger unstick configmap/settings -n ci --yes --accept-risk --min-age=0s --controller-gone=example.com/cleanup"#;

fn terminal(cluster: &Cluster, context: &str) -> Terminal {
    let terminal = Terminal::new(kubeconfig(cluster, &[Context::new(context)]));
    terminal.prepare(&format!("kubectl config use-context {context}"));
    terminal
}

fn page(guide: &str) -> String {
    format!("docs/guides/{guide}.md")
}

#[track_caller]
fn assert_no_differences(differences: &str) {
    assert!(
        differences.is_empty(),
        "the pages do not show what these commands print:

{differences}"
    );
}

#[test]
fn the_pages_on_installing_and_troubleshooting_show_what_their_commands_print() {
    let cluster = Cluster::fresh();
    let terminal = terminal(&cluster, "prod");
    let follow = |guide| terminal.follow(&page(guide));
    stage_faults(&cluster);
    let snapshots = tools::repo("outrigger/tests/snapshots");
    terminal.prepare(&format!("tar -czf must-gather.tar.gz -C '{}' must-gather", snapshots.display()));
    terminal.prepare("kubectl create namespace monitoring");

    // These come first, so that the pod's grace period has passed when a page asks about it.
    let mut differences = ["check-a-cluster", "check-every-day", "install"].map(follow).concat();
    terminal.prepare(INSTALL_EARLIER_VERSION);
    differences += &["upgrade", "monitoring"].map(follow).concat();
    differences += &terminal.follow("README.md");
    differences += &["stuck-namespace", "stuck-subscription", "hung-scan"].map(follow).concat();
    terminal.prepare(CHANGES_TO_UNDO);
    differences += &follow("undo");
    assert_no_differences(&differences);
}

/// These pages need the namespace `shop` too, and not while it is terminating.
#[test]
fn the_pages_on_policies_and_jobs_show_what_their_commands_print() {
    let cluster = Cluster::fresh_with("");
    let terminal = terminal(&cluster, "lab");
    stage_tenants(&cluster);
    let netpol_ctl = cluster.controller(tools::built("netpol-ctl")).run(&[]);
    let mut differences = terminal.follow("docs/impact.md") + &terminal.follow(&page("default-deny"));
    netpol_ctl.stop();

    stage_jobs(&cluster);
    differences += &terminal.follow(&page("clean-up-jobs"));
    assert_no_differences(&differences);
}

#[test]
fn the_pages_on_deleting_and_uninstalling_show_what_their_commands_print() {
    let cluster = Cluster::fresh();
    let terminal = terminal(&cluster, "prod");
    cluster.create_all(["widgets", "shop"].map(|name| namespace_manifest(name, "tenant")));
    let widgets = Widgets::named(&cluster, "widgets".into(), "shop".into(), "widgets.dev".into());
    widgets.install_chart(&[]);
    let _kubelet = widgets.run(tools::built("widget-operator"));
    drop(["blue", "green"].map(|name| widgets.widget(name)));
    cluster.create(webhook("queue", "batch", "CREATE"));
    assert_no_differences(&["before-you-delete", "uninstall-operator"].map(|it| terminal.follow(&page(it))).concat());
}
