//! Plans as pure functions, from the same manifests that the API server tests create.

mod advice;
mod changes;
mod count;
mod ended;
mod history;
mod nodes;
mod operator;
mod orphans;
mod pods;
mod progress;
mod properties;
mod restarts;
mod setup;
mod stalls;
mod suite;

use std::collections::BTreeMap;

use clap::Parser;
use jiff::Timestamp;
use outrigger_common::{Cause, Change, Context, Due, Error, Level, Resource, Source, Watch, WatchStatus};
use serde::de::DeserializeOwned;
use testkit::{
    ago,
    fixtures::compliance::{
        Manifest, RESCAN, aggregator, claim, deployment, node, raw_result, result_server, scan, scanner,
    },
    json,
};

use super::{Finding, plan};
use crate::{
    flags::Flags,
    objects::{
        BINDINGS, BUNDLES, CLAIMS, DEPLOYMENTS, NODES, PODS, PROFILES, RAW_RESULTS, RESULTS, SCAN_NAMES, SCAN_SETTINGS,
        SCANS, SUITES, TAILORED_PROFILES,
    },
    state::{Event, State},
};

const NS: &str = "openshift-compliance";

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    flags: Flags,
}

struct World {
    state: State,
    flags: Flags,
    watches: BTreeMap<Source, WatchStatus>,
}

impl World {
    fn new(flags: &[&str], manifests: impl IntoIterator<Item = Manifest>) -> Self {
        let flags = Command::parse_from([&["scan-status-ctl"], flags].concat()).flags;
        let kinds =
            [NODES, PODS, RAW_RESULTS, CLAIMS, SCAN_NAMES, DEPLOYMENTS, PROFILES, SCAN_SETTINGS, TAILORED_PROFILES];
        let watches = kinds.map(|kind| (Source::all(kind), WatchStatus::Synced));
        Self { state: State::default(), flags, watches: watches.into() }.with(manifests)
    }

    /// Adds or replaces objects.
    fn with(mut self, manifests: impl IntoIterator<Item = Manifest>) -> Self {
        for manifest in manifests {
            let event = match manifest.0["kind"].as_str().unwrap() {
                "ComplianceScan" => {
                    self.state.observe(seen(SCAN_NAMES, Event::ScanName, &manifest));
                    seen(SCANS, Event::Scan, &manifest)
                }
                "ComplianceSuite" => seen(SUITES, Event::Suite, &manifest),
                "ComplianceCheckResult" => seen(RESULTS, Event::Result, &manifest),
                "Node" => seen(NODES, Event::Node, &manifest),
                "Pod" => seen(PODS, Event::Pod, &manifest),
                "ConfigMap" => seen(RAW_RESULTS, Event::RawResult, &manifest),
                "Deployment" => seen(DEPLOYMENTS, Event::Deployment, &manifest),
                "ScanSettingBinding" => seen(BINDINGS, Event::Binding, &manifest),
                "ScanSetting" => seen(SCAN_SETTINGS, Event::ScanSetting, &manifest),
                "ProfileBundle" => seen(BUNDLES, Event::Bundle, &manifest),
                "Profile" => seen(PROFILES, Event::Profile, &manifest),
                "TailoredProfile" => seen(TAILORED_PROFILES, Event::TailoredProfile, &manifest),
                _ => seen(CLAIMS, Event::Claim, &manifest),
            };
            self.state.observe(event);
        }
        for scan in self.state.scans.names().cloned().collect::<Vec<_>>() {
            self.state.remember(&scan);
        }
        self
    }

    fn watch(mut self, resource: Resource, status: WatchStatus) -> Self {
        self.watches.insert(Source::all(resource), status);
        self
    }

    /// What `check` would show.
    fn findings(&self) -> Vec<Finding> {
        let context = Context::at(Timestamp::now()).with_watches(&self.watches);
        let all = self.state.keys().into_iter().flat_map(|key| plan(&self.flags, &self.state, &key, &context));
        all.filter(|one| one.level > Level::Fine && !matches!(one.due, Due::At(time) if time > context.now)).collect()
    }

    fn reasons(&self) -> Vec<&'static str> {
        self.findings().iter().map(|finding| finding.reason.as_str()).collect()
    }

    #[track_caller]
    fn finding(&self, reason: &str) -> Finding {
        let mut found = self.findings();
        found.retain(|finding| finding.reason == reason);
        assert_eq!(found.len(), 1, "{reason} in {:#?}", self.findings());
        found.remove(0)
    }

    /// Checks that the finding has no action, and has `words` in its note, whether or not they start a sentence there.
    #[track_caller]
    fn assert_reports(&self, reason: &str, words: &str) {
        let finding = self.finding(reason);
        let note = finding.note();
        assert!(finding.action.is_none() && note.to_lowercase().contains(&words.to_lowercase()), "{words:?}: {note}");
    }
}

fn seen<T: DeserializeOwned + 'static>(
    resource: Resource,
    wrap: fn(Change<T>) -> Event,
    Manifest(json): &Manifest,
) -> Event {
    let mut json = json.clone();
    if json["metadata"]["uid"].is_null() {
        json["metadata"]["uid"] = "uid".into();
    }
    json["metadata"]["resourceVersion"] = "1".into();
    Watch::new(Source::all(resource), wrap).parse(&json.to_string()).unwrap()
}

fn forbidden() -> WatchStatus {
    WatchStatus::Failing(Error::new(Cause::Forbidden, "grant the rule"))
}

fn node_scan(phase: &str) -> Manifest {
    scan(NS, "a").on_pool("workers").in_phase(phase)
}

fn n1_scanner() -> Manifest {
    scanner(NS, "a", Some("n1"))
}

/// A Node scan that started long ago and has no pod, then these objects.
fn started(phase: &str, objects: impl IntoIterator<Item = Manifest>) -> World {
    World::new(&[], [node_scan(phase), node("n1", "workers")]).with(objects)
}

/// A scan whose scanner and result server have been at work for hours, then these objects.
fn running(objects: impl IntoIterator<Item = Manifest>) -> World {
    let bound = claim(NS, "a").status("phase", "Bound");
    started("RUNNING", [n1_scanner().working(9000), result_server(NS, "a").working(9000), bound]).with(objects)
}

fn aggregating(objects: impl IntoIterator<Item = Manifest>) -> World {
    started("AGGREGATING", [aggregator(NS, "a").working(9000), raw_result(NS, "a", Some("n1"))]).with(objects)
}

fn lost_node(age: i64) -> Manifest {
    let ready = json!({"type": "Ready", "status": "Unknown", "lastTransitionTime": ago(age)});
    node("n1", "workers").status("conditions", json!([ready]))
}

fn operator_down(age: i64) -> Manifest {
    let available = json!({"type": "Available", "status": "False", "lastTransitionTime": ago(age)});
    deployment(NS, "compliance-operator", 1).status("conditions", json!([available]))
}

fn with_rescan_request(scan: Manifest, age: i64) -> Manifest {
    let fields = json!({"f:metadata": {"f:annotations": {format!("f:{RESCAN}"): {}}}});
    let managers = json!([{"time": ago(age), "fieldsV1": fields}, {"time": ago(0), "fieldsV1": {}}]);
    scan.annotation(RESCAN, "").metadata("managedFields", managers)
}
