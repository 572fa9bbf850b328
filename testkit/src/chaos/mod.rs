//! Shows that no fault makes a controller do harm.
//!
//! A [`Scenario`] is a broken cluster for one controller. A run creates its objects, starts the real binary behind the
//! proxy, applies one [`Disturbance`], and then checks three things:
//!
//! 1. **Safe**: the protected objects were never written, and no other client's update was lost.
//! 2. **Converges**: the end state is that of an undisturbed run.
//! 3. **Quiet**: the writes stop.

mod fault;
mod leadership;
pub mod mutants;
mod noise;
mod outages;
mod request_faults;
mod run;
pub mod scenarios;
mod suite;

pub use fault::{Disturbance, Fault};
pub use suite::{Outcome, Plan, Selection, Subject};

use crate::{Cluster, Launcher, Object, Value};

/// Objects that must be repaired, and similar ones that must not be touched.
///
/// Runs follow each other on one cluster, so every name must be new, and what earlier runs left must
/// do no harm. Keep it quick: about ten writes, and grace periods of a second.
pub trait Scenario: Send + Sync + Sized + 'static {
    const CONTROLLER: &str;
    /// The kustomize components whose permissions the flags need.
    const COMPONENTS: &[&str] = &[];
    /// A watched CRD to remove and reinstall. Its objects are restored with their status but with new
    /// UIDs, so they must own nothing and none may be terminating.
    const CRD: Option<&str> = None;
    /// The stale decisions that [`stage_stale_decision`](Self::stage_stale_decision) knows. One deletes an object and creates it again.
    const STALE_DECISIONS: &[&str];
    /// How often another controller calls [`undo`](Self::undo). Six must set off the `WriteLoop` warning; use fewer
    /// only where the controller has a lower limit of its own.
    const UNDOS: usize = 6;

    /// Leaves the cluster broken. It may run `controller` on the way, as long as that has ended.
    fn stage(cluster: &Cluster, controller: &Launcher) -> Self;

    /// For `run`.
    fn flags(&self) -> Vec<String>;

    /// Objects that may not get a single write request.
    fn protected(&self) -> Vec<Object>;

    /// What the repairs are about, read from the API server. It must not show what `stage_stale_decision`, `write_concurrently`
    /// or `add_odd_objects` do.
    fn state(&self) -> Value;

    /// What `state` gives once all is repaired.
    fn repaired(&self) -> Value;

    /// Called with the controller running and all else repaired.
    fn stage_stale_decision(&self, which: &str) -> StaleDecision;

    /// Another client's update number `round`, made just before one of the controller's writes. It
    /// goes to fields that a careless repair would overwrite, and leaves the repair needed.
    fn write_concurrently(&self, round: usize);

    /// How many of those updates are still there, at the end.
    fn concurrent_writes_kept(&self) -> usize;

    /// Breaks one repaired object again, the same one each time.
    fn undo(&self);

    /// Adds one that doesn't parse, absurd times, the largest annotation and control characters.
    fn add_odd_objects(&self);

    /// Removes what the controller of a later run would still work on.
    fn clear(&self) {}
}

/// One more repair, which becomes wrong while a watch lags.
pub struct StaleDecision {
    /// Makes the controller want to write to `target`, within a second or so.
    pub set_off: Box<dyn FnOnce()>,
    /// The resource, such as `jobs`, whose watch then lags.
    pub lagging: &'static str,
    /// Makes that write wrong, by a change that only the lagging watch would show.
    pub invalidate: Box<dyn FnOnce()>,
    /// No write to it may succeed after `invalidate`.
    pub target: Object,
}
