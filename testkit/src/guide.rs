//! Runs the commands that a page of the docs shows, and compares their output with the page's.
//!
//! - A `console` block is run, and each line that starts with `$ ` is a command. An `sh` block is not.
//! - A `yaml` block that starts with a comment such as `# values.yaml` is saved under that name first.
//! - In the output, `...` stands for any text. Timestamps, ages and the widths of columns may differ.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use crate::tools;

/// Follows a page from top to bottom, in a folder that looks like the checkout. Returns each command whose output the
/// page does not show, with what it really printed.
#[must_use]
pub fn follow(kubeconfig: &Path, page: &str) -> String {
    let text = fs::read_to_string(tools::repo(page)).unwrap_or_else(|error| panic!("{page}: {error}"));
    let folder = tempfile::tempdir().expect("a temporary folder");
    for name in ["charts", "kustomize"] {
        symlink(tools::repo(name), folder.path().join(name)).expect("the folder is writable");
    }
    let (mut commands, mut differences) = (0, Vec::new());
    for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language == "yaml" {
            save(folder.path(), block);
        } else if language == "console" {
            for step in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let (stdout, stderr) = run(kubeconfig, folder.path(), command);
                if !matches(shown, &stdout) {
                    differences.push(format!("In {page}:\n$ {command}\n{stdout}\nStandard error: {stderr}\n"));
                }
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "{page} has no console block");
    differences.concat()
}

fn save(folder: &Path, block: &str) {
    let name = block.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| !name.contains(' '));
    if let Some(file) = name.map(|name| folder.join(name)) {
        fs::create_dir_all(file.parent().expect("inside the folder")).expect("the folder is writable");
        fs::write(file, block).expect("the folder is writable");
    }
}

fn run(kubeconfig: &Path, folder: &Path, command: &str) -> (String, String) {
    let programs = [tools::built(crate::CONTROLLERS[0]), tools::command("kubectl").get_program().into()];
    let [ours, pinned] = programs.map(|program| program.with_file_name("").display().to_string());
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", format!("{ours}:{pinned}:/usr/bin:/bin"));
    shell.env("HOME", folder).env("KUBECONFIG", kubeconfig).current_dir(folder).args(["-c", command]);
    let output = tools::output(&mut shell, b"");
    (String::from_utf8_lossy(&output.stdout).into_owned(), String::from_utf8_lossy(&output.stderr).into_owned())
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
    let words = text.split_whitespace().map(|word| if is_time(word) { "TIME" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn only_times_widths_and_elided_text_may_differ() {
        assert!(matches("a  3d ago\n...\nc 2030-01-01T00:00:00Z", "a 2h5m ago\nb\nc 2031-01-01T00:00:00Z\n"));
        for (shown, printed) in
            [("2 Jobs", "3 Jobs"), ("a", "a b"), ("", "a"), ("a ... c", "a b"), ("... b ... a ...", "a b")]
        {
            assert!(!matches(shown, printed), "{shown:?} matched {printed:?}");
        }
    }
}
