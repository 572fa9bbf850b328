//! Reads the message of OLM's `ResolutionFailed` condition.
//!
//! The message is clauses joined by `, `, in any order, and the lists inside a clause use `, ` too.
//! A bundle's id is `catalog/catalogNamespace/channel/csv`, or `@existing/namespace//csv` if it is installed.

mod catalogs;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::from_fn,
};

pub use catalogs::unreachable_catalogs;

use super::words::shortened;

/// The clauses that matter to us. Any other text is ignored.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// CSVs that "exist and are not referenced by a subscription".
    pub unreferenced: BTreeSet<Box<str>>,
    /// For each Subscription that takes part, the bundle that OLM would install.
    pub first_candidates: BTreeMap<Box<str>, Bundle>,
    /// For each installed CSV, the package that it "originates from".
    pub packages: BTreeMap<Box<str>, Box<str>>,
    /// Every Subscription that takes part.
    pub subscriptions: BTreeSet<Box<str>>,
    /// The Subscriptions for which "no operators are found".
    pub missing: BTreeMap<Box<str>, Missing>,
    /// For each of those, the name that OLM looked for. The Subscription may have been edited since.
    pub sought: BTreeMap<Box<str>, Box<str>>,
    /// For each bundle that "requires an operator", the rest of that clause.
    pub dependencies: BTreeMap<Box<str>, String>,
    /// Whether two bundles exclude each other, as they are of one package or provide one API.
    pub has_clash: bool,
}

/// The first part of a Subscription's spec that matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Catalog,
    Package,
    Channel,
    StartingCsv,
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
        let mut pieces =
            message.strip_prefix("constraints not satisfiable: ").unwrap_or(message).split(", ").peekable();
        while let Some(piece) = pieces.next() {
            if !piece.contains(' ') {
                list.extend((!in_alternatives).then_some(piece));
                continue;
            }
            if let Some(csv) = unreferenced_in(piece) {
                conflict.unreferenced.insert(csv.into());
            } else if let Some((subscription, bundle)) = first_candidate_in(piece) {
                conflict.first_candidates.insert(subscription.into(), bundle);
            } else if let Some(subscription) = subscription_in(piece) {
                conflict.subscriptions.insert(subscription.into());
            } else if let Some((subscription, missing, name)) = missing_in(piece) {
                conflict.sought.insert(subscription.into(), name.into());
                conflict.missing.insert(subscription.into(), missing);
            } else if let Some((bundle, start)) = dependency_in(piece) {
                let goes_on = |next: &&str| next.starts_with("version: ") || next.starts_with("kind: ");
                let parts: Vec<_> = [start].into_iter().chain(from_fn(|| pieces.next_if(goes_on))).collect();
                conflict.dependencies.insert(bundle.into(), shortened(&parts.join(", ")).into());
            } else if let Some((last_ids, package)) = piece.split_once(" originate from package ") {
                let bundles = list.iter().copied().chain(last_ids.split(" and ")).filter_map(Bundle::parse);
                let installed = bundles.filter(Bundle::is_installed);
                conflict.packages.extend(installed.map(|bundle| (bundle.csv, package.into())));
            }
            conflict.has_clash |= piece.contains(" originate from package ") || piece.contains(" provide ");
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

fn subscription_in(piece: &str) -> Option<&str> {
    piece.strip_prefix("subscription ")?.strip_suffix(" exists").filter(|name| is_name(name))
}

fn missing_in(piece: &str) -> Option<(&str, Missing, &str)> {
    const STARTS: [(&str, Missing); 4] = [
        ("from catalog ", Missing::Catalog),
        ("in package ", Missing::Package),
        ("in channel ", Missing::Channel),
        ("with name ", Missing::StartingCsv),
    ];

    let (what, subscription) =
        piece.strip_prefix("no operators found ")?.rsplit_once(" referenced by subscription ")?;
    let (rest, missing) = STARTS.into_iter().find_map(|(start, missing)| Some((what.strip_prefix(start)?, missing)))?;
    let end = if missing == Missing::Channel { " of package " } else { " in " };
    Some((subscription, missing, rest.split(end).next()?))
}

fn dependency_in(piece: &str) -> Option<(&str, &str)> {
    piece.strip_prefix("bundle ")?.split_once(" requires an operator ")
}

/// Whether an object could have this name.
fn is_name(text: &str) -> bool {
    (1..=253).contains(&text.len()) && !text.contains([' ', ','])
}
