//! Why a ComplianceScan hangs or has failed. scan-status-ctl's plan finds the causes, and this turns them into a tree.

use std::{cell::RefCell, sync::Arc};

use jiff::Timestamp;
use outrigger_common::{
    Context, Controller, Error, FailedWatch, Fatal, Finding, Name, Namespaces, ObjectRef, Watch, Writer, check,
    duration,
};
use scan_status_ctl::{Diagnosis, Flags, Link, Onset, ScanStatus, Step};
use serde::Deserialize;

use crate::{
    checks::scans,
    deletion,
    fix::Fix,
    reader::{Object, Reader, or_default},
    tree::{Blocker, Explanation},
};

const FINALIZER: &str = "scan.finalizers.compliance.openshift.io";

/// The controller also watches these, but they hold up no scan that exists.
const UNRELATED: [&str; 5] = ["ComplianceCheckResult", "Profile", "ProfileBundle", "ScanSetting", "TailoredProfile"];

#[derive(Deserialize)]
struct Scan {
    #[serde(default, deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    result: String,
    start_timestamp: Option<Timestamp>,
    results_storage: Storage,
}

#[derive(Default, Deserialize)]
struct Storage {
    namespace: Option<Arc<str>>,
}

pub async fn explain(reader: &Reader, object: &Object) -> Result<Explanation, Fatal> {
    let id = &object.id;
    if id.is_terminating() && object.metadata.finalizers.iter().all(|finalizer| finalizer != FINALIZER) {
        return Ok(deletion::explain(reader, object, &[]).await);
    }
    let scan = reader.get::<Scan>(id.resource(), id.key().clone()).await?.ok_or("the scan has just been deleted")?;
    let status = &scan.fields.status;
    let own_namespace = id.key().namespace.clone().unwrap_or_default();
    let flags = Flags {
        // The operator keeps a scan's volume in its own namespace, and records that in the status.
        operator_namespace: status.results_storage.namespace.clone().unwrap_or(own_namespace.clone()),
        namespaces: Namespaces { only: vec![own_namespace] },
        ..Flags::default()
    };
    let question = Question { controller: ScanStatus::new(flags), scan: id.key().clone(), answer: RefCell::default() };
    let report = check(&question, &reader.origin.connection, Some(reader.now)).await;

    let failed = report.failed_watches.iter().filter(|watch| !UNRELATED.contains(&&*watch.source.resource().kind));
    let unreadable = report.findings.iter().filter(|finding| finding.reason == "Unreadable");
    let not_checked: Vec<_> = failed
        .map(|FailedWatch { source, error, .. }| format!("{source}: {error}"))
        .chain(unreadable.map(|finding| format!("{} is {}", finding.object, finding.message)))
        .collect();
    let root = tree(reader, id, status, &question.answer.into_inner(), not_checked.is_empty());
    Ok(Explanation { root, not_checked })
}

fn tree(reader: &Reader, scan: &ObjectRef, status: &Status, diagnoses: &[Diagnosis], saw_all: bool) -> Blocker {
    let state = match (&*status.phase, status.start_timestamp) {
        _ if scan.is_terminating() => "is terminating".to_owned(),
        ("", _) => "has no status".to_owned(),
        ("DONE", _) => format!("is DONE with the result {}", status.result),
        (phase, Some(start)) => format!("is {phase}, {} into its run", reader.since(start)),
        (phase, None) => format!("is {phase}"),
    };
    let mut branches: Vec<_> = diagnoses.iter().filter_map(|diagnosis| branch(reader, diagnosis)).collect();
    match &branches[..] {
        [] if saw_all => Blocker::new(scan, "NotStuck", format!("{state}, and nothing is blocking it"))
            .fix(Fix::advice("There is nothing to do.")),
        [] => Blocker::new(scan, "StallsUnknown", format!("{state}, and no cause is visible in what could be read"))
            .fix(Fix::advice("Ask again with the objects that were not checked.")),
        // The chain starts with the scan itself, and says more than its phase does.
        [only] if only.object.key() == scan.key() && only.object.resource().kind == scan.resource().kind => {
            branches.remove(0)
        }
        _ => Blocker::new(scan, "Waiting", state).blocked_by(branches),
    }
}

/// The last link of a chain has the reason and the fix. The others only wait for it.
fn branch(reader: &Reader, diagnosis: &Diagnosis) -> Option<Blocker> {
    let (Link { object, state }, effects) = diagnosis.chain.split_last()?;
    let age = if let Onset::At(time) = diagnosis.onset { Some(duration::between(time, reader.now)) } else { None };
    let caveat = age.filter(|age| *age < Flags::default().stall_after).map(|age| {
        if reader.may_be_later() {
            "The snapshot does not show how long this has lasted.".to_owned()
        } else {
            format!("This began {} ago, so it may pass by itself.", duration::human(age))
        }
    });
    let cause =
        Blocker::new(object, diagnosis.reason.as_str(), state).evidence(caveat).fix(fix(reader, diagnosis, object));
    Some(
        effects
            .iter()
            .rev()
            .fold(cause, |below, link| Blocker::new(&link.object, "Waiting", &link.state).blocked_by([below])),
    )
}

fn fix(reader: &Reader, Diagnosis { fix, .. }: &Diagnosis, object: &ObjectRef) -> Fix {
    let mut letters = fix.advice.chars();
    let sentence: String = letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect();
    // The advice already has the warning about remediations.
    let steps: Vec<_> = fix.steps.iter().filter(|step| !matches!(step, Step::Warning(_))).cloned().collect();
    scans::fix(&format!("{sentence}."), &steps, &reader.commands(object))
}

/// Runs the controller's watches, and keeps what its plan knows of one scan.
struct Question {
    controller: ScanStatus,
    scan: Name,
    answer: RefCell<Vec<Diagnosis>>,
}

impl Controller for Question {
    type Key = <ScanStatus as Controller>::Key;
    type Seen = <ScanStatus as Controller>::Seen;
    type State = <ScanStatus as Controller>::State;
    type Action = <ScanStatus as Controller>::Action;

    /// None is required, because a partial answer is still of use when it says what it lacks.
    fn watches(&self, state: &Self::State) -> Vec<Watch<Self::Seen>> {
        self.controller.watches(state).into_iter().map(Watch::optional).collect()
    }

    fn observe(&self, state: &mut Self::State, seen: Self::Seen) -> Vec<Self::Key> {
        self.controller.observe(state, seen)
    }

    fn keys(&self, state: &Self::State) -> Vec<Self::Key> {
        self.controller.keys(state)
    }

    fn plan(&self, state: &Self::State, key: &Self::Key, context: &Context) -> Vec<Finding<Self::Action>> {
        self.answer.replace(self.controller.diagnose(state, &self.scan, context));
        self.controller.plan(state, key, context)
    }

    async fn act(&self, _: &Self::Action, _: &Writer) -> Result<(), Error> {
        Ok(())
    }
}
