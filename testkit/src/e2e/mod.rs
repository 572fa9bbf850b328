//! `make e2e`: the images and overlays, in real pods.

mod faults;
mod install;
mod prometheus;
mod uninstall;

use std::path::PathBuf;

use self::{
    faults::Faults,
    install::{Installer, load_images},
};
use crate::{
    CONTROLLERS, Cluster, DEPLOYABLE, Object,
    fixtures::{
        compliance,
        finalizers::{FINALIZER, finalizers},
        olm, widgets,
    },
    json, overlay_namespace, wait_eq, wait_until,
};

pub struct Settings {
    pub kubeconfig: PathBuf,
    /// A shell command that loads the image archive that it is given into the cluster.
    pub load: String,
    pub binaries: PathBuf,
    /// Has the archives, and in `next` those whose tag ends in `-next`.
    pub archives: PathBuf,
    pub registry: String,
    pub version: String,
}

/// Panics at the first thing that goes wrong.
pub fn run(settings: Settings) {
    let cluster = Cluster::external(&settings.kubeconfig);
    refuse_a_cluster_in_use(&cluster);
    let mut installer = Installer { cluster: cluster.clone(), registry: settings.registry, tag: settings.version };
    let any_image = format!("{}/job-ttl-ctl:{}", installer.registry, installer.tag);
    let faults = Faults { cluster: &cluster, binaries: &settings.binaries, any_image };

    step("The alerts pass promtool's tests");
    prometheus::test_alerts();
    step("Loading the images");
    load_images(&settings.load, &settings.archives, &[&DEPLOYABLE[..], &[widgets::NAME]].concat());
    load_images(&settings.load, &settings.archives.join("next"), &CONTROLLERS);

    step("outrigger uninstall removes an operator that runs in a pod");
    uninstall::both_ways(
        &cluster,
        &settings.binaries,
        &format!("{}/{}:{}", installer.registry, widgets::NAME, installer.tag),
    );
    olm::install_crds(&cluster);
    compliance::install_crds(&cluster);

    for controller in CONTROLLERS {
        step(&format!("{controller} installs alone, repairs its fault and uninstalls"));
        installer.apply(controller, &[]);
        assert_eq!(our_namespaces(&cluster), [overlay_namespace(controller)]);
        faults.see_repaired(controller);
        installer.delete(controller, &[]);
    }

    step("All five repair their faults side by side");
    installer.apply("all", &[]);
    let repaired = CONTROLLERS.map(|controller| faults.see_repaired(controller));

    step("A real Prometheus scrapes all five, and outrigger serve");
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "openshift-compliance"}}));
    faults.stage_lasting_faults();
    installer.apply("outrigger", &[]);
    assert_eq!(installer.metrics("outrigger").get("outrigger_check_status", &[("status", "NotChecked")]), Some(0.0));
    prometheus::scrape_all(&cluster, &installer);
    installer.delete("outrigger", &[]);

    step("A standby takes over from a leader that is killed");
    installer.apply("job-ttl-ctl", &["high-availability"]);
    let leader = installer.leader("job-ttl-ctl");
    cluster.kubectl(&[
        "delete",
        "pod",
        "--force",
        "--grace-period=0",
        "-n",
        &overlay_namespace("job-ttl-ctl"),
        &leader,
    ]);
    assert_ne!(installer.leader("job-ttl-ctl"), leader);
    faults.see_repaired("job-ttl-ctl");

    installer.apply("finalizer-guard", &["hold"]);
    let (operator, guard) = faults.guarded_operator(&cluster.namespace("e2e").name, true);
    operator.widget("in-use", &[FINALIZER]);
    let hold = [format!("guard.outrigger.dev/{}", guard.name)];
    wait_eq(|| finalizers(&operator.workload), hold.clone());

    step("A new tag rolls out with no repair repeated, and no arming or hold lost");
    installer.tag.push_str("-next");
    roll(&installer, &[&repaired[..], &[guard.clone(), operator.workload.clone()]].concat());
    assert_eq!((guard.field("/status/phase"), finalizers(&operator.workload)), (json!("Guarding"), hold.to_vec()));

    step("Deleting one overlay leaves the others at work");
    installer.delete("olm-csv-ctl", &[]);
    for controller in CONTROLLERS.into_iter().filter(|controller| *controller != "olm-csv-ctl") {
        faults.see_repaired(controller);
    }

    step("The guard uninstalls as documented while it holds a workload");
    cluster.kubectl(&["delete", "finalizerguards", "--all"]);
    wait_eq(|| finalizers(&operator.workload), [""; 0]);
    installer.delete("finalizer-guard", &["hold"]);
    operator.uninstall();

    step("After the last overlay nothing of ours is stuck, and the NetworkPolicies stay");
    installer.delete("job-ttl-ctl", &["high-availability"]);
    installer.delete("netpol-ctl", &[]);
    installer.delete("scan-status-ctl", &[]);
    assert_eq!(our_namespaces(&cluster), [""; 0]);
    wait_until("our CRDs to go", || !crds(&cluster).iter().any(|crd| crd.ends_with(".outrigger.dev")));
    assert_eq!(
        cluster
            .list("networking.k8s.io/v1", "NetworkPolicy", "")
            .iter()
            .filter(|policy| policy["metadata"]["name"] == "deny-all")
            .count(),
        3
    );
    println!("All steps passed.");
}

fn roll(installer: &Installer, untouched: &[Object]) {
    let versions = || untouched.iter().map(|object| object.field("/metadata/resourceVersion")).collect::<Vec<_>>();
    let before = versions();
    for controller in CONTROLLERS {
        installer.apply(controller, if controller == "finalizer-guard" { &["hold"] } else { &[] });
    }
    // Longer than every grace here, so that a repair would have been repeated by now.
    std::thread::sleep(std::time::Duration::from_secs(4));
    for controller in CONTROLLERS {
        // A guard whose operator is gone starts its wait over, and says so in its status.
        let metrics = installer.metrics(controller);
        let writes =
            if controller == "finalizer-guard" { "outrigger_guard_strips_total" } else { "outrigger_writes_total" };
        assert_eq!(metrics.get(writes, &[]).unwrap_or_default().to_string(), "0", "{controller} wrote after the roll");
    }
    assert_eq!(versions(), before);
}

/// The run installs stand-in CRDs and deletes our overlays, so it is for throwaway clusters alone.
fn refuse_a_cluster_in_use(cluster: &Cluster) {
    let groups = [".outrigger.dev", ".operators.coreos.com", ".compliance.openshift.io"];
    let mut found = our_namespaces(cluster);
    found.extend(crds(cluster).into_iter().filter(|crd| groups.iter().any(|group| crd.ends_with(group))));
    assert!(found.is_empty(), "this needs a new, throwaway cluster, and this one has {found:?}");
}

fn our_namespaces(cluster: &Cluster) -> Vec<String> {
    cluster.names("v1", "Namespace", "").into_iter().filter(|name| name.starts_with("outrigger-")).collect()
}

fn crds(cluster: &Cluster) -> Vec<String> {
    cluster.names("apiextensions.k8s.io/v1", "CustomResourceDefinition", "")
}

fn step(title: &str) {
    println!("── {title}");
}
