//! Refuses files that are from different times or clusters. Merged, they would show a cluster that never existed.
//!
//! A gather is the output of one run of a collector. `oc adm must-gather` writes a folder for each image:
//!
//! ```text
//! must-gather.local.5421/timestamp
//! must-gather.local.5421/quay-io-openshift-sha256-4f68/{timestamp,namespaces/}
//! must-gather.local.5421/quay-io-compliance-sha256-91c2/
//! ```

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{duration, text::counted};

use super::{Snapshot, file::File, kinds::GroupResource, layout};

/// The runs of `oc adm inspect` within one must-gather follow each other more closely than this.
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

/// A run of a collector was active from the first time to the second.
type Run = (Timestamp, Timestamp);

/// The folders of a snapshot that collectors wrote. Each path is empty or ends in `/`.
#[derive(Default)]
pub(crate) struct Gathers {
    /// The folders that follow a collector's layout.
    pub roots: BTreeSet<String>,
    /// What the `timestamp` file of a folder records.
    runs: BTreeMap<String, Vec<Run>>,
}

impl Gathers {
    pub fn add_timestamps(&mut self, file: &File) {
        let runs: Vec<_> = file.text().unwrap_or_default().lines().filter_map(run).collect();
        if !runs.is_empty() {
            self.runs.insert(file.path.trim_end_matches("timestamp").to_owned(), runs);
        }
    }

    /// The folder of the gather that has every object, or `None` if no collector wrote them. `others` are the files
    /// that hold objects and follow no layout.
    pub fn only<'a>(&'a self, others: &'a BTreeSet<String>) -> Result<Option<&'a str>, String> {
        let roots = self.roots.iter().map(|root| self.recorded_in(root).unwrap_or(root));
        let mut gathers: BTreeSet<_> = roots.collect();
        gathers.extend(others.iter().filter_map(|path| self.recorded_in(path)));
        let outside = others.iter().find(|path| !gathers.iter().any(|gather| path.starts_with(gather)));
        let gathers = Vec::from_iter(gathers);
        let name = |folder: &'a str| if folder.is_empty() { "./" } else { folder };
        match (gathers.as_slice(), outside) {
            ([], _) => Ok(None),
            ([only], None) => Ok(Some(only)),
            ([only], Some(file)) => {
                Err(format!("{file} is not part of the snapshot in {only}, and may be of another time or cluster"))
            }
            (several, _) => {
                let names: Vec<_> = several.iter().copied().map(name).collect();
                Err(format!("it holds {} ({})", counted(names.len(), "snapshot", "snapshots"), names.join(", ")))
            }
        }
    }

    /// The first time that `gather` records. `--dest-dir` can put several runs in one folder.
    pub fn start_of(&self, gather: &str) -> Result<Option<Timestamp>, String> {
        let inside = self.runs.iter().filter(|(folder, _)| folder.starts_with(gather));
        let runs: BTreeSet<_> = inside.flat_map(|(_, runs)| runs).copied().collect();
        let Some(&(first, mut end)) = runs.first() else { return Ok(None) };
        for &(start, until) in &runs {
            if duration::between(end, start) > LONGEST_PAUSE {
                return Err(format!("it holds gathers that started at {first:.0} and at {start:.0}"));
            }
            end = end.max(until);
        }
        Ok(runs.iter().map(|(_, written)| *written).min())
    }

    /// The outermost folder above `path` that has a `timestamp` file or an image's folder.
    fn recorded_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        let has_image = |rest: &str| rest.split_once('/').is_some_and(|(name, _)| name.contains("-sha256-"));
        let mut folders = layout::splits(path);
        folders.find(|(folder, rest)| self.runs.contains_key(*folder) || has_image(rest)).map(|(folder, _)| folder)
    }
}

/// Parses `2024-10-24 14:43:32.75036013 +0000 UTC m=+0.34`, in which `m` is the seconds since the run started.
fn run(line: &str) -> Option<Run> {
    let mut words = line.split_whitespace();
    let time: Timestamp = format!("{}T{}{}", words.next()?, words.next()?, words.next()?).parse().ok()?;
    let seconds = words.find_map(|word| word.strip_prefix("m=+")?.split('.').next()?.parse().ok());
    Some((time.checked_sub(Duration::from_secs(seconds.unwrap_or_default())).ok()?, time))
}

impl Snapshot {
    /// Fails if two copies of an object disagree. A gather takes minutes, in which any object may change or be
    /// replaced, so there only the UIDs of Namespaces have to agree.
    pub(crate) fn compare_copies(&self, is_gather: bool) -> Result<(), String> {
        for resource in self.parts.keys().filter(|resource| !is_gather || **resource == GroupResource::namespaces()) {
            let mut seen = BTreeMap::new();
            for part in self.parts_of(resource, None) {
                for object in part.read().iter().flat_map(|parsed| &parsed.objects) {
                    let (first, path) = *seen.entry((&object.namespace, &object.name)).or_insert((object, &part.path));
                    let is_another = first.uid != object.uid && !first.uid.is_empty() && !object.uid.is_empty();
                    if is_another || (!is_gather && first.resource_version != object.resource_version) {
                        let name = &object.name;
                        return Err(format!(
                            "it holds snapshots of several clusters or times: the copies of {resource}/{name} in \
                             {path} and in {} differ",
                            part.path
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}
