//! The rows of a report in words, for a table.

use outrigger_common::text::{counted, printable};

use crate::{
    causes,
    model::GroupSet,
    policies::Direction,
    report::Report,
    rows::{EFFECTS, Effect, Row},
    words,
};

/// Also keeps a comment well within GitHub's limit of 65,536 characters.
const MOST_LINES: usize = 50;

/// A row that both closes and opens ports has a line for each.
pub struct Line<'a> {
    row: &'a Row,
    pub effect: Effect,
    /// The source, the destination, the ports and the policies.
    pub cells: [String; 4],
}

impl Line<'_> {
    /// All of its sources, and all of its destinations.
    pub fn ends(&self, report: &Report) -> [String; 2] {
        [&self.row.sources, &self.row.destinations].map(|groups| every_end(report, groups))
    }
}

/// With `verbose`, every row. Also returns the sentences that follow them.
pub fn lines<'a>(report: &'a Report, verbose: bool) -> (Vec<Line<'a>>, String) {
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
        _ if lines.is_empty() && report.has(Effect::Closes) => "No other connection opens or closes. ".to_owned(),
        _ if lines.is_empty() && report.gaps.is_empty() => "No connection opens or closes. ".to_owned(),
        _ if lines.is_empty() => "No change was found, but the result is incomplete. ".to_owned(),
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
