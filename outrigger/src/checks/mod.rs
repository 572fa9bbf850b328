//! Runs the controllers' plans, and turns each result into coverage and findings.
//!
//! There is a module for each controller, which builds it with the flags that it is installed with. A finding brings its
//! own severity and advice, so a new reason needs nothing here. A module's `assess` adds the commands that only the CLI
//! prints, which keeps them out of the controller's image.
//!
//! If a plan gains a required watch, add its resource to the module's `per_namespace`. Then put an example in
//! `tests/snapshots/`, and run `UPDATE_GOLDEN=1 cargo test -p outrigger --test offline`.

mod ages;
mod deletions;
mod finished;
mod installs;
mod jobs;
mod leftovers;
pub mod olm;
mod olm_v1;
mod outcome;
pub mod policies;
mod protections;
mod scans;
mod stuck;

use std::sync::Arc;

use clap::ValueEnum;
use jiff::Timestamp;
use outrigger_common::{Cause, Connection, Error, Fatal, Finding, Fix, Namespaces, Severity, text};
use outrigger_snapshot::{GroupResource, Snapshot, TakenAt};
use tokio::sync::{Mutex, OnceCell};

use self::installs::Judged;
use crate::{
    installed::Installed,
    reader::{Origin, Reader},
    report::{Check, Outcome, Status},
};

/// The flags that are passed on to the controllers.
pub struct Options {
    pub only: Vec<Check>,
    pub namespaces: Namespaces,
    pub operator_namespace: Option<Arc<str>>,
    pub backup_namespace: Option<Arc<str>>,
    /// Patterns of the namespaces that the user does not care about. A finding takes its example from another if it can.
    pub set_aside: Vec<String>,
    /// Whether the `deletions` check also explains every stuck deletion.
    pub surveys_deletions: bool,
}

/// What a controller's module needs to judge one finding.
struct Subject<'a> {
    finding: &'a Finding<()>,
    /// Whether the finding has an action that the controller would take now.
    is_due: bool,
    /// The namespaces that the check looked at.
    namespaces: &'a Namespaces,
    judged: &'a Judged,
}

/// What the CLI knows of a controller.
struct Rules {
    /// The custom resource without which the check is `NotInstalled`.
    installed_with: Option<&'static str>,
    /// Whether the controller can leave something behind that is worth finding after its CRD has gone.
    has_leftovers: bool,
    /// The resources that a snapshot must contain for a namespace, for the check to run there. The first is the one
    /// that the check is about. The list is empty if the plan needs the whole cluster.
    per_namespace: &'static [&'static str],
    /// `None` if the finding's own severity and fix are all that there is to say.
    assess: fn(&Subject) -> Option<(Severity, Fix)>,
}

impl Check {
    /// `None` for a check that runs no controller's plan.
    fn rules(self) -> Option<&'static Rules> {
        Some(match self {
            Self::Jobs => &jobs::RULES,
            Self::Policies => &policies::RULES,
            Self::Olm => &olm::RULES,
            Self::Scans => &scans::RULES,
            Self::Deletions => &deletions::RULES,
            Self::Leftovers => return None,
        })
    }
}

/// The plural names of the resources that the checks read.
pub fn plurals() -> Vec<&'static str> {
    let rules = Check::value_variants().iter().filter_map(|check| check.rules());
    let names = rules.flat_map(|rules| rules.per_namespace.iter().chain(&rules.installed_with));
    names.filter_map(|name| name.split('.').next()).collect()
}

/// What the checks of one cluster share. The first that needs it reads it.
pub struct Shared {
    origin: Origin,
    installed: OnceCell<Installed>,
    reader: OnceCell<Result<Reader, Error>>,
    /// Two checks ask for the same long lists. They take turns, so that the second finds them in the cache.
    turn: Mutex<()>,
}

impl Shared {
    pub fn new(origin: Origin) -> Self {
        Self { origin, installed: OnceCell::new(), reader: OnceCell::new(), turn: Mutex::default() }
    }

