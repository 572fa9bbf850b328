//! Results, counted by scan as they come and go, so that no plan has to visit them all.

use std::{collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{Change, Name, Store};

use crate::objects::{Check, CheckStatus, Severity};

#[derive(Default)]
pub struct Results {
    /// Points at the key in its scan's counts.
    by_name: BTreeMap<Name, Rc<Check>>,
    by_scan: BTreeMap<Name, ResultCounts>,
    /// These may belong to any scan of their namespace.
    pub unreadable: Store<()>,
}

/// How many of one scan's results there are of each sort.
#[derive(Debug, Default)]
pub struct ResultCounts(BTreeMap<Rc<Check>, u32>);

impl Results {
    /// Returns the scans that lost or gained a result.
    pub fn apply(&mut self, Change { object, value }: Change<Check>) -> Vec<Name> {
        let name = object.key().clone();
        let scan_of = |check: &Check| Name { namespace: name.namespace.clone(), name: (*check.scan).into() };
        let mut scans = Vec::new();
        if let Some(old) = self.by_name.remove(&name) {
            let scan = scan_of(&old);
            if self.by_scan.get_mut(&scan).is_some_and(|counts| counts.remove(&old).is_empty()) {
                self.by_scan.remove(&scan);
            }
            scans.push(scan);
        }
        let unreadable = match value {
            Some(Ok(check)) => {
                let scan = scan_of(&check);
                self.by_name.insert(name.clone(), self.by_scan.entry(scan.clone()).or_default().add(check));
                scans.push(scan);
                None
            }
            Some(Err(why)) => Some(Err(why)),
            None => None,
        };
        self.unreadable.apply(Change { object, value: unreadable });
        scans
    }

    /// `None` if the scan has no results.
    pub fn of(&self, scan: &Name) -> Option<&ResultCounts> {
        self.by_scan.get(scan)
    }
}

impl ResultCounts {
    fn add(&mut self, check: Check) -> Rc<Check> {
        let entry = self.0.entry(Rc::new(check));
        let shared = entry.key().clone();
        *entry.or_default() += 1;
        shared
    }

    fn remove(&mut self, check: &Check) -> &Self {
        match self.0.get_mut(check) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.0.remove(check)),
        }
        self
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn count(&self, matches: impl Fn(&Check) -> bool) -> u32 {
        self.0.iter().filter(|(check, _)| matches(check)).map(|(_, count)| count).sum()
    }

    pub fn total(&self) -> u32 {
        self.count(|_| true)
    }

    /// Results that name a run other than the one that started at `run`.
    pub fn stale(&self, run: Option<Timestamp>) -> u32 {
        self.count(|check| check.run.is_some() && check.run != run)
    }

    /// Results that name no run.
    pub fn undated(&self) -> u32 {
        self.count(|check| check.run.is_none())
    }

    pub fn newest_run(&self) -> Option<Timestamp> {
        self.0.keys().filter_map(|check| check.run).max()
    }

    pub fn by_status_and_severity(&self) -> BTreeMap<(CheckStatus, Severity), u32> {
        let mut counts = BTreeMap::new();
        for (check, count) in &self.0 {
            *counts.entry((check.status, check.severity)).or_default() += count;
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use outrigger_common::ObjectRef;

    use super::*;
    use crate::objects::RESULTS;

    #[test]
    fn counts_equal_a_recount_after_any_changes_and_leave_nothing_behind() {
        let mut random = fastrand::Rng::with_seed(6);
        let (mut results, mut truth) = (Results::default(), BTreeMap::new());
        let object = |number: u8| ObjectRef::stored(RESULTS, Name::namespaced("ns", number.to_string()), "uid", "1");
        let run = |second| Timestamp::from_second(second).ok();
        for _ in 0..2000 {
            let (number, scan, second) = (random.u8(..30), random.choice(["a", "b"]).unwrap(), random.i64(0..2));
            if random.u8(..3) == 0 {
                truth.remove(&number);
                results.apply(Change::gone(object(number)));
            } else {
                truth.insert(number, (scan, second));
                let status = random.choice([CheckStatus::Pass, CheckStatus::Fail]).unwrap();
                let check = Check { scan: scan.into(), status, severity: Severity::Low, run: run(second) };
                results.apply(Change::present(object(number), check));
            }
            let counted = results.of(&Name::namespaced("ns", scan)).map_or((0, 0), |of| (of.total(), of.stale(run(0))));
            let own = truth.values().filter(|(owner, _)| *owner == scan);
            assert_eq!(counted, own.fold((0, 0), |(all, old), (_, second)| (all + 1, old + u32::from(*second != 0))));
        }
        (0..30).for_each(|number| drop(results.apply(Change::gone(object(number)))));
        assert!(results.by_name.is_empty() && results.by_scan.is_empty());
    }
}
