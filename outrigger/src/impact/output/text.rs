//! A report for a person: a table for a terminal, or Markdown for a pull request.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use outrigger_common::text::{counted, printable};

use super::super::{
    causes,
    model::GroupSet,
    policies::Direction,
    report::Report,
    rows::{EFFECTS, Effect, Row},
    words,
};
use crate::output::{BOLD, markdown, paint};

/// Also keeps a comment well within GitHub's limit of 65,536 characters.
const MOST_LINES: usize = 50;
const HEADER: [&str; 5] = ["Change", "Source", "Destination", "Ports", "Decided by"];

/// A row that both closes and opens ports has a line for each.
struct Line<'a> {
    row: &'a Row,
    effect: Effect,
    /// The source, the destination, the ports and the policies.
    cells: [String; 4],
}

pub fn table(report: &Report, verbose: bool) -> String {
    let (lines, ending) = lines(report, verbose);
    let mut page = String::new();
    for warning in &report.warnings {
        let _ = writeln!(
            page,
            "{}  {}",
            paint("WARNING", AnsiColor::Yellow.on_default().bold()),
            printable(&warning.message)
        );
    }
    page += if report.warnings.is_empty() { "" } else { "\n" };
    let header = [HEADER[1], HEADER[2], HEADER[3], HEADER[4]].map(str::to_uppercase);
    let width = |column: usize| {
        let cells = lines.iter().map(|line| &line.cells).chain([&header]).filter_map(|cells| cells.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or_default()
    };
    let [first, second, third] = [0, 1, 2].map(width);
    let aligned = |[source, destination, ports, policies]: &[String; 4], arrow| {
        format!("{source:first$}  {arrow}  {destination:second$}  {ports:third$}  {policies}")
    };
    if !lines.is_empty() {
        let _ = writeln!(page, "{}", paint(&format!("CHANGE  {}", aligned(&header, ' ')), BOLD));
    }
    for Line { row, effect, cells } in &lines {
        let (word, style) = label(*effect);
        let _ = writeln!(page, "{}  {}", paint(&format!("{word:6}"), style), aligned(cells, '→'));
        for (side, groups) in [("from", &row.sources), ("to", &row.destinations)].into_iter().filter(|_| verbose) {
            let _ = writeln!(page, "        {side}: {}", every_end(report, groups));
        }
    }
    let _ = writeln!(page, "{}{ending}", if lines.is_empty() { "" } else { "\n" });
    for (heading, items) in sections(report) {
        let _ = writeln!(page, "\n{}", paint(&format!("{heading}:"), BOLD));
        for item in items {
            let _ = writeln!(page, "  {}", printable(item));
        }
    }
    page
}

pub fn markdown(report: &Report, verbose: bool) -> String {
    let (lines, ending) = lines(report, verbose);
    let item = |text: &str| format!("- {}\n", markdown::escaped(&printable(text)));
    let mut page = "## Network policy impact\n\n".to_owned();
    if !report.warnings.is_empty() {
        let warnings: String = report.warnings.iter().map(|warning| item(&warning.message)).collect();
        let _ = writeln!(page, "### Warnings\n\n{warnings}");
    }
    if !lines.is_empty() {
        let rows = lines.iter().map(|line| {
            let cells = line.cells.iter().map(|cell| markdown::escaped(cell));
            std::iter::once(format!("**{}**", label(line.effect).0)).chain(cells).collect()
        });
        let _ = writeln!(page, "### Connections\n\n{}", markdown::table(&HEADER.map(str::to_owned), rows));
    }
    let _ = writeln!(page, "{ending}");
    for (heading, items) in sections(report) {
        let _ = write!(page, "\n### {heading}\n\n{}", items.iter().map(|it| item(it)).collect::<String>());
    }
    page
}

/// Also returns the sentences that follow them.
fn lines<'a>(report: &'a Report, verbose: bool) -> (Vec<Line<'a>>, String) {
    let [closes, opens] = EFFECTS.map(|effect| {
        let rows = report.rows.iter().filter_map(|row| Some((row, effect, row.change.delta(effect)?)));
        rows.collect::<Vec<_>>()
    });
    // Each effect gets its share, so that many lines of one can't hide the other.
    let share = |others: usize| if verbose { usize::MAX } else { MOST_LINES - others.min(MOST_LINES / 2) };
    let shown = closes.iter().take(share(opens.len())).chain(opens.iter().take(share(closes.len())));
    let lines = shown.map(|(row, effect, delta)| {
        let [sources, destinations] =
            [&row.sources, &row.destinations].map(|groups| words::ends(&report.model, groups));
        let cells = [sources, destinations, delta.ports.to_string(), decided_by(report, row, *effect)];
        Line { row, effect: *effect, cells: cells.map(|cell| printable(&cell)) }
    });
    let lines: Vec<_> = lines.collect();
    let first = match closes.len() + opens.len() - lines.len() {
        _ if lines.is_empty() && report.gaps.is_empty() => "No connection opens or closes. ".to_owned(),
        _ if lines.is_empty() => "No connection opens or closes between the workloads that could be read. ".to_owned(),
        0 => String::new(),
        more => format!("{} not shown; pass --verbose or -o json. ", counted(more, "more row is", "more rows are")),
    };
    (lines, first + &report.summary())
}

fn decided_by(report: &Report, row: &Row, effect: Effect) -> String {
    let sides = causes::of(&report.model, row, effect).into_iter().map(|(side, names)| (side, words::policies(names)));
    let named = match sides.collect::<Vec<_>>().as_slice() {
        [(_, egress), (_, ingress)] if egress == ingress => format!("{egress} (egress and ingress)"),
        sides => {
            let word = |side| if side == Direction::Egress { "egress" } else { "ingress" };
            sides.iter().map(|(side, names)| format!("{names} ({})", word(*side))).collect::<Vec<_>>().join("; ")
        }
    };
    if report.caveats.on(row).is_empty() { named } else { named + "; depends on the network plugin" }
}

fn every_end(Report { model, .. }: &Report, groups: &GroupSet) -> String {
    let workloads = words::workloads_in(model, groups).into_iter();
    let workloads = workloads.map(|it| printable(&format!("{}/{} ({})", it.namespace, it.name, it.kind)));
    workloads.chain(words::networks_in(model, groups).iter().map(ToString::to_string)).collect::<Vec<_>>().join(", ")
}

fn sections<'a>(report: &'a Report) -> impl Iterator<Item = (&'static str, &'a Vec<String>)> {
    [("Not checked", &report.gaps), ("Notes", &report.notes)].into_iter().filter(|(_, items)| !items.is_empty())
}

fn label(effect: Effect) -> (&'static str, Style) {
    match effect {
        Effect::Closes => ("CLOSES", AnsiColor::Red.on_default()),
        Effect::Opens => ("OPENS", AnsiColor::Green.on_default()),
    }
}
