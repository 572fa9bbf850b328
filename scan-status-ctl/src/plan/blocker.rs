//! Reasons not to write, and those that several repairs share.

use std::fmt;

use outrigger_common::{IfAbsent, NotSynced, ObjectRef, Source, Store, Stored};

use super::View;
use crate::{
    objects::{NODES, Scan, Suite},
    state::beside,
};

/// Each ends the sentence "left alone, because ...".
#[derive(Debug)]
pub enum Blocker {
    /// We know that the write is unwanted or could do harm.
    Rule(String),
    /// We can't see enough to tell.
    Unknown(String),
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Rule(why) | Self::Unknown(why)) = self;
        f.write_str(why)
    }
}

pub fn blocked_by<T>(why: impl Into<String>) -> Result<T, Blocker> {
    Err(Blocker::Rule(why.into()))
}

impl View<'_> {
    /// Whether `store` has every object of `source`. If not, an object that it lacks may still exist.
    pub(super) fn knows<T>(self, source: &Source, store: &Store<T>) -> Result<(), Blocker> {
        match self.context.require(source, IfAbsent::Unknown) {
            Ok(()) => store.all().try_for_each(|stored| parses(stored).map(drop)),
            Err(NotSynced::Failing(error)) => Err(Blocker::Unknown(format!("{source} cannot be read: {error}"))),
            Err(NotSynced::Syncing) => Err(Blocker::Unknown(format!("{source} are not listed yet"))),
        }
    }

    pub(super) fn knows_nodes(self) -> Result<(), Blocker> {
        self.knows(&Source::all(NODES), &self.state.nodes)
    }

    /// Whether a write can trigger a reconcile of this suite without causing a conflict or applying a remediation.
    pub(super) fn may_trigger_reconcile(self, object: &ObjectRef, suite: &Suite) -> Result<(), Blocker> {
        if object.is_terminating() {
            return blocked_by(format!("suite {} is being deleted", object.name()));
        }
        if let Some(setting) = suite.remediates_by {
            return blocked_by(format!("suite {} has {setting}, so any write may apply remediations", object.name()));
        }
        self.scans_are_settled(object, suite)
    }

    /// Whether every scan that the suite lists or still owns is settled.
    pub(super) fn scans_are_settled(self, object: &ObjectRef, suite: &Suite) -> Result<(), Blocker> {
        for name in &suite.scans {
            match self.state.scans.get(&beside(object, name)) {
                Some(scan) => is_settled(scan)?,
                None => return blocked_by(format!("scan {name} of the suite does not exist yet")),
            }
        }
        self.members_are_settled(object, object.name())
    }

    /// The same for the scans that carry a suite's label, in the namespace of `object`.
    pub(super) fn members_are_settled(self, object: &ObjectRef, suite: &str) -> Result<(), Blocker> {
        let scans = self.state.scans.in_namespace(object.namespace().unwrap_or_default());
        scans
            .filter(|scan| scan.value.as_ref().is_ok_and(|scan| scan.suite.as_deref() == Some(suite)))
            .try_for_each(is_settled)
    }
}

pub fn parses<T>(Stored { object, value }: &Stored<T>) -> Result<&T, Blocker> {
    value.as_ref().map_err(|_| Blocker::Unknown(format!("{object} does not parse")))
}

fn is_settled(scan: &Stored<Scan>) -> Result<(), Blocker> {
    if parses(scan)?.is_settled(&scan.object) {
        Ok(())
    } else {
        blocked_by(format!("scan {} of the suite has not finished", scan.object.name()))
    }
}
