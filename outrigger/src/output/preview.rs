//! Prints the preview of a deletion for a terminal, a pull request or a program.

use std::{collections::HashSet, fmt::Write};

use anstyle::AnsiColor;
use outrigger_common::{
    Diagnosis, Fatal, ObjectRef, Reason,
    text::{LONGEST_LINE, broken_up, counted, printable},
};
use outrigger_impact::Report;
use serde::Serialize;

use super::{BOLD, Format, impact, markdown, paint, tree};
use crate::{fix::PrintedFix, label::full_label, preview::Preview, tally};

/// Further rows of one section are only counted.
const MOST_ROWS: usize = 20;

/// `connections` is for the NetworkPolicies that are deleted.
pub fn render(preview: &Preview, connections: Option<&Report>, format: Format, verbose: bool) -> Result<String, Fatal> {
    let of_policies =
        |page: fn(&Report, bool) -> String| connections.map_or(String::new(), |it| format!("\n{}", page(it, verbose)));
    Ok(match format {
        Format::Table => table(preview, verbose) + &of_policies(impact::table),
        Format::Markdown => in_markdown(preview, verbose) + &of_policies(impact::markdown),
        Format::Json => json(preview, connections)?,
    })
}

pub fn table(preview: &Preview, verbose: bool) -> String {
    let mut page = String::new();
    let sections = [
        ("DELETES", BOLD, deletes(preview, verbose)),
        ("HANGS", AnsiColor::Red.on_default().bold(), texts(&preview.hangs, verbose)),
        ("STRANDS", AnsiColor::Yellow.on_default().bold(), texts(&preview.stranded, verbose)),
    ];
    for (heading, style, lines) in sections {
        for (place, line) in lines.iter().flat_map(|text| text.lines()).enumerate() {
            let _ = writeln!(page, "{}{line}", paint(&format!("{:10}", if place == 0 { heading } else { "" }), style));
        }
    }
    page.extend(all_clear(preview).map(|sentence| format!("\n{sentence}\n")));
    // One command can resolve several problems, and would fail the second time.
    let mut seen = HashSet::new();
    let is_new = |it: &&Diagnosis| printed_fix(it).command.is_none_or(|command| seen.insert(command));
    page += &tree::fixes(preview.hangs.iter().chain(&preview.stranded).filter(is_new).flat_map(|it| &it.fix));
    for (heading, lines) in closing(preview) {
        let _ = writeln!(page, "\n{}\n  {}", paint(&format!("{heading}:"), BOLD), lines.join("\n  "));
    }
    page
}

fn in_markdown(preview: &Preview, verbose: bool) -> String {
    let list =
        |lines: &[String]| lines.iter().fold(String::new(), |list, it| list + "- " + &markdown::escaped(it) + "\n");
    let mut page = format!("## Deletion impact\n\n### Deletes\n\n{}", list(&deletes(preview, verbose)));
    for (heading, harms) in
        [("Hangs", &preview.hangs), ("Strands", &preview.stranded)].into_iter().filter(|(_, it)| !it.is_empty())
    {
        let (rows, more) = rows(harms, verbose);
        let cells = rows.iter().map(|(objects, first)| {
            let texts = [objects, first.reason.as_str(), &first.state].map(markdown::escaped);
            texts.into_iter().chain([markdown::fix(&printed_fix(first))]).collect()
        });
        let table = markdown::table(&["Object", "Reason", "Message", "Fix"].map(str::to_owned), cells);
        let is_folded = rows.len() < harms.len();
        let hint = is_folded.then(|| "A row's fix is for its first object. With -v, each object has a row.".to_owned());
        let _ = write!(page, "\n### {heading}\n\n{table}");
        page.extend(more.into_iter().chain(hint).map(|line| format!("\n{line}\n")));
    }
    page.extend(all_clear(preview).map(|sentence| format!("\n{sentence}\n")));
    for (heading, lines) in closing(preview) {
        let _ = write!(page, "\n### {heading}\n\n{}", list(&lines));
    }
    page
}

fn deletes(Preview { deleted, deleted_later, losses, .. }: &Preview, verbose: bool) -> Vec<String> {
    let mut headline = counted(deleted.len() + deleted_later.len(), "object", "objects");
    if !losses.erased.is_empty() {
        let claims = counted(losses.erased.len(), "claim whose volume is", "claims whose volumes are");
        headline = format!("{headline}, among them {claims} then erased");
    }
    let listed = |objects: &[ObjectRef], lead: &str| match objects {
        [] => Vec::new(),
        _ if verbose => objects.iter().map(|object| format!("{lead}{}", full_label(object))).collect(),
        _ => vec![format!("{lead}{}", tally::kinds(objects))],
    };
    let has_losses = !(losses.lines.is_empty() && losses.cleanups.is_empty());
    let lead = match (deleted_later.is_empty(), has_losses) {
        (false, _) if !verbose => "at once, ",
        (true, true) if !verbose => "in all, ",
        _ => "",
    };
    let losses = losses.lines.iter().chain(&losses.cleanups).map(|line| printable(line));
    [headline]
        .into_iter()
        .chain(losses)
        .chain(listed(deleted, lead))
        .chain(listed(deleted_later, "once nothing hangs, "))
        .collect()
}

