//! The instructions that it takes to receive, parse and plan one object, as Valgrind counts them.
//!
//! Unlike time and CPU, they do not depend on what else the machine is doing.

use std::process::Command;

use super::{
    Bench, UNLIMITED, jobs, policies,
    table::{Target, row},
};
use crate::{Cluster, Launcher, fixtures::compliance};

const OBJECTS: u16 = 600;

pub(super) fn run(bench: &mut Bench) {
    assert!(
        Command::new("valgrind").arg("--version").output().is_ok(),
        "install Valgrind, or leave out `instructions` with ONLY="
    );
    let cluster = Cluster::fresh_with("");
    compliance::install_crds(&cluster);
    let measure = |name: &str, object: &str, flags: &[&str], stage: &dyn Fn(&Launcher)| {
        let controller = bench.controller(&cluster, name);
        let start_up = count(&cluster, &controller, flags);
        stage(&controller);
        let each = (count(&cluster, &controller, flags) - start_up) / f64::from(OBJECTS);
        row(&format!("{name}, listing and planning {object}"), each / 1000.0, "thousand instructions", Target::None);
    };
    measure("job-ttl-ctl", "a waiting Job of 4 kB", &["-A"], &|_| drop(jobs::stage(&cluster, OBJECTS.into(), 0, None)));
    measure("netpol-ctl", "a policy that is as declared", &[], &|controller| {
        policies::namespaces(&cluster, "tenant", OBJECTS / 20);
        policies::set("tenant", 20).apply(&cluster);
        assert_eq!(controller.once(&[UNLIMITED]).code, 0);
    });
    measure("scan-status-ctl", "a check result", &[], &|_| {
        let namespace = cluster.namespace("compliance").name;
        compliance::scan(&namespace, "cis").counted(OBJECTS.into()).create(&cluster);
        compliance::create_all(&cluster, compliance::results(&namespace, "cis", OBJECTS.into()));
    });
}

/// The instructions of a run that lists and plans everything, and has nothing to do.
fn count(cluster: &Cluster, controller: &Launcher, flags: &[&str]) -> f64 {
    let counts = cluster.plane().scratch.path("cachegrind.out");
    let output = format!("--cachegrind-out-file={}", counts.display());
    let valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", &output];
    let finished = controller.clone().under(&valgrind).once(&[&[UNLIMITED], flags].concat());
    assert_eq!((finished.code, finished.writes()), (0, Vec::new()), "{}", finished.stderr);
    let counts = std::fs::read_to_string(counts).expect("Valgrind has written its counts");
    counts
        .rsplit_once("summary:")
        .and_then(|(_, total)| total.trim().parse().ok())
        .expect("the counts end with a total")
}