    async fn reader(&self) -> Result<&Reader, &Error> {
        self.reader.get_or_init(|| Reader::open(&self.origin)).await.as_ref()
    }
}

/// One check on one connection.
struct Run<'a> {
    check: Check,
    rules: &'static Rules,
    connection: &'a Connection,
    /// For a snapshot, a connection that shows whatever it holds, however incomplete.
    contents: Option<&'a Connection>,
    installed: &'a OnceCell<Installed>,
    /// `None` for the API server's time.
    now: Option<Timestamp>,
    options: &'a Options,
    /// The user's namespaces, or those of them that a snapshot covers.
    namespaces: Namespaces,
    cluster_flags: &'a [String],
}

pub async fn run(check: Check, shared: &Shared, options: &Options) -> Outcome {
    let snapshot = shared.origin.snapshot.as_ref();
    let mut outcome = match (check.rules(), snapshot) {
        (None, _) => leftovers::check(shared, &options.namespaces.only).await,
        (Some(rules), None) => on_cluster(check, rules, shared, options).await,
        (Some(rules), Some((snapshot, taken_at))) => {
            on_snapshot(check, rules, shared, (snapshot, *taken_at), options).await
        }
    };
    if check == Check::Olm {
        olm_v1::add_to(&mut outcome, shared, options).await;
    }
    snapshot.iter().flat_map(|(snapshot, _)| snapshot.unidentified_files()).for_each(|error| outcome.add_gap(error));
    outcome
}

async fn on_cluster(check: Check, rules: &'static Rules, shared: &Shared, options: &Options) -> Outcome {
    let run = Run {
        check,
        rules,
        connection: &shared.origin.connection,
        contents: None,
        installed: &shared.installed,
        now: None,
        options,
        namespaces: options.namespaces.clone(),
        cluster_flags: &shared.origin.cluster_flags,
    };
    let mut outcome = run.outcome().await;
    let has_own_scope = matches!(check, Check::Jobs | Check::Olm | Check::Scans);
    if outcome.is_forbidden && has_own_scope && run.namespaces.only.len() > 1 {
        // A missing permission in one namespace must not hide the findings in the others. Any other failure would only
        // happen again.
        for namespace in &run.namespaces.only {
            let one = Run { namespaces: Namespaces { only: vec![namespace.clone()] }, ..run }.outcome().await;
            outcome.findings.extend(one.findings);
            outcome.has_planned |= one.has_planned;
            outcome.add_note(&one.coverage.message);
        }
    }
    if check == Check::Deletions && options.surveys_deletions {
        stuck::add_to(&mut outcome, shared, options).await;
    }
    outcome
}

/// What `outrigger check` finds, for `why`, which follows deletions itself and adds the cluster's flags later.
pub async fn for_why(check: Check, reader: &Reader, namespace: Option<&str>) -> Outcome {
    let namespaces = Namespaces { only: namespace.into_iter().map(Into::into).collect() };
    let options = Options {
        only: vec![check],
        namespaces,
        operator_namespace: None,
        backup_namespace: None,
        set_aside: Vec::new(),
        surveys_deletions: false,
    };
    let snapshot = reader.origin.snapshot.as_ref().map(|(snapshot, _)| (snapshot.clone(), TakenAt::Known(reader.now)));
    let origin = Origin { connection: reader.origin.connection.clone(), snapshot, cluster_flags: Vec::new() };
    run(check, &Shared::new(origin), &options).await
}