/// The objects of each row with the first as an example, and a line for the rows that are left out.
fn rows(harms: &[Diagnosis], verbose: bool) -> (Vec<(String, &Diagnosis)>, Option<String>) {
    let groups = tally::grouped(harms.iter().enumerate(), |(place, it)| (&it.state, verbose.then_some(*place)));
    let shown = if verbose { groups.len() } else { MOST_ROWS };
    let more: usize = groups.iter().skip(shown).map(Vec::len).sum();
    let rows = groups
        .iter()
        .take(shown)
        .filter_map(|alike| Some((tally::kinds(alike.iter().map(|(_, it)| &it.object)), alike.first()?.1)));
    (rows.collect(), (more > 0).then(|| format!("and {more} more, which -v lists")))
}

fn texts(harms: &[Diagnosis], verbose: bool) -> Vec<String> {
    let (rows, more) = rows(harms, verbose);
    let lines = rows.into_iter().flat_map(|(objects, first)| {
        let is_long = objects.len() + first.state.len() > LONGEST_LINE;
        let gap = if is_long { "\n  " } else { " " };
        let evidence = first.evidence.iter().map(|it| format!("  {}", broken_up(it, "  ")));
        [format!("{objects}:{gap}{}", broken_up(&first.state, "  "))].into_iter().chain(evidence)
    });
    lines.chain(more).collect()
}

fn all_clear(preview: &Preview) -> Option<&'static str> {
    (preview.hangs.is_empty() && preview.stranded.is_empty()).then_some(if preview.not_checked.is_empty() {
        "Nothing hangs, and nothing is stranded."
    } else {
        "Not everything was checked. In the rest, nothing hangs and nothing is stranded."
    })
}

fn closing(preview: &Preview) -> impl Iterator<Item = (&'static str, Vec<String>)> {
    let sections = [("Not checked", &preview.not_checked), ("Notes", &preview.losses.notes)];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    sections.map(|(heading, lines)| (heading, lines.iter().map(|line| printable(line)).collect()))
}

fn printed_fix(diagnosis: &Diagnosis) -> PrintedFix {
    diagnosis.fix.as_ref().unwrap_or(&diagnosis.reason.fix()).into()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Json<'a> {
    deleted: Vec<Named<'a>>,
    deleted_later: Vec<Named<'a>>,
    erased_volumes: Vec<Named<'a>>,
    hangs: Vec<Harm<'a>>,
    stranded: Vec<Harm<'a>>,
    #[serde(flatten)]
    connections: outrigger_impact::Json<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Named<'a> {
    api_version: String,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
struct Harm<'a> {
    #[serde(flatten)]
    object: Named<'a>,
    reason: Reason,
    message: &'a str,
    evidence: &'a [String],
    #[serde(flatten)]
    fix: PrintedFix,
}

fn json(preview: &Preview, connections: Option<&Report>) -> serde_json::Result<String> {
    let mut connections = connections.map(outrigger_impact::json).unwrap_or_default();
    connections.notes.extend(preview.losses.notes.iter().chain(&preview.losses.cleanups));
    connections.not_checked.extend(&preview.not_checked);
    let json = Json {
        deleted: preview.deleted.iter().map(Named::from).collect(),
        deleted_later: preview.deleted_later.iter().map(Named::from).collect(),
        erased_volumes: preview.losses.erased.iter().map(|[_, volume]| volume.into()).collect(),
        hangs: preview.hangs.iter().map(Harm::from).collect(),
        stranded: preview.stranded.iter().map(Harm::from).collect(),
        connections,
    };
    Ok(serde_json::to_string_pretty(&json)? + "\n")
}

impl<'a> From<&'a ObjectRef> for Named<'a> {
    fn from(object: &'a ObjectRef) -> Self {
        let resource = object.resource();
        Self {
            api_version: resource.api_version(),
            kind: &resource.kind,
            namespace: object.namespace(),
            name: object.name(),
        }
    }
}

impl<'a> From<&'a Diagnosis> for Harm<'a> {
    fn from(diagnosis @ Diagnosis { object, reason, state, evidence, .. }: &'a Diagnosis) -> Self {
        Self { object: object.into(), reason: *reason, message: state, evidence, fix: printed_fix(diagnosis) }
    }
}
