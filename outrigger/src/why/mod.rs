//! Explains one object, by the rule for its kind.

mod age;
mod checked;
mod rules;

use outrigger_common::{Diagnosis, Fatal, Fix, ObjectRef};

use crate::{
    deletion,
    label::full_label,
    lookup::{Lookup, Probes, Workloads},
    missing,
    reader::{Object, Reader},
    reason::workload as reason,
    signs,
};

/// `wanted` has the resource and the name that the user typed.
pub async fn explain(reader: &Reader, wanted: &ObjectRef, probes: bool) -> Result<Diagnosis, Fatal> {
    let diagnosis = at_one_time(reader, wanted, probes).await?;
    match reader.much_later() {
        Some(later) => Ok(age::qualify(diagnosis, &at_one_time(&later, wanted, false).await?)),
        None => Ok(diagnosis),
    }
}

async fn at_one_time(reader: &Reader, wanted: &ObjectRef, probes: bool) -> Result<Diagnosis, Fatal> {
    let mut lookup = Lookup::new(reader, wanted);
    lookup.workloads = Some(Workloads { cause: rules::cause, behind_service: rules::behind_service });
    if probes {
        lookup.probes = Probes::of_every_finalizer();
    }
    let mut root = match reader.get(wanted.resource(), wanted.key().clone()).await {
        Ok(Some(object)) => of_object(&lookup, &object).await?,
        Ok(None) => {
            let explained = deletion::leftovers(&lookup).await.or(checked::of_absent(&lookup).await);
            match explained {
                Some(explained) => explained,
                None => {
                    return Err(format!(
                        "there is no {}{}",
                        full_label(wanted),
                        missing::suggestion(&lookup, wanted).await
                    )
                    .into());
                }
            }
        }
        Err(error) => deletion::unreadable(&lookup, &error).await.ok_or(error)?,
    };
    signs::quote(&lookup, &mut root).await;
    if root.reason == reason::NOT_STUCK
        && lookup.warnings.of(&lookup, &root.object).await.is_some_and(|it| !it.is_empty())
    {
        root.fix = Some(Fix::new("Its status shows no fault now. See whether its Warning Events still apply."));
    }
    if lookup.probes.has_sent_none() {
        lookup.note("--probe sent nothing, because no finalizer's removal is due, or its obstacle is already known");
    }
    Ok(lookup.finish(root))
}

async fn of_object(lookup: &Lookup<'_>, object: &Object) -> Result<Diagnosis, Fatal> {
    let mut root = rules::explain(lookup, object).await?;
    checked::add_findings(lookup, Some(object), &mut root).await;
    let has_own_controller =
        [scan_status_ctl::SCANS, olm_csv_ctl::SUBSCRIPTIONS].iter().any(|it| it.is(object.id.resource()));
    if object.id.is_terminating() || has_own_controller {
        return Ok(root);
    }
    // A delete that admission refuses leaves no trace on the object.
    let gaps = lookup.not_checked.borrow().len();
    let undeleted = deletion::explain(lookup, object).await;
    if lookup.not_checked.borrow_mut().drain(gaps..).count() > 0 {
        lookup.note("whether admission would refuse its deletion");
    }
    Ok(match (undeleted.causes.is_empty(), reason::is_fault(root.reason)) {
        (true, _) => root,
        (false, false) => {
            Diagnosis { state: format!("{}, but can't be deleted", root.state), evidence: root.evidence, ..undeleted }
        }
        (false, true) => root.because([Diagnosis { state: "can't be deleted either".to_owned(), ..undeleted }]),
    })
}
