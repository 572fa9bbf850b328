//! One ordinary mistake does not destroy much.

use testkit::{
    fixtures::jobs::{Job, KEEP_FOR},
    json,
};

use crate::{controller, jobs_in, setup};

const DAY: i64 = 86400;

#[test]
fn a_capital_m_or_a_misspelt_key_keeps_the_job_with_a_warning() {
    let (cluster, namespace) = setup();
    let other = cluster.namespace("jobs");
    other.patch(json!({"metadata": {"labels": {KEEP_FOR: "forever"}}}));
    let job = |name| Job::new(&namespace, name).succeeded(DAY);
    let month = job("month").annotation(KEEP_FOR, "1M").create(&cluster);
    let typo = job("typo").annotation("outrigger.dev/keepfor", "forever").create(&cluster);
    job("plain").label("outrigger.dev/cleanup", "true").create(&cluster);
    Job::new(&other.name, "inherits").succeeded(DAY).create(&cluster);

    for flag in
        ["--keep-succeeded", "--keep-failed", "--keep-pods", "--stalled-after", "--bulk-delay", "--request-timeout"]
    {
        controller(&cluster)
            .once(&["-n", &namespace, flag, "1M"])
            .assert_refused(&[flag, "1m for minutes, or 30d for months"]);
    }
    let finished = controller(&cluster).once(&["-n", &namespace, "-n", &other.name]);
    assert_eq!(finished.repairs().iter().map(|write| &write.name).collect::<Vec<_>>(), ["plain"]);
    let expected = [
        (&month, "InvalidKeepFor", "write 1m for minutes, or 30d for months"),
        (&typo, "UnknownKey", "did you mean the annotation outrigger.dev/keep-for?"),
        (&other, "UnknownKey", "move it to metadata.annotations"),
    ];
    for (object, reason, advice) in expected {
        let events = cluster.events(object);
        assert!(
            matches!(&events[..], [it] if it.warning && it.reason == reason && it.note.contains(advice)),
            "{events:?}"
        );
    }
    let shared_flag = controller(&cluster).env("OUTRIGGER_REQUEST_TIMEOUT", "2M").output(&["check", "-n", &namespace]);
    shared_flag.assert_refused(&["--request-timeout", "ambiguous"]);
}

#[test]
fn a_field_manager_is_enough_to_keep_a_job() {
    let (cluster, namespace) = setup();
    let managers = [
        ("argocd", "argocd-controller"),
        ("crossplane", "provider-kubernetes/migrate"),
        ("own", "deployer"),
        ("pulumi", "pulumi-kubernetes-0a1b2c3d"),
        ("terraform", "HashiCorp"),
        ("unmanaged", "kubectl-create"),
    ];
    for (name, manager) in managers {
        Job::new(&namespace, name).succeeded(DAY).create_as(&cluster, manager);
    }
    let once = |flag| controller(&cluster).once(&["-n", &namespace, flag]).code;
    assert_eq!(once("--managed-field-manager=deployer"), 0);
    assert_eq!(jobs_in(&cluster, &namespace), ["argocd", "crossplane", "own", "pulumi", "terraform"]);
    assert_eq!(once("--include=Terraform, pulumi"), 0);
    assert_eq!(jobs_in(&cluster, &namespace), ["argocd", "crossplane"]);
}

#[test]
fn a_protection_in_a_variable_holds_beside_the_same_flag() {
    let (cluster, namespace) = setup();
    let [prod, staging] = ["prod", "staging"].map(|name| cluster.namespace(name).name);
    let job = |namespace: &str, name| Job::new(namespace, name).label("team", "ci").succeeded(DAY);
    let jobs = [
        job(&prod, "excluded"),
        job(&staging, "excluded"),
        job(&namespace, "annotated").annotation("example.com/pin", "1"),
        job(&namespace, "due"),
        job(&namespace, "held").label("hold", "1"),
        job(&namespace, "labelled").label("pinned", "1"),
        Job::new(&namespace, "unselected").succeeded(DAY),
    ];
    cluster.create_all(jobs.map(|job| job.0));
    job(&namespace, "written").create_as(&cluster, "shipit");
    let protections = [
        ("exclude-namespace", &*prod, &*staging),
        ("selector", "team=ci", "!hold"),
        ("managed-label", "pinned", "other"),
        ("managed-annotation", "example.com/pin", "example.com/other"),
        ("managed-field-manager", "shipit", "other"),
    ];
    let mut controller = controller(&cluster).env("OUTRIGGER_NAMESPACE", "elsewhere");
    let mut flags = vec![format!("--namespace={namespace},{prod},{staging}")];
    for (flag, in_variable, in_flag) in protections {
        controller = controller.env(&format!("OUTRIGGER_{}", flag.to_uppercase().replace('-', "_")), in_variable);
        flags.push(format!("--{flag}={in_flag}"));
    }
    let finished = controller.once(&flags.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(finished.repairs().iter().map(|write| &write.name).collect::<Vec<_>>(), ["due"]);
    assert_eq!(finished.stderr.matches("is ignored").count(), 1, "a wider scope does not add up, and the log says so");
}
