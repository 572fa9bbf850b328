//! Why an OLM Subscription is stuck, from olm-csv-ctl's own plan for its namespace.

use olm_csv_ctl::{Flags, OlmCsv, SUBSCRIPTIONS, reason};
use outrigger_common::{Diagnosis, Due, Fatal, Finding, Fix, Namespaces, ObjectRef, check};

use crate::{checks::olm, lookup::Lookup, reader::Object};

pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Result<Diagnosis, Fatal> {
    let (subscription, reader) = (&object.id, lookup.reader);
    let namespaces = Namespaces { only: subscription.namespace().into_iter().map(Into::into).collect() };
    let plan = async |namespaces| {
        check(&OlmCsv::new(Flags { namespaces, ..Flags::default() }), &reader.origin.connection, reader.now).await
    };
    let mut report = plan(namespaces).await;
    // A CSV can fail because an operator in any other namespace provides the same API.
    if report.findings.iter().any(|finding| finding.reason == reason::CSV_UNHEALTHY) {
        let everywhere = plan(Namespaces::default()).await;
        report = if everywhere.failed_watches.len() > report.failed_watches.len() { report } else { everywhere };
    }
    if let Some(watch) = report.required_failure() {
        return Err(watch.to_string().into());
    }
    for watch in report.failed_watches.iter().filter(|watch| !olm::only_serves_a_repair(watch)) {
        lookup.note(&format!("{}: {}", watch.source, watch.error));
    }

    let is_it = |other: &ObjectRef| other.resource().is(&SUBSCRIPTIONS) && other.key() == subscription.key();
    let blocks_it = |finding: &Finding<()>| finding.diagnosis.iter().flat_map(|it| &it.affects).any(is_it);
    let shown = report.findings.iter().chain(report.left_alone.iter().filter(|finding| olm::is_worth_showing(finding)));
    let relevant: Vec<_> = shown.filter(|finding| is_it(&finding.object) || blocks_it(finding)).collect();
    let branches = relevant.iter().map(|finding| branch(finding));
    Ok(match (&relevant[..], relevant.iter().find(|finding| is_it(&finding.object))) {
        ([only], Some(_)) => branch(only),
        (_, Some(own)) => Diagnosis::new(subscription, own.reason, "has more than one fault").because(branches),
        ([_, ..], None) => {
            let state = "is blocked by a fault elsewhere in its namespace";
            Diagnosis::new(subscription, reason::NOT_AT_FAULT, state).because(branches)
        }
        ([], None) => {
            let own: Vec<_> = report.left_alone.iter().filter(|finding| is_it(&finding.object)).collect();
            let cause = own.first().map_or(reason::NOT_STUCK, |finding| finding.reason);
            let is_in_progress = own.iter().any(|finding| matches!(finding.due, Due::Expiry(_)));
            let (state, fix) = if !lookup.has_read_all() {
                ("is not known to be stuck", Fix::new("Inspect the objects that could not be read."))
            } else if is_in_progress || cause == reason::NOT_AT_FAULT {
                ("is not stuck so far", reason::NOT_AT_FAULT.fix())
            } else {
                ("is not stuck", reason::NOT_STUCK.fix())
            };
            Diagnosis::new(subscription, cause, state).evidence(own.iter().map(|finding| &finding.message)).fix(fix)
        }
    })
}

/// OLM's messages are long, so the finding's message is shown only if no cause already says the same.
fn branch(finding: &Finding<()>) -> Diagnosis {
    let plain = || Diagnosis::new(&finding.object, finding.reason, "is stuck").fix(finding.reason.fix());
    let diagnosis = finding.diagnosis.as_deref().cloned().unwrap_or_else(plain);
    let says_it = |cause: &Diagnosis| {
        finding.message.ends_with(&cause.state)
            || (cause.state.ends_with(')') && finding.message.contains(&cause.state))
    };
    let blocked: Vec<_> = diagnosis.affects.iter().map(ObjectRef::name).collect();
    let evidence = if diagnosis.chain().skip(1).any(says_it) {
        (!blocked.is_empty()).then(|| format!("It blocks {}.", blocked.join(", ")))
    } else {
        Some(finding.message.clone())
    };
    diagnosis.evidence(evidence)
}
