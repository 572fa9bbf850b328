//! The second part of the `olm` check: the ClusterExtensions and ClusterCatalogs of OLM v1 that make no progress.

use std::time::Duration;

use outrigger_common::{
    Command, Severity, Source,
    kinds::{ObservedCondition, or_default},
    text::excerpt,
};
use serde::Deserialize;

use super::{Options, Shared};
use crate::{
    fix,
    reader::{Conditions, Object, Reader},
    reason::workload::NOT_PROGRESSING,
    report::{Check, Finding, Outcome, Status},
};

const GROUP: &str = "olm.operatorframework.io";
/// Each resource, and the condition that says that it works.
const RESOURCES: [(&str, &str); 2] = [("clusterextensions", "Installed"), ("clustercatalogs", "Serving")];
/// An install retries for a while, for example until its catalog is served.
const INSTALL_TAKES: Duration = Duration::from_mins(5);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(deserialize_with = "or_default")]
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Conditions,
}

#[derive(Default, Deserialize)]
struct Spec {
    namespace: Option<String>,
}

pub async fn add_to(outcome: &mut Outcome, shared: &Shared, options: &Options) {
    let reader = match shared.reader().await {
        Ok(reader) => reader,
        Err(error) => return outcome.add_gap(&error.to_string()),
    };
    for failure in reader.discovery.failures.iter().filter(|failure| failure.group == GROUP) {
        outcome.add_gap(&failure.to_string());
    }
    for (plural, works) in RESOURCES {
        let Some(served) = reader.discovery.find(GROUP, plural) else { continue };
        if outcome.coverage.status == Status::NotInstalled {
            outcome.coverage.status = Status::Checked;
        }
        let listing = reader.list::<Fields>(Source::all(served.resource.clone())).await;
        listing.error.iter().for_each(|error| outcome.add_gap(&format!("cannot list {}: {error}", served.resource)));
        let is_wanted = |it: &Fields| it.spec.namespace.as_deref().is_none_or(|name| options.namespaces.includes(name));
        let wanted = listing.objects.iter().filter(|object| is_wanted(&object.fields) && !object.id.is_terminating());
        outcome.findings.extend(wanted.filter_map(|object| judge(reader, object, works)));
    }
}

fn judge(reader: &Reader, object: &Object<Fields>, works: &str) -> Option<Finding> {
    let (progressing, result) = (object.fields.status.find("Progressing"), object.fields.status.find(works));
    let is_working = result.is_some_and(|it| it.status() == "True");
    let is_too_new = |since| reader.is_within(INSTALL_TAKES, since);
    // Progressing is True after a success too, so its time does not say when the retries began.
    let (severity, since) = match progressing.map_or(("", ""), |it| (it.status(), it.reason())) {
        (_, "Succeeded") => return None,
        ("False", _) => (Severity::Error, progressing?.last_transition_time()),
        (_, "Retrying") if is_working => (Severity::Warning, None),
        _ if is_working => return None,
        _ => match result.and_then(ObservedCondition::last_transition_time).or(object.metadata.creation_timestamp) {
            since if !is_too_new(since) => (Severity::Error, since),
            _ if reader.may_be_later() => (Severity::Warning, None),
            _ => return None,
        },
    };
    let state = if is_working { "it still works, but can't be updated" } else { "it does not work" };
    let message = match progressing {
        Some(it) => format!("{state}; its condition Progressing says {}: {}", it.reason(), excerpt(it.message())),
        None => "it has no condition Progressing, so check that OLM runs".to_owned(),
    };
    let mut fix = NOT_PROGRESSING.fix().inspect(Command::on("describe", &object.id));
    fix::on_cluster(&mut fix, &reader.origin.cluster_flags);
    Some(Finding { severity, since, ..Finding::new(Check::Olm, &object.id, NOT_PROGRESSING, &message, &fix) })
}
