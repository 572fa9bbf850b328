//! Runs the commands that a page of the docs shows, and compares their output with the page's.
//!
//! - A `console` block is run, and each line that starts with `$ ` is a command. It must succeed unless it prints a
//!   result. An `sh` block is not run, and may have only commands that can't run on the test control plane.
//! - A `yaml` block that starts with a comment such as `# values.yaml` is saved under that name first.
//! - One that starts with `# Changes to deny.yaml` edits that file's `spec`. It appends to a list, and replaces any
//!   other field.
//! - In the output, `...` matches any text. Timestamps, ages, the widths of columns and the order of log lines may differ.

use std::{
    fs,
    os::unix::fs::symlink,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::tools;

/// These need a compiler, a registry, a kubelet or the Prometheus Operator.
const CANNOT_RUN: [&str; 6] =
    ["cargo install ", "make ", " logs ", "/proxy/", " rollout status ", "kubectl get prometheus "];

/// A user's shell, in a folder that looks like the checkout. Files that one page saves are there for the next.
pub struct Terminal {
    kubeconfig: PathBuf,
    folder: TempDir,
}

impl Terminal {
    pub fn new(kubeconfig: impl Into<PathBuf>) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        for name in ["charts", "kustomize", "netpol-ctl"] {
            symlink(tools::repo(name), folder.path().join(name)).expect("the folder is writable");
        }
        Self { kubeconfig: kubeconfig.into(), folder }
    }

    /// Follows a page from top to bottom. Returns each command whose output the page does not show, with what it
    /// really printed.
    #[must_use]
    pub fn follow(&self, page: &str) -> String {
        let text = fs::read_to_string(tools::repo(page)).unwrap_or_else(|error| panic!("{page}: {error}"));
        assert!(text.contains("```console\n$ "), "{page} has no console block");
        let mut differences = Vec::new();
        for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            match language {
                "yaml" => self.save(block),
                "console" => {
                    differences
                        .extend(format!("\n{block}").split("\n$ ").skip(1).filter_map(|step| self.compare(step)));
                }
                "sh" => {
                    let can_run = |line: &&str| !CANNOT_RUN.iter().any(|words| line.contains(words));
                    let commands = block.lines().filter(can_run);
                    differences
                        .extend(commands.map(|line| format!("{line}\nThis can run, so put it in a console block.\n")));
                }
                _ => {}
            }
        }
        differences.iter().map(|difference| format!("In {page}:\n{difference}\n")).collect::<Vec<_>>().concat()
    }

    /// Runs a command that sets up what a page assumes.
    #[track_caller]
    pub fn prepare(&self, command: &str) {
        let output = self.run(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// `step` is a command, and then the output that the page shows.
    fn compare(&self, step: &str) -> Option<String> {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let output = self.run(command);
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let has_failed = stdout.is_empty() && !output.status.success();
        (has_failed || !matches(shown, &stdout)).then(|| format!("$ {command}\n{stdout}\nStandard error: {stderr}"))
    }

    fn save(&self, block: &str) {
        let Some(comment) = block.lines().next().and_then(|line| line.strip_prefix("# ")) else { return };
        if let Some(name) = comment.strip_prefix("Changes to ") {
            let file = self.folder.path().join(name);
            let mut manifest = tools::yaml(&fs::read_to_string(&file).expect("the page created the file")).remove(0);
            edit_spec(&mut manifest, &tools::yaml(block)[0]);
            fs::write(file, manifest.to_string()).expect("the folder is writable");
        } else if !comment.contains(' ') {
            let file = self.folder.path().join(comment);
            fs::create_dir_all(file.parent().expect("inside the folder")).expect("the folder is writable");
            fs::write(file, block).expect("the folder is writable");
        }
    }

    fn run(&self, command: &str) -> Output {
        let programs = [tools::built(crate::CONTROLLERS[0]), tools::command("kubectl").get_program().into()];
        let [ours, pinned] = programs.map(|program| program.with_file_name("").display().to_string());
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", format!("{ours}:{pinned}:/usr/bin:/bin")).env("KUBECONFIG", &self.kubeconfig);
        shell.env("HOME", self.folder.path()).current_dir(self.folder.path()).args(["-c", command]);
        tools::output(&mut shell, b"")
    }
}

fn edit_spec(manifest: &mut Value, changes: &Value) {
    for (field, value) in changes["spec"].as_object().expect("the changes have a spec") {
        match (&mut manifest["spec"][field], value) {
            (Value::Array(list), Value::Array(more)) => list.extend_from_slice(more),
            (old, new) => *old = new.clone(),
        }
    }
}

fn matches(shown: &str, printed: &str) -> bool {
    let (shown, printed) = (normalise(shown), normalise(printed));
    let mut parts = shown.split("...").map(str::trim).collect::<Vec<_>>().into_iter();
    let Some(mut rest) = parts.next().and_then(|first| printed.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

fn normalise(text: &str) -> String {
    let is_time = |word: &str| {
        let word = word.trim_end_matches([',', '.', ':', ';', ')']);
        let is_age =
            word.ends_with(['s', 'm', 'h', 'd']) && word.chars().all(|c| c.is_ascii_digit() || "smhd".contains(c));
        word.starts_with(|c: char| c.is_ascii_digit()) && (is_age || word.parse::<jiff::Timestamp>().is_ok())
    };
    let normalise_line = |line: &str| {
        let words = line.split_whitespace().map(|word| if is_time(word) { "TIME" } else { word });
        words.collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = text.lines().map(normalise_line).filter(|line| !line.is_empty()).collect();
    // Actions run in parallel, so they are logged in any order.
    if lines.iter().all(|line| line.starts_with("TIME INFO ")) {
        lines.sort();
    }
    lines.join(" ")
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn only_times_widths_elided_text_and_the_order_of_log_lines_may_differ() {
        assert!(matches("a  3d ago\n...\nc 2030-01-01T00:00:00Z", "a 2h5m ago\nb\nc 2031-01-01T00:00:00Z\n"));
        assert!(matches("1s INFO a\n2s INFO b", "1s INFO b\n2s INFO a") && !matches("a\nb", "b\na"));
        for (shown, printed) in
            [("2 Jobs", "3 Jobs"), ("a", "a b"), ("", "a"), ("a ... c", "a b"), ("... b ... a ...", "a b")]
        {
            assert!(!matches(shown, printed), "{shown:?} matched {printed:?}");
        }
    }
}
