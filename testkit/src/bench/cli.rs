//! `outrigger` on a fleet, on a cluster with many CRDs and on a large must-gather.

use std::{fs, net::TcpListener, path::Path, process::Command, time::Duration};

use super::{
    Bench,
    meter::{Meter, seconds},
    table::{Target, row},
};
use crate::{
    Cluster, Value,
    fixtures::{
        finalizers::{FINALIZER, Operator},
        jobs::Job,
        kubeconfig::{Context, kubeconfig},
    },
    json,
    process::{Process, Scratch},
    tools, wait_until,
};

pub(super) fn fleet(bench: &mut Bench) {
    const DEADLINE: f64 = 10.0;
    let cluster = Cluster::fresh();
    let namespace = cluster.namespace("fleet").name;
    cluster.create_all((0..100).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    // The kernel accepts connections to it, and nothing answers.
    let silent = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let contexts = (0..40).map(|number| {
        let context = Context::new(&format!("cluster-{number}"));
        if number % 8 == 0 { context.server(&silent.local_addr().expect("an address")) } else { context }
    });
    let file = kubeconfig(&cluster, &contexts.collect::<Vec<_>>());
    let outrigger = bench.controller(&cluster, "outrigger").as_admin().env("KUBECONFIG", &file);
    let [time] = bench.medians(|| {
        [seconds(|| {
            let finished = outrigger.output(&["check", "--all-contexts", &format!("--timeout={DEADLINE}s"), "-o=json"]);
            let report: Value = serde_json::from_str(&finished.stdout).expect("a report");
            let clusters = report["clusters"].as_array().expect("clusters").iter();
            assert_eq!(clusters.filter(|cluster| !cluster["checks"].to_string().contains("NotChecked")).count(), 35);
        })]
    });
    let measure = format!("outrigger check, 40 contexts of which 5 hang, with a deadline of {DEADLINE} s");
    row(&measure, time, "s", Target::Under(DEADLINE + 5.0));
}

pub(super) fn why(bench: &mut Bench) {
    let cluster = Cluster::fresh();
    for number in 0..299 {
        cluster.install_crd(cluster.minimal_crd(
            &format!("group{}.example.org/v1", number / 3),
            &format!("Kind{number}"),
            false,
        ));
    }
    let namespace = cluster.namespace("stuck");
    let widget = Operator::new(&cluster, &namespace.name).widget("blue", &[FINALIZER]);
    let outrigger = bench.controller(&cluster, "outrigger").as_admin();
    let [time] = bench.medians(|| {
        [seconds(|| assert!(outrigger.output(&["impact", "--delete", "ns", &namespace.name]).stdout.contains("HANGS")))]
    });
    row(
        "outrigger impact --delete, a namespace on a cluster with 300 CRDs in 101 groups",
        time,
        "s",
        Target::Under(3.0),
    );
    namespace.delete();
    wait_until("the namespace controller", || widget.field("/metadata/deletionTimestamp").is_string());
    let [time] = bench.medians(|| {
        [seconds(|| {
            assert!(outrigger.output(&["why", "ns", &namespace.name]).stdout.contains("controller is missing"));
        })]
    });
    row("outrigger why, a namespace on a cluster with 300 CRDs in 101 groups", time, "s", Target::Under(3.0));
}

pub(super) fn serve(bench: &mut Bench) {
    let (cluster, scratch) = (Cluster::fresh(), Scratch::new());
    cluster.create_all((0..10_000).map(|number| Job::new("default", &format!("job-{number}")).succeeded(7200).0));
    let running = bench.controller(&cluster, "outrigger").spawn(&["--interval=1s"]);
    running.wait_for_log("outrigger started");
    let before = Meter(running.id()).resident_mib();
    super::meter::patiently(|| running.log_text().matches("the checks have finished").count() >= 5);
    let measure = "outrigger serve with 10,000 Jobs: RSS between runs, after five of them";
    row(measure, Meter(running.id()).resident_mib(), "MiB", Target::Ratio("before the first", before, 1.2));
    drop(running);
    let mut check = Command::new(bench.binaries.join("outrigger"));
    check.arg("check").arg("--kubeconfig").arg(cluster.kubeconfig());
    let [time, peak] = bench.medians(|| time_and_peak(&mut check, &scratch.path("report"), "CLUSTER"));
    row("outrigger check on that cluster, as each run does", time, "s", Target::None);
    row("The same: peak RSS", peak, "MiB", Target::Under(512.0));
}

/// `MUST_GATHER` names a real one. Without it, one of the same size is generated.
pub(super) fn must_gather(bench: &mut Bench) {
    let scratch = Scratch::new();
    let (folder, origin) = std::env::var_os("MUST_GATHER")
        .map_or_else(|| (generate(&scratch.path("must-gather")), "generated"), |path| (path.into(), "real"));
    let files = tools::files_in(&folder);
    let megabytes = files.iter().map(|file| file.metadata().expect("a file").len()).sum::<u64>() / 1_000_000;
    let archive = scratch.path("must-gather.tar.gz");
    tools::stdout(Command::new("tar").arg("czf").arg(&archive).arg("-C").arg(&folder).arg("."), "").expect("tar works");
    for (form, path) in [("folder", &folder), (".tar.gz", &archive)] {
        let [time, peak] = bench.medians(|| {
            let mut command = Command::new(bench.binaries.join("outrigger"));
            time_and_peak(command.args(["check", "--from"]).arg(path), &scratch.path("report"), "CLUSTER")
        });
        let measure =
            format!("outrigger check, a {origin} must-gather of {megabytes} MB in {} files, as a {form}", files.len());
        row(&measure, time, "s", Target::Under(3.0));
        row("The same: peak RSS", peak, "MiB", Target::Under(200.0));
    }
}

/// The output must contain `words`.
pub(super) fn time_and_peak(command: &mut Command, log: &Path, words: &str) -> [f64; 2] {
    let _ = fs::remove_file(log);
    let mut peak = 0.0;
    let time = seconds(|| {
        let mut process = Process::spawn(command, log);
        while process.exit_status().is_none() {
            peak = Meter(process.id()).peak_mib_if_alive().unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(2));
        }
    });
    let report = fs::read_to_string(log).expect("the report exists");
    assert!(report.contains(words), "{report}");
    [time, peak]
}

