//! A report for a program.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use serde::Serialize;

use super::{
    causes,
    caveats::Dependence,
    model::{GroupSet, Model},
    policies::Direction,
    ports::Ports,
    report::Report,
    rows::{EFFECTS, Row},
    warnings::Warning,
    words,
    workloads::WorkloadName,
};

/// With more ends than this in all, the rows are [`factored`].
const MOST_ENDS: usize = 100_000;

/// The default is a report without a change.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Json<'a> {
    changes: Vec<Change<'a>>,
    warnings: &'a [Warning],
    pub notes: Vec<&'a String>,
    pub not_checked: Vec<&'a String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    sources: Vec<End<'a>>,
    destinations: Vec<End<'a>>,
    before: Ports,
    after: Ports,
    policies: BTreeSet<Cause>,
    depends_on_plugin: Vec<Dependence>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum End<'a> {
    Workload(&'a WorkloadName),
    Addresses { cidr: String },
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Cause {
    namespace: Option<Arc<str>>,
    name: Arc<str>,
    direction: Direction,
}

pub fn json<'a>(report: &'a Report) -> Json<'a> {
    let model = &report.model;
    let sides = report.rows.iter().flat_map(|row| [&row.sources, &row.destinations]);
    let ends = sides.flat_map(|groups| model.groups_in(groups)).map(|group| group.members.len().max(1));
    let factored = (ends.sum::<usize>() > MOST_ENDS).then(|| factored(model, &report.rows));
    let changes = factored.as_ref().unwrap_or(&report.rows).iter().map(|row| change(report, row)).collect();
    Json {
        changes,
        warnings: &report.warnings,
        notes: report.notes.iter().collect(),
        not_checked: report.gaps.iter().collect(),
    }
}

fn change<'a>(Report { model, caveats, .. }: &'a Report, row: &Row) -> Change<'a> {
    let ends = |groups| {
        let networks = words::networks_in(model, groups).into_iter().map(|it| End::Addresses { cidr: it.to_string() });
        words::workloads_in(model, groups).into_iter().map(End::Workload).chain(networks).collect()
    };
    let causes =
        EFFECTS.into_iter().flat_map(|effect| causes::of(model, row, effect)).flat_map(|(direction, names)| {
            names.into_iter().map(move |it| Cause { namespace: it.namespace.clone(), name: it.name.clone(), direction })
        });
    Change {
        sources: ends(&row.sources),
        destinations: ends(&row.destinations),
        before: row.change.before.clone(),
        after: row.change.after.clone(),
        policies: causes.collect(),
        depends_on_plugin: caveats.on(row),
    }
}

/// The same pairs in rows that name far fewer ends.
///
/// When each of N namespaces loses access to all the others, its row names nearly every workload, which makes N² names
/// in total. Instead, one row says that half of the namespaces lose access to the other half, and each half is split in
/// the same way. That makes N log N names.
pub fn factored(model: &Model, rows: &[Row]) -> Vec<Row> {
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for row in rows {
        alike.entry((&row.change, row.from, row.to)).or_default().push(row);
    }
    let mut factored = Vec::new();
    for ((change, from, to), rows) in alike {
        let mut by_source = BTreeMap::new();
        for (source, row) in rows.iter().flat_map(|row| row.sources.ones().map(move |source| (source, row))) {
            by_source.entry(source).or_insert_with(|| model.no_groups()).union_with(&row.destinations);
        }
        let mut merged = IndexMap::new();
        halve(&mut Vec::from_iter(by_source), &mut |sources, destinations| {
            merged.entry(destinations).or_insert_with(|| model.no_groups()).extend(sources.iter().map(|it| it.0));
        });
        let rows = merged.into_iter().map(|(destinations, sources)| Row {
            sources,
            destinations,
            change: change.clone(),
            from,
            to,
        });
        factored.extend(rows);
    }
    factored
}

/// Each source comes with its destinations. Emits those that all have in common, and goes on with each half.
fn halve(sources: &mut [(usize, GroupSet)], emit: &mut impl FnMut(&[(usize, GroupSet)], GroupSet)) {
    let Some(mut common) = sources.first().map(|(_, destinations)| destinations.clone()) else { return };
    for (_, destinations) in &*sources {
        common.intersect_with(destinations);
    }
    if !common.is_clear() {
        for (_, destinations) in &mut *sources {
            destinations.difference_with(&common);
        }
        emit(sources, common);
    }
    if sources.iter().any(|(_, destinations)| !destinations.is_clear()) {
        let (first, second) = sources.split_at_mut(sources.len() / 2);
        halve(first, emit);
        halve(second, emit);
    }
}
