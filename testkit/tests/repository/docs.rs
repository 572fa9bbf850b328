//! The docs keep up with the code.

use testkit::{CONTROLLERS, docs, tools};

#[test]
fn each_controllers_page_names_the_flags_and_metrics_that_exist() {
    for controller in CONTROLLERS {
        docs::assert_current(tools::built(controller).to_str().unwrap());
    }
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut links = 0;
    for page in tools::files_in(&tools::repo("docs"))
        .into_iter()
        .chain(["README.md", "CONTRIBUTING.md", "SECURITY.md"].map(tools::repo))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(file.exists(), "{page:?} links to {target}");
            let has_heading =
                || std::fs::read_to_string(&file).unwrap().lines().filter_map(anchor_of).any(|id| id == anchor);
            assert!(anchor.is_empty() || has_heading(), "{page:?} links to {target}");
            links += 1;
        }
    }
    assert!(links > 30);
}

/// The id that GitHub gives a heading.
fn anchor_of(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    Some(title.chars().filter(|character| character.is_alphanumeric() || "-_".contains(*character)).collect())
}
