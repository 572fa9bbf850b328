//! Reads the message of OLM's `ResolutionFailed` condition.
//!
//! The message is clauses joined by `, `, in any order, and the lists inside a clause use `, ` too.
//! A bundle's id is `catalog/catalogNamespace/channel/csv`, or `@existing/namespace//csv` if it is installed.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

/// The clauses that matter to us. Any other text is ignored.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// CSVs that "exist and are not referenced by a subscription".
    pub unreferenced: BTreeSet<Box<str>>,
    /// For each Subscription that takes part, the bundle that OLM would install.
    pub first_candidates: BTreeMap<Box<str>, Bundle>,
    /// For each installed CSV, the package that it "originates from".
    pub packages: BTreeMap<Box<str>, Box<str>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Bundle {
    pub csv: Box<str>,
    /// `catalog/catalogNamespace/channel`, or `@existing/namespace/`.
    pub origin: Box<str>,
}

impl Conflict {
    pub fn parse(message: &str) -> Self {
        let message = message.trim();
        let mut conflict = Self::default();
        // The ids since the last piece that ended a clause.
        let mut list = Vec::new();
        // Inside a list of alternatives, whose ids must not be taken for the start of the next clause.
        let mut in_alternatives = false;
        for piece in message.strip_prefix("constraints not satisfiable: ").unwrap_or(message).split(", ") {
            if !piece.contains(' ') {
                list.extend((!in_alternatives).then_some(piece));
                continue;
            }
            if let Some(csv) = unreferenced_in(piece) {
                conflict.unreferenced.insert(csv.into());
            } else if let Some((subscription, bundle)) = first_candidate_in(piece) {
                conflict.first_candidates.insert(subscription.into(), bundle);
            } else if let Some((last_ids, package)) = piece.split_once(" originate from package ") {
                let bundles = list.iter().copied().chain(last_ids.split(" and ")).filter_map(Bundle::parse);
                let installed = bundles.filter(Bundle::is_installed);
                conflict.packages.extend(installed.map(|bundle| (bundle.csv, package.into())));
            }
            list.clear();
            in_alternatives = piece.contains(" at least one of ") && !piece.contains(" or ");
        }
        conflict
    }
}

impl Bundle {
    fn parse(id: &str) -> Option<Self> {
        let (origin, csv) = id.rsplit_once('/')?;
        is_name(csv).then(|| Self { csv: csv.into(), origin: origin.into() })
    }

    /// It is in the cluster, as opposed to in a catalog.
    fn is_installed(&self) -> bool {
        self.origin.starts_with("@existing/")
    }
}

fn unreferenced_in(piece: &str) -> Option<&str> {
    let rest = piece.strip_prefix("clusterserviceversion ")?;
    rest.strip_suffix(" exists and is not referenced by a subscription").filter(|csv| is_name(csv))
}

fn first_candidate_in(piece: &str) -> Option<(&str, Bundle)> {
    let (subscription, ids) = piece.strip_prefix("subscription ")?.split_once(" requires ")?;
    let first = ids.strip_prefix("at least one of ").unwrap_or(ids).split(" or ").next()?;
    Some((subscription, Bundle::parse(first)?))
}

/// Whether an object could have this name.
fn is_name(text: &str) -> bool {
    (1..=253).contains(&text.len()) && !text.contains([' ', ','])
}
