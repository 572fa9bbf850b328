//! One Job in the namespace `team`, and what becomes of it.

use std::collections::BTreeMap;

use clap::Parser;
use jiff::Timestamp;
use outrigger_common::{Context, Controller, Finding, Name, Resource, Source, Watch, WatchStatus, kinds};
use serde_json::{Value, json};

use crate::{
    action::Action,
    controller::JobTtl,
    flags::Flags,
    objects::{
        keys::KEEP_FOR,
        waiter::{JOBS_AS_WORKLOADS, WORKLOADS},
    },
    state::{Key, State},
    watches::Event,
};

pub const FINISH: &str = "2030-01-01T00:00:00Z";

#[derive(Debug, PartialEq)]
pub enum Fate {
    /// This many seconds after the finish.
    Goes(i64),
    Stays(&'static str),
}
use Fate::{Goes, Stays};

impl Fate {
    pub fn of(finding: &Finding<Action>) -> Self {
        let finish: Timestamp = FINISH.parse().unwrap();
        let delete = finding.action.as_ref().and_then(Action::as_delete);
        delete.map_or(Stays(finding.reason.as_str()), |delete| Goes(delete.due.as_second() - finish.as_second()))
    }
}

pub struct Case {
    pub flags: &'static str,
    pub job: Value,
    /// Its metadata.
    pub namespace: Value,
    pub namespace_watch: WatchStatus,
    pub workloads: Vec<(Resource, Value)>,
    pub workload_watch: WatchStatus,
}

impl Case {
    pub fn ended(condition: &str) -> Self {
        let conditions = json!([{"type": "Suspended", "status": "False"}, {"type": condition, "status": "True", "lastTransitionTime": FINISH}]);
        let job =
            json!({"metadata": {"namespace": "team", "name": "job"}, "spec": {}, "status": {"conditions": conditions}});
        Self {
            flags: "",
            job,
            namespace: json!({"name": "team"}),
            namespace_watch: WatchStatus::Synced,
            workloads: Vec::new(),
            workload_watch: WatchStatus::Synced,
        }
    }

    pub fn succeeded() -> Self {
        Self::ended("Complete")
    }

    pub fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    pub fn with(mut self, path: &[&str], value: impl Into<Value>) -> Self {
        *path.iter().fold(&mut self.job, |parent, key| &mut parent[key]) = value.into();
        self
    }

    pub fn label(self, key: &str, value: &str) -> Self {
        self.with(&["metadata", "labels", key], value)
    }

    pub fn annotation(self, key: &str, value: &str) -> Self {
        self.with(&["metadata", "annotations", key], value)
    }

    pub fn owner(self, api_version: &str, kind: &str) -> Self {
        self.with(
            &["metadata", "ownerReferences"],
            json!([{"apiVersion": api_version, "kind": kind, "controller": true}]),
        )
    }

    pub fn in_namespace_keeping(self, value: &'static str) -> Self {
        self.in_namespace_with("annotations", KEEP_FOR, value)
    }

    pub fn in_namespace_with(mut self, map: &str, key: &str, value: &str) -> Self {
        self.namespace[map][key] = value.into();
        self
    }

    pub fn field_manager(self, manager: &str) -> Self {
        self.with(&["metadata", "managedFields"], json!([{"manager": manager, "fieldsV1": {"f:spec": {}}}]))
    }

    pub fn message(&self) -> String {
        self.findings().remove(0).message
    }

    pub fn findings(&self) -> Vec<Finding<Action>> {
        self.plan(true)
    }

    pub fn plan(&self, explain: bool) -> Vec<Finding<Action>> {
        let (controller, mut state) = (controller(self.flags), State::default());
        let namespace = json!({"metadata": self.namespace});
        for (watch, object) in controller.watches(&state).iter().zip([&self.job, &namespace]) {
            controller.observe(&mut state, watch.parse(&object.to_string()).unwrap());
        }
        for (resource, workload) in &self.workloads {
            let watch = Watch::new(Source::all(resource.clone()), Event::Workload);
            controller.observe(&mut state, watch.parse(&workload.to_string()).unwrap());
        }
        let workloads =
            WORKLOADS.into_iter().chain([JOBS_AS_WORKLOADS]).map(|it| (Source::all(it), self.workload_watch.clone()));
        let watches: BTreeMap<_, _> =
            workloads.chain([(Source::all(kinds::NAMESPACES.metadata_only()), self.namespace_watch.clone())]).collect();
        let mut context = Context::at(FINISH.parse().unwrap()).with_watches(&watches);
        context.explain = explain;
        let keys = [
            Key::Job(Name::namespaced(
                self.job["metadata"]["namespace"].as_str().unwrap(),
                self.job["metadata"]["name"].as_str().unwrap(),
            )),
            Key::Namespace(Name::cluster("team")),
        ];
        keys.iter().flat_map(|key| controller.plan(&state, key, &context)).collect()
    }

    pub fn fate(&self) -> Fate {
        Fate::of(&self.findings().remove(0))
    }
}

pub fn controller(flags: &str) -> JobTtl {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        flags: Flags,
    }

    JobTtl::new(Command::parse_from(["test"].into_iter().chain(flags.split_whitespace())).flags)
}

#[track_caller]
pub fn assert_fates(cases: impl IntoIterator<Item = (Case, Fate)>) {
    for (case, fate) in cases {
        assert_eq!(case.fate(), fate, "{} with flags {:?}", case.job, case.flags);
    }
}
