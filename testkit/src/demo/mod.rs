//! `make demo`: the CLI, and then each of the five faults, staged on a real API server and repaired by the real binary.
//!
//! Every state that is shown is read back from the API server, and every claim is asserted.

mod compliance;
mod finalizers;
mod fleet;
mod jobs;
mod namespace;
mod network_policies;
mod olm;

use std::path::Path;

use crate::{Cluster, Launcher, Running};

/// The controller, its fault, and the function that shows both.
type Act = (&'static str, &'static str, fn(&Stage));

const ACTS: [Act; 5] = [
    ("job-ttl-ctl", "finished Jobs pile up", jobs::show),
    ("netpol-ctl", "NetworkPolicies drift", network_policies::show),
    ("olm-csv-ctl", "a Subscription has lost track of its CSV", olm::show),
    ("scan-status-ctl", "a compliance scan's status is wrong after a lost race", compliance::show),
    ("finalizer-guard", "an uninstalled operator leaves its CRD stuck", finalizers::show),
];

/// Shows the programs in `only`, or all. Panics if a fault is not repaired.
pub fn show(cluster: &Cluster, binaries: &Path, only: &[String]) {
    let is_known = |name: &String| name == "outrigger" || ACTS.iter().any(|(known, ..)| known == name);
    assert!(only.iter().all(is_known), "{only:?} are not all Outrigger's programs");
    let is_wanted = |name| only.is_empty() || only.iter().any(|wanted| wanted == name);
    if is_wanted("outrigger") {
        println!("\n━━ outrigger check: what is stuck, and what could not be checked");
        fleet::show(cluster, &binaries.join("outrigger"));
        println!("\n━━ outrigger impact, why and unstick: a namespace gets stuck in Terminating");
        namespace::show(cluster, &binaries.join("outrigger"));
    }
    for (number, (name, fault, act)) in (1..).zip(ACTS) {
        if is_wanted(name) {
            println!("\n━━ {number}/5  {name}: {fault}");
            act(&Stage { cluster: cluster.clone(), controller: cluster.controller(binaries.join(name)) });
            println!("\n✓ repaired");
        }
    }
}

struct Stage {
    cluster: Cluster,
    controller: Launcher,
}

impl Stage {
    /// Runs kubectl, and shows the command and its output.
    fn kubectl(&self, args: &[&str]) {
        transcript("kubectl", args, &self.cluster.kubectl(args));
    }

    /// Shows the table of `check`, which must have findings.
    fn check(&self, flags: &[&str]) {
        let args = [&["check"], flags].concat();
        let finished = self.controller.output(&args);
        transcript(self.controller.name(), &args, &finished.stdout);
        assert_eq!(finished.code, 1, "check did not see the fault: {}", finished.stderr);
    }

    fn run(&self, flags: &[&str]) -> Running {
        transcript(self.controller.name(), &[&["run"], flags, &["&"]].concat(), "");
        self.controller.run(flags)
    }
}

fn say(sentence: &str) {
    println!("\n{sentence}");
}

fn transcript(program: &str, args: &[&str], output: &str) {
    let quoted = |arg: &&str| if arg.contains([' ', '[', '{', '\\']) { format!("'{arg}'") } else { (*arg).to_owned() };
    println!("\n  $ {program} {}", args.iter().map(quoted).collect::<Vec<_>>().join(" "));
    for line in output.lines() {
        println!("  {line}");
    }
}
