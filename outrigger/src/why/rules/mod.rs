//! The rule for each kind. A kind without one is judged by its conditions, and a deletion by what it waits for.
//!
//! To add a kind:
//!
//! 1. Write `KIND.rs` with a [`Rule`], and add that to `RULES`. Read through the [`Lookup`], which serves a cluster and a
//!    snapshot alike. Go on to another object with [`cause`], and put a fix on each root cause. Conditions and Events
//!    are quoted for you.
//! 2. Put YAML cases in `outrigger/tests/why/`, and run `UPDATE_GOLDEN=1 cargo test -p outrigger --test offline`.

mod any_kind;
mod budget;
mod claim;
mod compliance_scan;
mod cronjob;
mod job;
mod node;
mod pod;
mod service;
mod subscription;
mod volume;
mod workload;

use std::{rc::Rc, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use jiff::Timestamp;
use outrigger_common::{Command, Diagnosis, Fatal, ObjectRef, Reason, Resource, kinds};
use serde::de::DeserializeOwned;

use super::reason;
use crate::{
    deletion::{self, undecided::unknown},
    label::full_label,
    lookup::{Limit, Lookup},
    missing::missing,
    reader::Object,
};

/// Pulling an image or provisioning a disk can take this long.
const SETTLES_WITHIN: Duration = Duration::from_mins(5);

/// Pairs a kind with a function that takes the object, with the fields that the function's signature asks for.
macro_rules! rule {
    ($resource:expr, $explain:path) => {
        Rule {
            resource: $resource,
            explain: |lookup, id| async move { Ok($explain(lookup, &*read(lookup, id).await?).await) }.boxed_local(),
        }
    };
}

const RULES: [Rule; 13] = [
    rule!(kinds::DEPLOYMENTS, workload::explain),
    rule!(kinds::STATEFUL_SETS, workload::explain),
    rule!(kinds::DAEMON_SETS, workload::explain),
    rule!(kinds::REPLICA_SETS, workload::explain),
    rule!(kinds::PODS, pod::explain),
    rule!(kinds::JOBS, job::explain),
    rule!(kinds::CRON_JOBS, cronjob::explain),
    rule!(kinds::CLAIMS, claim::explain),
    rule!(kinds::VOLUMES, volume::explain),
    rule!(kinds::NODES, node::explain),
    rule!(budget::BUDGETS, budget::explain),
    rule!(kinds::SERVICES, service::explain),
    rule!(kinds::API_SERVICES, service::of_api),
];

struct Rule {
    resource: Resource,
    explain: for<'a> fn(&'a Lookup, &'a ObjectRef) -> LocalBoxFuture<'a, Result<Diagnosis, Fatal>>,
}

pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Result<Diagnosis, Fatal> {
    let id = &object.id;
    match id.resource() {
        kind if kind.is(&scan_status_ctl::SCANS) => compliance_scan::explain(lookup, object).await,
        kind if kind.is(&kinds::NODES) && id.is_terminating() => Ok(node::terminating(lookup, object).await),
        _ if id.is_terminating() => Ok(deletion::explain(lookup, object).await),
        kind if kind.is(&olm_csv_ctl::SUBSCRIPTIONS) => subscription::explain(lookup, object).await,
        kind => match RULES.into_iter().find(|rule| rule.resource.is(kind)) {
            Some(rule) => match lookup.follow(id, (rule.explain)(lookup, id)).await {
                Ok(explained) => explained,
                // Whoever asked is already among its causes.
                Err(Limit::Cycle) => Ok(fine(id, "was examined above")),
                Err(Limit::TooLarge) => Ok(unknown(id, "was not examined, because the tree is too large")),
            },
            None => Ok(any_kind::explain(lookup, id).await),
        },
    }
}

/// What is wrong with an object that another one needs. `None` if nothing is, or if it can't be read.
pub fn cause<'a>(lookup: &'a Lookup, id: &'a ObjectRef) -> LocalBoxFuture<'a, Option<Diagnosis>> {
    let explain = async {
        let Some(object) = lookup.get(id.resource(), id.key().clone()).await? else {
            return Some(missing(lookup, id).await);
        };
        let diagnosis = explain(lookup, &object).await.inspect_err(|error| lookup.note(&error.to_string())).ok();
        diagnosis.filter(|diagnosis| reason::is_fault(diagnosis.reason))
    };
    explain.boxed_local()
}

pub fn behind_service<'a>(lookup: &'a Lookup, id: &'a ObjectRef) -> LocalBoxFuture<'a, Vec<Diagnosis>> {
    let explain = async {
        match lookup.whole(id).await {
            Some(found) => service::behind_service(lookup, &found).await,
            None => Vec::new(),
        }
    };
    explain.boxed_local()
}

async fn read<T: DeserializeOwned + 'static>(lookup: &Lookup<'_>, id: &ObjectRef) -> Result<Rc<Object<T>>, Fatal> {
    let found = lookup.reader.get(id.resource(), id.key().clone()).await?;
    Ok(found.ok_or_else(|| format!("{} has just been deleted", full_label(id)))?)
}

/// `state` says what was examined.
fn fine(id: &ObjectRef, state: impl AsRef<str>) -> Diagnosis {
    with_help(id, reason::NOT_STUCK, state)
}

fn with_help(id: &ObjectRef, reason: Reason, state: impl AsRef<str>) -> Diagnosis {
    Diagnosis::new(id, reason, state).fix(reason.fix())
}

fn described(id: &ObjectRef, reason: Reason, state: impl AsRef<str>) -> Diagnosis {
    Diagnosis::new(id, reason, state).fix(reason.fix().inspect(Command::on("describe", id)))
}

/// A diagnosis that has causes needs no fix of its own.
fn unless_caused(own: Diagnosis, causes: Vec<Diagnosis>) -> Diagnosis {
    Diagnosis { fix: own.fix.filter(|_| causes.is_empty()), causes, ..own }
}

fn is_recent(lookup: &Lookup<'_>, since: Option<Timestamp>) -> bool {
    lookup.reader.is_within(SETTLES_WITHIN, since)
}
