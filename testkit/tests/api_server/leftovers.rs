//! However a program that uses testkit ends, its control plane ends too.

use std::{
    os::unix::process::CommandExt,
    process::{Command, Stdio},
};

use testkit::{tools, wait_eq, wait_until};

/// Starts the demo without the binaries that it needs, so that it panics once the cluster is up.
fn assert_nothing_is_left(ending: Option<&str>) {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = Command::new(env!("CARGO_BIN_EXE_demo"));
    demo.arg("/no/such/folder").env("TMPDIR", folder.path()).process_group(0);
    let mut demo = demo.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let processes = || {
        let all = tools::stdout(Command::new("ps").args(["-Aww", "-o", "args="]), "").unwrap();
        all.lines().filter(|line| line.contains(folder.path().to_str().unwrap())).map(str::to_owned).collect::<Vec<_>>()
    };
    wait_until("the API server to start", || processes().iter().any(|line| line.contains("kube-apiserver")));

    if let Some(kill) = ending {
        tools::stdout(Command::new("sh").args(["-c", &format!("{kill}{}", demo.id())]), "").unwrap();
    }
    assert!(!demo.wait().unwrap().success());
    wait_eq(processes, [""; 0]);
    wait_eq(|| std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_panic_leaves_nothing() {
    assert_nothing_is_left(None);
}

#[test]
fn ctrl_c_leaves_nothing() {
    assert_nothing_is_left(Some("kill -s INT -- -"));
}

#[test]
fn sigkill_leaves_nothing() {
    assert_nothing_is_left(Some("kill -s KILL "));
}
