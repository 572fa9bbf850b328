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
mod remains;
mod run;
mod safety;
mod step;
mod survey;

use std::{collections::HashSet, path::PathBuf, rc::Rc, time::Instant};

use olm_csv_ctl::CSVS;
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
    label::label,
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
    let (mut install, sharing) = find(&lookup, Install::load(&record)?, options).await?;
    let plan = plan::make(&lookup, &install, options).await?;
    let instances = plan.instances.iter().filter(|it| options.objects == Objects::Delete && !it.id.is_terminating());
    let deleted: Vec<_> = plan.parts.iter().chain(instances).cloned().collect();
    let (mut refusals, mut notes) = gitops::refusals(&lookup, &deleted).await;
    refusals.extend(safety::refusals(&lookup, &install, &plan, &sharing, options).await);
    refusals.extend(safety::unread(&lookup).await);
    if !refusals.is_empty() {
        return ending::refuse(reader, refusals).map(|()| false);
    }
    let mut preview = preview::of(&lookup, &plan.request).await;
    preview.losses.notes.append(&mut notes);
    if !plan.steps.is_empty() {
        show(reader, &mut preview, &install, &plan, options)?;
        if options.dry_run {
            return say("This was a dry run, so nothing has changed.").map(|()| false);
        }
        if !options.confirmation.ask()? {
            return say("Stopped, as you asked.").map(|()| false);
        }
        install.add_deleted(preview.deleted.iter().chain(&preview.deleted_later));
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
        Ok(()) => ending::leftovers(reader, &install, options).await.map(|()| true),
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
    let (target, earlier) = match earlier {
        Some(earlier) if has_gone => match upgraded(lookup.reader, &earlier).await? {
            Some(workload) => (workload, Some(earlier)),
            None => return Ok((earlier, Vec::new())),
        },
        earlier => {
            let hint = if has_gone { " (to continue an earlier run, pass its --backup-dir)" } else { "" };
            let target = targets::named(lookup, wanted).await.map_err(|error| format!("{error}{hint}"))?;
            let is_same = earlier.as_ref().is_some_and(|earlier| earlier.target.uid == target.id.uid());
            (target, earlier.filter(|_| is_same))
        }
    };
    let (installer, parts) = parts::of(lookup, &target, options.helm.as_ref()).await?;
    let (mut install, sharing) = survey::of(lookup, &target.id, installer, parts).await;
    if let Some(earlier) = earlier {
        install.add_earlier(earlier);
    }
    Ok((install, sharing))
}

/// A workload that a newer CSV has adopted since the earlier run.
async fn upgraded(reader: &Reader, earlier: &Install) -> Result<Option<Rc<Object>>, Fatal> {
    let is_new = |uid: &str| earlier.parts.iter().all(|part| part.uid != uid);
    let is_adopted = |it: &Rc<Object>| {
        it.metadata.owner_references.iter().any(|owner| owner.kind == CSVS.kind && is_new(&owner.uid))
    };
    Ok(install::live(reader, &earlier.workloads).await?.into_iter().find(is_adopted))
}

/// Every name is shown, because these decide what is deleted.
fn describe_crds(reader: &Reader, install: &Install) -> impl Iterator<Item = String> {
    let groups: HashSet<_> = install.crds.values().map(|crd| crd.instances.resource().group).collect();
    let neighbours = reader.discovery.resources.iter().map(|it| &it.resource).filter(|it| groups.contains(&it.group));
    let neighbours = neighbours.map(ToString::to_string).filter(|name| !install.crds.contains_key(name));
    let list = |names: Vec<String>| enumerated(names.iter().map(|name| printable(name)), usize::MAX);
    let (own, neighbours) = (list(install.crds.keys().cloned().collect()), list(neighbours.collect()));
    let own = match install.crds.len() {
        0 => "No CRD is known to be its own.".to_owned(),
        1 => format!("Its CRD is {own}."),
        _ => format!("Its CRDs are {own}."),
    };
    let others = (!neighbours.is_empty())
        .then(|| format!("It is not known to be the controller of {neighbours}, so these stay."));
    [own].into_iter().chain(others)
}

fn show(
    reader: &Reader,
    preview: &mut Preview,
    install: &Install,
    plan: &Plan,
    options: &Options,
) -> Result<(), Fatal> {
    let held = preview.stranded.iter_mut().filter(|it| it.reason == CONTROLLER_DELETED);
    let advice =
        "uninstall does not delete these. To have the operator clean up after them, delete or change them first.";
    for stranded in held {
        stranded.fix = Some(Fix::new(advice));
    }
    let release = install.installer.release().filter(|_| options.objects == Objects::Delete);
    if release.zip(options.helm.as_ref()).is_some_and(|(release, helm)| helm.has_delete_hooks(&release)) {
        preview.losses.notes.push(
            "Helm will run the release's delete hooks, which may delete more than this preview can see.".to_owned(),
        );
    }
    if !plan.doomed.is_empty() {
        preview
            .losses
            .notes
            .push(format!("The installer deletes {} whatever --objects says.", tally::kinds(&plan.doomed)));
    }
    let workloads: Vec<_> = install.workloads.iter().map(install::Entry::id).collect();
    let workloads = enumerated(workloads.iter().map(label), 8);
    let workloads = if workloads.is_empty() { "no workload".to_owned() } else { workloads };
    say(&printable(&format!("The operator was installed {}, with {workloads}.", install.installer)))?;
    describe_crds(reader, install).try_for_each(|line| say(&line))?;
    if !plan.request.objects.is_empty() {
        output::print(&format!("\n{}", output::preview::table(preview, options.verbose)))?;
    }
    say(&format!("\nSteps, after a backup in {}:", options.backup_dir.display()))?;
    plan.steps.iter().try_for_each(|step| say(&format!("  - {}", step.describe(install, &plan.parts, options))))?;
    say("")
}
