//! Flags, help and completion.

use std::{collections::BTreeSet, fs, process::Command};

use testkit::{docs, tools};

use crate::{command, run};

#[test]
fn flags_that_make_no_sense_are_refused() {
    let cases = [
        ("check", "no-such-kubeconfig"),
        ("check --from must-gather --context prod", "can't be combined"),
        ("check --all-contexts --context prod", "can't be combined"),
        ("check --assume-complete", "--from"),
        ("check --from must-gather --as-of yesterday", "such as 2026-03-01T12:00:00Z"),
        ("check --only job", "jobs"),
        ("check --timeout 0s", "longer than 0s"),
    ];
    for (args, words) in cases {
        run(&mut command(&args.split(' ').collect::<Vec<_>>())).assert_refused(words);
    }
}

#[test]
fn the_docs_name_every_flag() {
    let help = |args: &[&str]| run(command(args).arg("--help")).stdout;
    let overview = help(&[]);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let subcommands = listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let helps: Vec<_> = subcommands.map(|name| help(&[name])).collect();
    assert!(helps.iter().all(|help| help.contains("Examples:")));
    let lines = helps.iter().flat_map(|help| help.lines());
    let declarations = lines.filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    let flags: BTreeSet<_> = declarations.filter_map(|line| docs::words(line, "--").next()).collect();
    let page = ["docs/outrigger.md", "docs/impact.md"].map(|it| fs::read_to_string(tools::repo(it)).unwrap()).concat();
    let documented: BTreeSet<_> = docs::words(&page, "--").chain(["--help".to_owned()]).collect();
    assert_eq!(flags.difference(&documented).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn bash_completes_a_flag() {
    let script = run(&mut command(&["completion", "bash"])).stdout
        + "COMP_WORDS=(outrigger check --fail); COMP_CWORD=2; _outrigger outrigger --fail check; echo $COMPREPLY";
    assert_eq!(tools::stdout(&mut Command::new("bash"), &script).unwrap(), "--fail-on\n");
}

#[cfg(unix)]
#[test]
fn a_plugin_prints_its_own_commands_as_kubectl_runs_them() {
    let folder = tempfile::tempdir().unwrap();
    let plugin = folder.path().join("kubectl-outrigger");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_outrigger"), &plugin).unwrap();
    let mut why = std::process::Command::new(plugin);
    why.args(["why", "pod/mail", "-n=shop", "--from"]).arg(testkit::tools::repo("outrigger/tests/why/admission.yaml"));
    assert!(run(&mut why).stdout.contains("\n  kubectl outrigger why pod/mail -n shop --probe\n"));
}

#[cfg(unix)]
#[test]
fn kubectl_runs_it_as_a_plugin() {
    let folder = tempfile::tempdir().unwrap();
    let plugin = folder.path().join("kubectl-outrigger");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_outrigger"), &plugin).unwrap();
    let help = run(Command::new(plugin).args(["check", "--help"])).stdout;
    assert!(help.contains("Usage: kubectl outrigger check"), "{help}");
}
