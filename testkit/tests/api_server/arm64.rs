//! The arm64 build works against the real API server.

use std::{fs, os::unix::fs::PermissionsExt};

use testkit::{Cluster, fixtures::jobs::Job, tools};

#[test]
#[ignore = "`make arm64` builds the binary, and runs this"]
fn job_ttl_ctl_finds_and_deletes_a_job_under_emulation() {
    let folder = tempfile::tempdir().unwrap();
    let (emulated, binary) = (folder.path().join("job-ttl-ctl"), tools::repo("dist/linux-arm64/job-ttl-ctl"));
    fs::write(&emulated, format!("#!/bin/sh\nexec qemu-aarch64 '{}' \"$@\"\n", binary.display())).unwrap();
    fs::set_permissions(&emulated, fs::Permissions::from_mode(0o755)).unwrap();

    let cluster = Cluster::shared();
    let namespace = cluster.namespace("arm64").name;
    let job = Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let controller = cluster.controller(emulated);

    let findings = controller.check(&["-n", &namespace]);
    assert_eq!(findings.iter().map(|finding| &finding.reason).collect::<Vec<_>>(), ["FinishedWithoutTtl"]);
    controller.once(&["-n", &namespace]);
    job.wait_until_gone();
}