/// As in OpenShift's, most bytes are in CRDs, pods, ConfigMaps and logs.
fn generate(root: &Path) -> std::path::PathBuf {
    let write = |path: String, content: &str| {
        let path = root.join(path);
        fs::create_dir_all(path.parent().expect("a folder")).and_then(|()| fs::write(path, content)).expect("a file");
    };
    let yaml = |value: Value| serde_saphyr::to_string(&value).expect("any value is YAML");
    let object = |api_version: &str, kind: &str, namespace: Option<&str>, name: &str, fields: usize| {
        let field = |number| json!({"name": format!("field-{number}"), "description": "word ".repeat(12)});
        let spec = json!({"fields": (0..fields).map(field).collect::<Value>()});
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}, "spec": spec})
    };
    for number in 0..130 {
        let name = format!("kind{number}s.example.com");
        let crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", None, &name, 1200);
        write(
            format!("cluster-scoped-resources/apiextensions.k8s.io/customresourcedefinitions/{name}.yaml"),
            &yaml(crd),
        );
    }
    for namespace in (0..65).map(|number| format!("namespace-{number}")) {
        let list = |kind: &str, items: Vec<Value>| {
            yaml(json!({"apiVersion": items[0]["apiVersion"], "kind": format!("{kind}List"), "items": items}))
        };
        let folder = format!("namespaces/{namespace}");
        write(format!("{folder}/{namespace}.yaml"), &yaml(object("v1", "Namespace", None, &namespace, 0)));
        write(format!("{folder}/batch/jobs.yaml"), &list("Job", vec![Job::new(&namespace, "old").succeeded(7200).0]));
        for (kind, plural) in [("Pod", "pods"), ("ConfigMap", "configmaps")] {
            let items = (0..35).map(|number| object("v1", kind, Some(&namespace), &format!("item-{number}"), 80));
            write(format!("{folder}/core/{plural}.yaml"), &list(kind, items.collect()));
        }
        for number in 0..70 {
            write(format!("{folder}/pods/item-{number}/logs/current.log"), &format!("line of {number}\n").repeat(1500));
        }
    }
    root.to_owned()
}
