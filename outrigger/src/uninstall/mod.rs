//! Removes an operator in an order that leaves nothing stuck.
//!
//! ```text
//! target ──► parts ──► survey ──► Install ──► plan ──► gitops, safety ──► preview, confirmation ──► run ──► ending
//! ```
//!
//! A plan has only the steps that are left, so a run can be interrupted and started again.

mod ending;
mod gitops;
mod helm;
mod install;
mod options;
mod parts;
mod plan;
mod refusal;
mod run;
mod safety;
mod survey;

use std::{path::PathBuf, rc::Rc, time::Instant};

use outrigger_common::{
    Fatal, Fix, Name, ObjectRef, Source,
    kinds::NAMESPACES,
    text::{enumerated, printable},
};

pub use self::{
    helm::Helm,
    options::{Objects, Options},
};
use self::{install::Install, plan::Plan, run::Run, survey::Sharing};
use crate::{
    lookup::Lookup,
    output::{self, say},
    preview::{self, Preview, targets},
    reader::{Listing, Object, Reader},
    reason::leftover::CONTROLLER_DELETED,
    tally,
};

/// Returns whether the operator has gone, with nothing terminating.
pub async fn uninstall(reader: &Reader, wanted: &ObjectRef, options: &Options) -> Result<bool, Fatal> {
    let lookup = Lookup::new(reader, wanted);
    let record = record_path(reader, wanted, options).await?;
    let (install, sharing) = find(&lookup, Install::load(&record)?, options).await?;
    let plan = plan::make(&lookup, &install, options).await?;
    let (mut refusals, mut notes) = gitops::refusals(&lookup, &plan.parts).await;
    refusals.extend(safety::refusals(&lookup, &install, &plan, &sharing, options).await);
    refusals.extend(safety::unread(&lookup).await);
    if !refusals.is_empty() {
        return ending::refuse(reader, refusals).map(|()| false);
    }
    let mut preview = preview::of(&lookup, &plan.request).await;
    preview.losses.notes.append(&mut notes);
    if !plan.steps.is_empty() {
        show(&mut preview, &install, &plan, options)?;
        if options.dry_run {
            return say("This was a dry run, so nothing has changed.").map(|()| false);
        }
        if !options.confirmation.ask()? {
            return say("Stopped, as you asked.").map(|()| false);
        }
        install.save(&record)?;
    }
    let run = Run { reader, install: &install, options, deadline: Instant::now() + options.timeout };
    let steps = async {
        if !plan.steps.is_empty() {
            run.back_up(&[preview.deleted, preview.deleted_later].concat()).await?;
        }
        for (number, step) in (1..).zip(&plan.steps) {
            let _ = say(&format!("{number}. {}", step.describe(&install, &plan.parts, options)));
            run.step(step).await?;
        }
        run.settle().await
    };
    match steps.await {
        Ok(()) => ending::leftovers(reader, &install).await.map(|()| true),
        Err(stop) => ending::explain(reader, &install, stop, options).await.map(|()| false),
    }
}

async fn record_path(reader: &Reader, wanted: &ObjectRef, options: &Options) -> Result<PathBuf, Fatal> {
    let system: Option<Rc<Object>> = reader.get(&NAMESPACES, Name::cluster("kube-system")).await?;
    Ok(Install::path(&options.backup_dir, system.as_ref().map_or("", |namespace| namespace.id.uid()), wanted))
}

/// From the cluster while the target exists, and afterwards from the record of an earlier run.
async fn find(
    lookup: &Lookup<'_>,
    earlier: Option<Install>,
    options: &Options,
) -> Result<(Install, Vec<Sharing>), Fatal> {
    let wanted = lookup.root;
    let earlier = earlier.filter(|earlier| earlier.target.id().key() == wanted.key());
    let listing: Rc<Listing> = lookup.reader.list(Source::object(wanted)).await;
    let has_gone = listing.error.is_none() && listing.objects.iter().all(|target| target.id.is_terminating());
    let earlier = match earlier {
        Some(earlier) if has_gone => return Ok((earlier, Vec::new())),
        earlier => earlier,
    };
    let target = targets::named(lookup, wanted).await?;
    let (installer, parts) = parts::of(lookup, &target, options.helm.as_ref()).await?;
    let (mut install, sharing) = survey::of(lookup, &target.id, installer, parts).await;
    if let Some(earlier) = earlier.filter(|earlier| earlier.target.uid == target.id.uid()) {
        install.add_earlier(earlier);
    }
    Ok((install, sharing))
}

fn show(preview: &mut Preview, install: &Install, plan: &Plan, options: &Options) -> Result<(), Fatal> {
    let held = preview.stranded.iter_mut().filter(|it| it.reason == CONTROLLER_DELETED);
    let advice =
        "uninstall does not delete these. To have the operator clean up after them, delete or change them first.";
    for stranded in held {
        stranded.fix = Some(Fix::new(advice));
    }
    if options.objects == Objects::Keep && !plan.doomed.is_empty() {
        preview
            .losses
            .notes
            .push(format!("The installer deletes {} whatever --objects says.", tally::kinds(&plan.doomed)));
    }
    let crds = match enumerated(install.crds.keys().cloned(), 8) {
        none if none.is_empty() => "No CRD is known to be the operator's.".to_owned(),
        names => format!("Its CRDs are {names}."),
    };
    say(&printable(&format!("The operator was installed {}. {crds}", install.installer)))?;
    if !plan.request.objects.is_empty() {
        output::print(&format!("\n{}", output::preview::table(preview, false)))?;
    }
    say(&format!("\nSteps, after a backup in {}:", options.backup_dir.display()))?;
    plan.steps.iter().try_for_each(|step| say(&format!("  - {}", step.describe(install, &plan.parts, options))))?;
    say("")
}
