//! The last words of a run: why it did not begin, why it stopped, or what is left.

use std::collections::HashSet;

use outrigger_common::{
    Fatal, Fix, duration,
    text::{broken_up, enumerated, printable},
};

use super::{
    install::{self, Install, Installer},
    options::Options,
    refusal::Refusal,
    run::Stop,
    step,
};
use crate::{
    fix,
    label::full_label,
    leftovers,
    lookup::Lookup,
    output::{self, say, tree},
    reader::Reader,
    tally, why,
};

const MOST_EXPLAINED: usize = 3;
const AGAIN: &str = "run this command again to continue.";

pub fn refuse(reader: &Reader, refusals: Vec<Refusal>) -> Result<(), Fatal> {
    for Refusal { reason, fix } in refusals {
        say(&format!("{}\n{}", broken_up(&reason, ""), printed(reader, fix)))?;
    }
    say("Nothing was changed.")
}

fn printed(reader: &Reader, mut fix: Fix) -> String {
    fix::on_cluster(&mut fix, &reader.origin.cluster_flags);
    tree::fixes([&fix]).trim_start().to_owned()
}

pub async fn explain(reader: &Reader, install: &Install, stop: Stop, options: &Options) -> Result<(), Fatal> {
    let reader = reader.again();
    let is_there = install::live(&reader, &install.workloads).await.is_ok_and(|workloads| !workloads.is_empty());
    let state = if is_there { " The operator is still installed." } else { "" };
    match stop {
        Stop::Manual(fix) => say(&format!("\n{}Then {AGAIN}", printed(&reader, fix))),
        Stop::Failed(why) => {
            say(&format!("\nStopped: {}.{state} Once that is resolved, {AGAIN}", printable(why.trim_end_matches('.'))))
        }
        Stop::TimedOut(left, error) => {
            for object in left.iter().take(MOST_EXPLAINED) {
                // It may have gone in the meantime.
                if let Ok(diagnosis) = why::explain(&reader, object, false).await {
                    output::print(&format!("\n{}", tree::render(&diagnosis)))?;
                }
            }
            error.map_or(Ok(()), |error| say(&format!("\nThe last error was: {error}")))?;
            let left = if left.is_empty() { String::new() } else { format!(", with {} left", tally::kinds(&left)) };
            say(&format!(
                "\nStopped after {}{left}.{state} Once that is resolved, {AGAIN}",
                duration::of_flag(options.timeout)
            ))
        }
    }
}

/// What stays of this install, and those findings of the `leftovers` check that are about it.
pub async fn leftovers(reader: &Reader, install: &Install, options: &Options) -> Result<(), Fatal> {
    let reader = Reader::open(&reader.origin).await?;
    let lookup = Lookup::of_cluster(&reader);
    let crds = install::live(&reader, install.crds.values().map(|crd| &crd.entry)).await?;
    let parts = install::live(&reader, install.parts.iter().chain(&install.callers)).await?;
    let (instances, held) = (install.instances(&reader).await?, install.held(&reader).await?);
    say("\nThe operator has gone, and nothing of it is terminating.")?;
    let names = enumerated(crds.iter().map(|crd| crd.id.name().to_owned()), 8);
    let why = if options.delete_crds { ", because they have objects or another release" } else { "" };
    let lines = [
        (!crds.is_empty()).then(|| format!("These CRDs stay{why}: {names}.")),
        Some(tally::kinds(instances.iter().chain(&parts).map(|it| &it.id)))
            .filter(|it| !it.is_empty())
            .map(|it| format!("These objects stay: {it}.")),
        Some(tally::kinds(held.iter().map(|(it, _)| &it.id)))
            .filter(|it| !it.is_empty())
            .map(|it| format!("These still have its finalizer: {it}.")),
    ];
    lines.iter().flatten().try_for_each(|line| say(&printable(line)))?;
    let manual = step::manual_removal(install, &parts, options).filter(|_| install.installer == Installer::Manifests);
    if let Some(fix) = manual.filter(|_| !parts.is_empty()) {
        output::print(&format!(
            "\n{}",
            printed(&reader, Fix { advice: "To delete the rest of the operator:".to_owned(), ..fix })
        ))?;
    }
    let own = [crds, parts].concat().into_iter().chain(held.into_iter().map(|(object, _)| object));
    let own: HashSet<_> = own.map(|object| object.id.uid().to_owned()).collect();
    for leftover in leftovers::find(&lookup, &[], false).await.found {
        let diagnosis = leftover.diagnosis;
        if diagnosis.affects.iter().any(|object| own.contains(object.uid())) {
            let fix = printed(&reader, diagnosis.fix.unwrap_or_default());
            output::print(&format!("\n{}: {}\n{fix}", full_label(&diagnosis.object), diagnosis.state))?;
        }
    }
    Ok(())
}
