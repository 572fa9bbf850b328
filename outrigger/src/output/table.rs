//! A report for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use outrigger_common::{
    Severity,
    text::{broken_up, printable},
};

use super::{
    BOLD, paint, pasteable,
    rows::{self, Row},
    summary,
};
use crate::report::{Report, Status};

const PLAIN: Style = Style::new();

type Cell = (String, Style);

struct Page {
    text: String,
}

pub fn render(report: &Report, verbose: bool) -> String {
    let mut page = Page { text: String::new() };
    page.summary(report);
    let rows = rows::findings(report, verbose);
    if rows.is_empty() {
        let _ = writeln!(page.text, "\n{}", summary::no_findings(report));
    } else {
        page.findings(&rows, verbose);
    }
    for (heading, lines) in summary::sections(report, &rows) {
        let lines: Vec<_> = lines.iter().map(|line| broken_up(line, "    ")).collect();
        let _ = writeln!(page.text, "\n{}\n  {}", paint(&format!("{heading}:"), BOLD), lines.join("\n  "));
    }
    let _ = writeln!(page.text, "\n{}", paint(&summary::signature(report), Style::new().dimmed()));
    page.text
}

impl Page {
    fn summary(&mut self, report: &Report) {
        let columns = summary::columns(report);
        let names = std::iter::once("CLUSTER".to_owned()).chain(columns.iter().map(|it| it.to_string().to_uppercase()));
        let mut table = vec![names.map(|name| (name, BOLD)).collect()];
        for cluster in &report.clusters {
            let cells = summary::cells(cluster, &columns).map(summary_cell);
            table.push(std::iter::once((printable(&cluster.name), PLAIN)).chain(cells).collect());
        }
        for line in aligned(&table) {
            let _ = writeln!(self.text, "{line}");
        }
    }

    fn findings(&mut self, rows: &[Row], verbose: bool) {
        let header =
            ["SEVERITY", "CLUSTER", "NAMESPACE", "OBJECT", "REASON", "AGE"].map(|name| (name.to_owned(), BOLD));
        let cells = rows.iter().map(|row| {
            let severity = (row.severity.to_owned(), colour(row.example.severity));
            let [cluster, namespace, object] =
                [&row.cluster, &row.namespace, &row.object].map(|text| (text.clone(), PLAIN));
            vec![severity, cluster, namespace, object, (row.example.reason.to_string(), BOLD), (row.age.clone(), PLAIN)]
        });
        let mut lines = aligned(&std::iter::once(header.to_vec()).chain(cells).collect::<Vec<_>>()).into_iter();
        let _ = writeln!(self.text, "\n{}", lines.next().unwrap_or_default());
        for (line, row) in lines.zip(rows) {
            let _ = writeln!(self.text, "{line}\n  {}", broken_up(&row.message, "  "));
            for detail in row.example.detail.iter().filter(|_| verbose) {
                let _ = writeln!(self.text, "    {}", broken_up(detail, "      "));
            }
            for (place, (sentences, commands)) in row.example.fix.paragraphs.iter().enumerate() {
                let lead = if place == 0 { "Fix: " } else { "" };
                let _ = writeln!(self.text, "  {lead}{}", broken_up(sentences, "  "));
                self.text += &pasteable(commands, "    ");
            }
        }
    }
}

fn aligned(table: &[Vec<Cell>]) -> Vec<String> {
    let width =
        |column| table.iter().filter_map(|row| row.get(column)).map(|(text, _): &Cell| text.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<Cell>| {
        let mut line = String::new();
        for ((text, style), width) in row.iter().zip(&widths) {
            line += &paint(text, *style);
            line += &" ".repeat(width - text.chars().count() + 3);
        }
        line.trim_end().to_owned()
    };
    table.iter().map(line).collect()
}

fn summary_cell(summary::Cell { text, status, worst }: summary::Cell) -> Cell {
    let style = match (status, worst) {
        (_, Some(Severity::Error)) => colour(Severity::Error),
        (Status::NotChecked, _) => AnsiColor::Magenta.on_default(),
        (_, Some(severity)) => colour(severity),
        (Status::NotInstalled, None) => Style::new().dimmed(),
        (Status::Checked, None) => AnsiColor::Green.on_default(),
    };
    (text, style)
}

fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Info => AnsiColor::Blue.on_default(),
    }
}
