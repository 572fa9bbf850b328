//! A diagnosis for a terminal: the tree, and then the fixes in the order to apply them.

use std::fmt::Write;

use anstyle::Style;
use outrigger_common::{Diagnosis, Fix, kinds, text::broken_up};

use super::{BOLD, paint, pasteable};
use crate::{
    fix::PrintedFix,
    label::{full_label, label},
    tally::grouped,
};

/// Similar blockers or commands beyond this number are only counted.
const MOST_ALIKE: usize = 3;

pub fn render(root @ Diagnosis { not_checked, .. }: &Diagnosis) -> String {
    let mut text = String::new();
    let home = root.object.namespace().or(root.object.resource().is(&kinds::NAMESPACES).then(|| root.object.name()));
    branch(&mut text, &[root], home, "", "");
    text += &fixes(root.deepest_first().into_iter().flat_map(|it| &it.fix));
    if !not_checked.is_empty() {
        let _ = writeln!(text, "\n{}\n  {}", paint("Not checked:", BOLD), not_checked.join("\n  "));
    }
    text
}

/// Fixes with the same words share them. Each starts with an empty line.
pub fn fixes<'a>(fixes: impl IntoIterator<Item = &'a Fix>) -> String {
    let mut text = String::new();
    let all: Vec<_> = fixes.into_iter().map(|fix| PrintedFix::from(fix).paragraphs).collect();
    for alike in grouped(all.iter(), |paragraphs| paragraphs.iter().map(|(text, _)| text).collect::<Vec<_>>()) {
        text.push('\n');
        for (place, (sentences, _)) in alike.first().into_iter().copied().flatten().enumerate() {
            let _ = writeln!(text, "{}", broken_up(sentences, ""));
            let commands = alike.iter().filter_map(|it| Some(&it.get(place)?.1)).filter(|it| !it.is_empty());
            let commands = grouped(commands, |commands| *commands);
            text.extend(commands.iter().filter_map(|same| same.first()).take(MOST_ALIKE).map(|it| pasteable(it, "  ")));
            if commands.len() > MOST_ALIKE {
                let _ = writeln!(text, "  # and {} more, which -o json lists", commands.len() - MOST_ALIKE);
            }
        }
    }
    text
}

/// `lead` starts the row's own line, and `indent` the lines below it. The first of the row stands for the others.
fn branch(text: &mut String, row: &[&Diagnosis], home: Option<&str>, lead: &str, indent: &str) {
    let Some(blocker) = row.first() else { return };
    let name = if blocker.object.namespace() == home { label(&blocker.object) } else { full_label(&blocker.object) };
    let name = match row.len() {
        1 => paint(&name, BOLD),
        count => format!("{count} × pod, such as {},", paint(&name, BOLD)),
    };
    let _ = writeln!(text, "{lead}{name} {}", blocker.state);
    let rail = if blocker.causes.is_empty() { ' ' } else { '│' };
    for sentences in &blocker.evidence {
        for line in broken_up(sentences, "  ").split('\n') {
            let _ = writeln!(text, "{indent}{rail} {}", paint(line, Style::new().dimmed()));
        }
    }
    let groups = grouped(blocker.causes.iter(), |child| {
        let below: Vec<_> = child.causes.iter().map(|below| below.reason).collect();
        (child.reason, child.object.resource(), child.finalizer.as_ref().map(|it| &it.name), below)
    });
    for (place, alike) in groups.iter().enumerate() {
        let alike = rows(alike);
        let is_last_group = place + 1 == groups.len();
        for (number, child) in alike.iter().enumerate().take(MOST_ALIKE + 1) {
            let is_count = number == MOST_ALIKE && alike.len() > MOST_ALIKE + 1;
            let is_last = is_last_group && (is_count || number + 1 == alike.len());
            let (fork, rail) = if is_last { ("└─", ' ') } else { ("├─", '│') };
            if is_count {
                let rest: usize = alike.iter().skip(MOST_ALIKE).map(Vec::len).sum();
                let _ = writeln!(text, "{indent}{fork} and {rest} more like these");
            } else {
                branch(text, child, home, &format!("{indent}{fork} "), &format!("{indent}{rail}  "));
            }
        }
    }
}

/// Pods share a row if they have one signature or differ only in their ages, and if the same other objects are their root causes.
fn rows<'a>(alike: &[&'a Diagnosis]) -> Vec<Vec<&'a Diagnosis>> {
    if !alike.iter().all(|it| it.object.resource().is(&kinds::PODS)) {
        return alike.iter().map(|it| vec![*it]).collect();
    }
    grouped(alike.iter().copied(), |pod| {
        let roots =
            pod.deepest_first().into_iter().filter(|it| it.causes.is_empty() && it.object.key() != pod.object.key());
        let roots: Vec<_> = roots.map(|it| full_label(&it.object)).collect();
        (pod.signature.clone().unwrap_or_else(|| pod.state.replace(|letter: char| letter.is_ascii_digit(), "")), roots)
    })
}
