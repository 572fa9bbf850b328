//! What the controller watches, and what a user loses without each optional watch.

use outrigger_common::{Change, Resource, Source, Watch};
use serde::de::DeserializeOwned;

use crate::{
    flags::{Flags, Repair},
    objects::{
        BINDINGS, BUNDLES, CLAIMS, DEPLOYMENTS, NODES, PODS, PROFILES, RAW_RESULTS, RESULTS, SCAN_NAMES, SCAN_SETTINGS,
        SCANS, SUITES, TAILORED_PROFILES,
    },
    state::Event,
};

const OF_A_SCAN: &str = "compliance.openshift.io/scan-name";
const RAW_RESULT_OF_A_SCAN: &str = "compliance.openshift.io/scan-name,complianceoperator.openshift.io/scan-result";

pub fn all(flags: &Flags) -> Vec<Watch<Event>> {
    let of_operator = |resource| Source::in_namespace(resource, flags.operator_namespace.clone());
    let nodes =
        "a Node scan's check-count and Failed pods are not repaired, and a node that blocks a scan is not reported";
    let raw_results = "a missing result ConfigMap is not reported, and no aggregator pod is deleted";
    let mut optional = vec![
        Watch::new(Source::all(NODES), Event::Node).or_else(nodes),
        Watch::new(of_operator(PODS).labelled("workload"), Event::Pod)
            .or_else("a pod that blocks a scan is not reported"),
        Watch::new(of_operator(RAW_RESULTS).labelled(RAW_RESULT_OF_A_SCAN), Event::RawResult).or_else(raw_results),
        Watch::new(of_operator(CLAIMS).labelled(OF_A_SCAN), Event::Claim)
            .or_else("a Pending results volume is not reported"),
        // A result server's Deployment has no labels.
        Watch::new(of_operator(DEPLOYMENTS), Event::Deployment)
            .or_else("a refused result server and a stopped operator can't be named as causes"),
    ];
    let mut add = |watches: Vec<Watch<Event>>, loss| optional.extend(watches.into_iter().map(|it| it.or_else(loss)));
    add(in_scope(flags, &BINDINGS, Event::Binding), "a binding that creates no scans is not reported");
    add(in_scope(flags, &BUNDLES, Event::Bundle), "a ProfileBundle that is not VALID is not reported");
    add(in_scope(flags, &TAILORED_PROFILES, Event::TailoredProfile), "a TailoredProfile in ERROR is not reported");
    add(in_scope(flags, &PROFILES, Event::Profile), "the Profile that a binding lacks can't be named");
    add(in_scope(flags, &SCAN_SETTINGS, Event::ScanSetting), "a missing or invalid ScanSetting can't be named");
    if flags.repairs(Repair::FailedPods) {
        add(vec![Watch::new(Source::all(SCAN_NAMES), Event::ScanName)], "no pod is deleted");
    }
    let required = [
        in_scope(flags, &SCANS, Event::Scan),
        in_scope(flags, &SUITES, Event::Suite),
        in_scope(flags, &RESULTS, Event::Result),
    ];
    optional.into_iter().map(Watch::optional).chain(required.into_iter().flatten()).collect()
}

fn in_scope<T: DeserializeOwned + 'static>(
    flags: &Flags,
    kind: &Resource,
    wrap: fn(Change<T>) -> Event,
) -> Vec<Watch<Event>> {
    flags.namespaces.sources(kind).into_iter().map(|source| Watch::new(source, wrap)).collect()
}