async fn on_snapshot(
    check: Check,
    rules: &'static Rules,
    shared: &Shared,
    (snapshot, taken_at): (&Arc<Snapshot>, TakenAt),
    options: &Options,
) -> Outcome {
    let now = taken_at.earliest();
    let resources: Vec<_> = rules.per_namespace.iter().map(|name| GroupResource::parse(name)).collect();
    let scope = snapshot.scope(&resources, &options.namespaces.only);
    // netpol-ctl has no --namespace, but it plans each namespace on its own.
    let connection = snapshot.connect(scope.namespaces.clone().filter(|_| check == Check::Policies));
    let namespaces = Namespaces { only: scope.namespaces.clone().unwrap_or_default() };
    let contents = snapshot.connect_to_contents();
    let installed = OnceCell::from(Installed::find(&snapshot.connect(None), Some(&contents), &namespaces).await);
    let run = Run {
        check,
        rules,
        connection: &connection,
        contents: Some(&contents),
        installed: &installed,
        now: Some(now),
        options,
        namespaces,
        cluster_flags: &[],
    };
    let mut outcome = match &scope.namespaces {
        Some(none) if none.is_empty() && run.is_installed().await == Ok(false) => {
            Outcome::new(check, Status::NotInstalled, "")
        }
        Some(none) if none.is_empty() => Outcome::new(check, Status::NotChecked, ""),
        _ => run.outcome().await,
    };
    if let Some(later) = taken_at.much_later().filter(|_| outcome.has_planned) {
        ages::compare(&mut outcome, Run { now: Some(later), ..run }.outcome().await);
    }
    if check == Check::Deletions && options.surveys_deletions {
        stuck::add_to(&mut outcome, shared, options).await;
    }
    ages::add_gap(&mut outcome);
    if outcome.coverage.status != Status::NotInstalled {
        scope.gaps.iter().for_each(|gap| outcome.add_gap(gap));
    }
    if outcome.has_planned {
        if let Some(covered) = scope.namespaces.filter(|covered| *covered != options.namespaces.only) {
            outcome
                .add_note(&format!("the snapshot covers {}", text::counted(covered.len(), "namespace", "namespaces")));
            outcome.coverage.namespaces = Some(covered);
        }
        snapshot.doubts(&resources).for_each(|doubt| outcome.add_gap(&doubt));
        let assumed: Vec<_> =
            snapshot.assumed_whole(&resources).iter().map(|resource| resource.plural.as_str()).collect();
        if !assumed.is_empty() {
            outcome.add_note(&format!("the snapshot is assumed to contain all {}", assumed.join(" and ")));
        }
    }
    outcome
}

impl Run<'_> {
    async fn outcome(&self) -> Outcome {
        // The API server checks RBAC first, so listing a kind that is not installed can be forbidden. Every user may
        // read discovery.
        let is_installed = self.is_installed().await;
        match &is_installed {
            Ok(false) if !self.rules.has_leftovers => {
                return Outcome::new(self.check, Status::NotInstalled, "");
            }
            Err(error) if error.cause == Cause::Unreachable => {
                return Outcome::new(self.check, Status::NotChecked, &error.to_string());
            }
            _ => {}
        }
        let outcome = match self.plan().await {
            Ok(judged) => self.interpret(&judged),
            Err(error) => Outcome::new(self.check, Status::NotChecked, &error.to_string()),
        };
        if is_installed == Ok(false) && outcome.findings.is_empty() {
            return Outcome::new(self.check, Status::NotInstalled, "");
        }
        outcome
    }

    async fn is_installed(&self) -> Result<bool, Error> {
        let Some(resource) = self.rules.installed_with.map(GroupResource::parse) else { return Ok(true) };
        self.connection.serves(&resource.group, &resource.plural).await
    }

    async fn plan(&self) -> Result<Judged, Fatal> {
        let installed =
            self.installed.get_or_init(|| Installed::find(self.connection, None, &self.options.namespaces)).await;
        Ok(match self.check {
            Check::Jobs => jobs::judge(self, installed.of("job-ttl-ctl")).await,
            Check::Policies => policies::judge(self, installed.of("netpol-ctl")).await,
            Check::Olm => olm::judge(self, &installed.of("olm-csv-ctl")).await,
            Check::Scans => scans::judge(self, &installed.of("scan-status-ctl")).await,
            Check::Deletions => deletions::judge(self, installed.of("finalizer-guard")).await?,
            Check::Leftovers => return Err("this check has no plan".into()),
        })
    }
}
