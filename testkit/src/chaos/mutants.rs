//! Shows that the suite can fail, by removing one safety check at a time from a copy of the source.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::{Plan, Selection, Subject};
use crate::tools;

pub struct Mutant {
    /// The check that is removed.
    pub name: &'static str,
    /// Below `common/src/`.
    pub file: &'static str,
    /// It occurs once in the file.
    pub original: &'static str,
    replacement: &'static str,
    controller: &'static str,
    /// The kind of fault that should expose it.
    fault: &'static str,
}

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        name: "patch-resource-version",
        file: "writer/mod.rs",
        original: r#"with_metadata(patch, "resourceVersion", decided_version(object)?)?"#,
        replacement: "patch",
        controller: "scan-status-ctl",
        fault: "Race",
    },
    Mutant {
        name: "delete-resource-version",
        file: "writer/mod.rs",
        original: "Some(decided_version(object)?.to_owned())",
        replacement: "None",
        controller: "job-ttl-ctl",
        fault: "Race",
    },
    Mutant {
        name: "delete-uid",
        file: "writer/mod.rs",
        original: "Some(object.uid().to_owned())",
        replacement: "None",
        controller: "job-ttl-ctl",
        fault: "Race",
    },
    Mutant {
        name: "live-read-of-evidence",
        file: "engine/worker.rs",
        original: "self.confirm(evidence, not_before).await?;",
        replacement: "",
        controller: "finalizer-guard",
        fault: "StaleView",
    },
    Mutant {
        name: "live-read-after-conflict",
        file: "engine/worker.rs",
        original: "self.refresh(object, Sequence::next()).await?;",
        replacement: "",
        controller: "job-ttl-ctl",
        fault: "StaleView",
    },
    Mutant {
        name: "plan-after-live-read",
        file: "engine/worker.rs",
        original: "self.decide_again(key, finding.id(), &evidence)",
        replacement: "Some(std::mem::replace(finding, Finding::fine(&finding.object, finding.reason, \"\")))",
        controller: "finalizer-guard",
        fault: "StaleView",
    },
    Mutant {
        name: "lease-check-in-writer",
        file: "writer/mod.rs",
        original: "self.limiter.leadership.lost()",
        replacement: "std::future::pending()",
        controller: "job-ttl-ctl",
        fault: "LeaderStalled",
    },
    Mutant {
        name: "lease-check-in-engine",
        file: "engine/mod.rs",
        original: " && self.limiter.leadership.holds()",
        replacement: "",
        controller: "job-ttl-ctl",
        fault: "Handover",
    },
    Mutant {
        name: "discovery-after-404",
        file: "client/discovery.rs",
        original: "Ok(false) => not_served,",
        replacement: "Ok(_) => not_served,",
        controller: "olm-csv-ctl",
        fault: "BareNotFound",
    },
    Mutant {
        name: "server-clock",
        file: "client/mod.rs",
        original: "self.clock.now()",
        replacement: "Timestamp::now()",
        controller: "job-ttl-ctl",
        fault: "ClockSkew",
    },
    Mutant {
        name: "retry-after",
        file: "client/failure.rs",
        original: "error.retry_after(wait)",
        replacement: "error",
        controller: "job-ttl-ctl",
        fault: "TooManyRequests",
    },
    Mutant {
        name: "etcd-restore-check",
        file: "watch/liveness.rs",
        original: "compare_versions(&latest, ours) == Some(Ordering::Less)",
        replacement: "false",
        controller: "job-ttl-ctl",
        fault: "EtcdRestored",
    },
    Mutant {
        name: "write-loop-limit",
        file: "writer/mod.rs",
        original: "self.limit_write_loops(place, object).await?;",
        replacement: "",
        controller: "netpol-ctl",
        fault: "WriteLoop",
    },
];

impl Mutant {
    /// Returns the runs that fail without the check.
    pub fn failing_runs(&self, copy: &SourceCopy) -> Vec<String> {
        let file = copy.0.join("common/src").join(self.file);
        let intact = fs::read_to_string(&file).expect("the file exists");
        fs::write(&file, intact.replace(self.original, self.replacement)).expect("the copy is writable");
        let mut build = Command::new("cargo");
        build
            .args(["build", "--locked", "--target-dir=target", "--workspace", "--bin", self.controller])
            .current_dir(&copy.0);
        let result = tools::stdout(&mut build, "");
        fs::write(&file, intact).expect("the copy is writable");
        result.unwrap_or_else(|error| panic!("{error}"));

        let mut subjects = Subject::all(&copy.0.join("target/debug"));
        subjects.retain(|subject| subject.controller == self.controller);
        let plan = Plan { seed: 1, selection: Selection::Runs(60), only: vec![self.fault.to_owned()], clusters: 3 };
        let failed = plan.execute(&subjects).into_iter().filter(|run| !run.passed);
        failed.map(|run| format!("{} under {}", run.controller, run.disturbance)).collect()
    }
}

/// The tracked files of the checkout, in `target/mutants`. Its build folder is kept for the next time.
pub struct SourceCopy(PathBuf);

impl SourceCopy {
    pub fn create() -> Self {
        let repo = tools::repo("");
        let files = tools::stdout(Command::new("git").args(["ls-files", "-z"]).current_dir(&repo), "");
        let copy = tools::repo("target/mutants");
        // A file that has left the checkout since the last time can break the build.
        let earlier = fs::read_dir(&copy).into_iter().flatten().flatten().map(|entry| entry.path());
        for folder in earlier.filter(|path| path.is_dir() && !path.ends_with("target")) {
            fs::remove_dir_all(folder).expect("target is writable");
        }
        for file in files.expect("a git checkout").split_terminator('\0').map(Path::new) {
            fs::create_dir_all(copy.join(file).parent().expect("inside the copy")).expect("target is writable");
            fs::copy(repo.join(file), copy.join(file)).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        }
        Self(copy)
    }
}
