//! The rows of findings that the table and Markdown share. All their text is printable, and none is escaped yet.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{
    Severity, duration,
    text::{enumerated, printable},
};

use crate::{
    report::{ClusterReport, Finding, Report},
    tally::grouped,
};

/// More similar findings than this in one cluster become one row.
const MOST_LIKE_ROWS: usize = 5;
pub const MOST_NAMED_CLUSTERS: usize = 10;

/// One finding, or many similar ones with the first as an example.
pub struct Row<'a> {
    pub severity: &'static str,
    pub cluster: String,
    pub namespace: String,
    pub object: String,
    /// How long the oldest has lasted.
    pub age: String,
    pub message: String,
    pub example: &'a Finding,
    pub is_folded: bool,
}

type Found<'a> = (&'a ClusterReport, &'a Finding);

/// The most severe come first, whichever cluster they are in.
pub fn findings(report: &Report, verbose: bool) -> Vec<Row<'_>> {
    let mut like = BTreeMap::<_, Vec<Found>>::new();
    for (place, cluster) in report.clusters.iter().enumerate() {
        for finding in &cluster.findings {
            // Nobody has to act on these, so each kind of them takes one row for the whole fleet.
            let place = (verbose || finding.severity != Severity::Info).then_some(place);
            let key = (finding.severity, place, finding.check, finding.reason.as_str(), &finding.kind);
            like.entry(key).or_default().push((cluster, finding));
        }
    }
    let groups = like.iter().flat_map(|((severity, ..), found)| {
        let is_folded = !verbose && (*severity == Severity::Info || found.len() > MOST_LIKE_ROWS);
        found.chunks(if is_folded { found.len() } else { 1 })
    });
    if verbose {
        return groups.filter_map(|found| row(report, found)).chain(ignored(report)).collect();
    }
    let same_in_any_cluster = grouped(groups, |found| {
        let namespaces: BTreeSet<_> = found.iter().map(|(_, it)| &it.namespace).collect();
        let name = found.first().filter(|_| found.len() == 1).map(|(_, it)| &it.name);
        found.first().map(|(_, it)| (it.severity, it.check, it.reason.as_str(), &it.kind, namespaces, name))
    });
    same_in_any_cluster.into_iter().filter_map(|same| row(report, &same.concat())).collect()
}

fn ignored(report: &Report) -> impl Iterator<Item = Row<'_>> {
    let all = report.clusters.iter().flat_map(|cluster| cluster.ignored.iter().map(move |it| (cluster, it)));
    all.filter_map(|(cluster, ignored)| {
        let row = row(report, &[(cluster, &ignored.finding)])?;
        let message = format!("{} (ignored: {})", row.message, ignored.note);
        Some(Row { severity: "ignored", message, ..row })
    })
}

fn row<'a>(report: &Report, found: &[Found<'a>]) -> Option<Row<'a>> {
    let &(home, example) = found.first()?;
    let namespaces: BTreeSet<_> = found.iter().map(|(_, finding)| &finding.namespace).collect();
    let namespace = match namespaces.len() {
        1 => printable(example.namespace.as_deref().unwrap_or("-")),
        several => format!("{several} namespaces"),
    };
    let name = printable(&format!("{}/{}", example.kind.to_lowercase(), example.name));
    let is_one_object = namespaces.len() == 1 && found.iter().all(|(_, finding)| finding.name == example.name);
    let object = if is_one_object { name.clone() } else { printable(&format!("{} × {}", found.len(), example.kind)) };
    let mut clusters: Vec<_> = found.iter().map(|(cluster, _)| printable(&cluster.name)).collect();
    clusters.dedup();
    let (cluster, lead) = match (clusters.len(), found.len()) {
        (1, 1) => (printable(&home.name), String::new()),
        (1, _) => (printable(&home.name), format!("for example, {name}: ")),
        (several, _) => {
            let all = enumerated(clusters, MOST_NAMED_CLUSTERS);
            (format!("{several} clusters"), format!("in {all}; for example, {name} in {}: ", printable(&home.name)))
        }
    };
    let age = |(cluster, finding): &Found| {
        Some(duration::between(finding.since?, cluster.as_of.unwrap_or(report.generated_at)))
    };
    Some(Row {
        severity: example.severity.as_str(),
        cluster,
        namespace,
        object,
        age: found.iter().filter_map(age).max().map_or("unknown".to_owned(), duration::human),
        message: lead + &example.message,
        example,
        is_folded: found.len() > 1,
    })
}
