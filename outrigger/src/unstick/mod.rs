//! Finishes one stuck deletion. It reads the cluster, applies one step and reads again, because removing one blocker
//! can reveal another.
//!
//! Nothing is remembered between runs, so a run can be interrupted and started again.

mod dry_run;
mod options;
mod plan;
mod readers;
mod refusal;
mod summary;
mod write;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::{Duration, Instant},
};

use outrigger_common::{Cause, Diagnosis, Fatal, ObjectRef, Write, duration};

pub use self::options::Options;
use self::{
    plan::{Step, listed},
    readers::Readers,
    refusal::Refusals,
    summary::Summary,
    write::Writes,
};
use crate::{
    confirmation::Confirmation,
    deletion,
    label::{full_label, label},
    lookup::{Lookup, Probes},
    output::{self, say},
    reader::{Object, Reader},
    reason::deletion as reason,
};

const PAUSE: Duration = Duration::from_secs(1);
/// The API server goes on calling a webhook for a moment after its configuration is deleted.
const ATTEMPTS: u32 = 3;

struct Run<'a> {
    options: &'a Options,
    readers: Readers,
    deadline: Instant,
    /// Just after a write, controllers may not have reacted yet, so what we read then is no reason to give up.
    has_just_written: bool,
    /// The writes that the user has seen, those that were made, and how often each has failed, by description.
    shown: BTreeSet<String>,
    made: BTreeSet<String>,
    failures: BTreeMap<String, u32>,
    /// What the API server said to the writes that failed.
    errors: Vec<String>,
    summary: Summary,
}

/// Returns whether the object is gone.
pub async fn unstick(first_look: Reader, wanted: &ObjectRef, options: &Options) -> Result<bool, Fatal> {
    let (shown, made, failures, errors, summary) = Default::default();
    let deadline = Instant::now() + options.timeout;
    let (origin, readers) = (first_look.origin.clone(), Readers::new(first_look));
    let mut run = Run { options, readers, deadline, has_just_written: false, shown, made, failures, errors, summary };
    let is_gone = run.until_done(wanted).await;
    run.summary.print(&origin, options).await?;
    is_gone
}

/// A namespace whose finalizers were emptied is gone, but its objects may not be.
async fn report_absent(reader: &Reader, wanted: &ObjectRef) -> Result<bool, Fatal> {
    let lookup = Lookup::new(reader, wanted);
    let Some(leftovers) = deletion::leftovers(&lookup).await else {
        return say(&format!("There is no {}.", full_label(wanted))).map(|()| true);
    };
    output::print(&output::tree::render(&lookup.finish(leftovers)))?;
    say("\nNothing was changed. To finish deleting an object that is left in it, run unstick on that object.")
        .map(|()| false)
}

/// The user is running `unstick` already.
fn without_own_command(mut root: Diagnosis) -> Diagnosis {
    root.for_each(&|blocker| {
        let fix =
            blocker.fix.as_mut().filter(|fix| blocker.reason == reason::CONTROLLER_MISSING && fix.remedy.is_some());
        if let Some(fix) = fix {
            fix.steps.clear();
        }
    });
    root
}

impl Run<'_> {
    async fn until_done(&mut self, wanted: &ObjectRef) -> Result<bool, Fatal> {
        let mut first: Option<Rc<Object>> = None;
        loop {
            let reader = self.readers.next().await;
            let found: Option<Rc<Object>> = reader.get(wanted.resource(), wanted.key().clone()).await?;
            let (object, is_first) = match (found, &first) {
                (None, None) => return report_absent(&reader, wanted).await,
                (None, Some(_)) => return say(&format!("\n{} is gone.", label(wanted))).map(|()| true),
                (Some(now), Some(first)) if now.id.uid() != first.id.uid() => {
                    let outcome =
                        "is gone, but something has created it again. Remove it from its owner or its Git source.";
                    return say(&format!("\n{} {outcome}", label(wanted))).map(|()| true);
                }
                (Some(now), first) => (now, first.is_none()),
            };
            let mut lookup = Lookup::new(&reader, wanted);
            lookup.probes =
                if self.options.dry_run { Probes::without_remedy() } else { Probes::of_a_command_that_writes() };
            lookup.refusals.replace(self.errors.clone());
            let diagnosis = deletion::explain(&lookup, &object).await;
            let diagnosis = lookup.finish(diagnosis);
            self.readers.have_read();
            if is_first {
                output::print(&output::tree::render(&without_own_command(diagnosis.clone())))?;
                refusal::unused_flags(&diagnosis, self.options).try_for_each(|note| say(&note))?;
            }
            if !object.id.is_terminating() {
                return say("\nNothing was changed, because nobody has deleted it.").map(|()| false);
            }
            first.get_or_insert(object.clone());
            if let Some(why) = self.advance(&reader, &object, &diagnosis).await? {
                say(&format!("\n{why}"))?;
                if !is_first {
                    output::print(&format!("\n{}", output::tree::render(&diagnosis)))?;
                }
                return Ok(false);
            }
            self.readers.rediscover().await?;
        }
    }

    /// Makes the next step, or waits. Returns why it has to stop, if it has to.
    async fn advance(
        &mut self,
        reader: &Reader,
        root: &Object,
        diagnosis: &Diagnosis,
    ) -> Result<Option<String>, Fatal> {
        let mut steps = plan::steps(diagnosis, self.options);
        for Step { remedy, objects, .. } in &mut steps {
            objects.retain(|one| {
                self.failures.get(&plan::describe(&remedy.write, one)).is_none_or(|count| *count < ATTEMPTS)
            });
        }
        let refusal = Refusals::take_from(&mut steps, root, diagnosis, reader.now, self.options).explain(self.options);
        let shortfall = || refusal::foresee(diagnosis, &steps).filter(|_| !steps.is_empty());
        if self.options.dry_run {
            dry_run::rehearse(&mut self.readers, &steps, self.options).await?;
            let end = "This was a dry run, so nothing has changed.".to_owned();
            return Ok([shortfall(), refusal, Some(end)]
                .into_iter()
                .flatten()
                .reduce(|all, one| format!("{all}\n\n{one}")));
        }
        if Instant::now() >= self.deadline {
            return Ok(Some(format!(
                "It still exists after {}. Run this command again to continue.",
                duration::of_flag(self.options.timeout)
            )));
        }
        let Some(next) = steps.iter().find(|step| step.is_ready) else {
            if !std::mem::take(&mut self.has_just_written) && !plan::remaining(diagnosis, &[]).is_empty() {
                let stop = "unstick does not change the remaining blockers. Apply the fixes that it shows for them.";
                return Ok(refusal.or(Some(stop.to_owned())));
            }
            tokio::time::sleep(PAUSE).await;
            return Ok(None);
        };
        let unseen: Vec<_> = steps.iter().flat_map(Step::writes).filter(|write| !self.shown.contains(write)).collect();
        if !unseen.is_empty() {
            say(&format!(
                "\nSteps, each after a backup in {}:{}\n",
                self.options.backup_dir.display(),
                listed(&steps)
            ))?;
            shortfall().map_or(Ok(()), |shortfall| say(&format!("{shortfall}\n")))?;
            self.shown.extend(unseen);
            if self.options.confirmation != Confirmation::Given {
                // The cluster may change while the user decides, so read it again after the confirmation.
                return Ok((!self.ask()?).then(|| "Stopped, as you asked.".to_owned()));
            }
        }
        self.make(next, diagnosis).await.map(|()| None)
    }

    fn ask(&mut self) -> Result<bool, Fatal> {
        let (asked, answer) = (Instant::now(), self.options.confirmation.ask());
        self.deadline += asked.elapsed();
        answer
    }

    async fn make(&mut self, step: &Step, root: &Diagnosis) -> Result<(), Fatal> {
        let action = &step.remedy.write;
        let mut writes = Writes::new(&mut self.readers, self.options);
        let deadline = self.deadline;
        for object in step.objects.iter().take_while(|_| Instant::now() < deadline) {
            let write = plan::describe(action, object);
            // If a write is needed twice, someone has undone it, and repeating it would not help.
            let made = if self.made.contains(&write) {
                Err(outrigger_common::Error::new(
                    Cause::WriteLoop,
                    "this step was already applied, and something has undone it",
                ))
            } else {
                writes.make(action, object).await
            };
            // The first backup of an object has all its finalizers.
            if let Ok(Some(backup)) = &made {
                self.summary.backups.entry(object.uid().to_owned()).or_insert(backup.clone());
            }
            if let Err(error) = made {
                if error.cause != Cause::Conflict {
                    let count = self.failures.entry(write.clone()).or_default();
                    *count += if error.is_terminal() { ATTEMPTS } else { 1 };
                    if *count >= ATTEMPTS {
                        say(&format!("Failed to {write}: {error}"))?;
                    }
                    self.errors.push(error.to_string());
                }
                if error.is_terminal() {
                    continue;
                }
                tokio::time::sleep(PAUSE).await;
                break;
            }
            say(&format!("Done: {write}."))?;
            self.made.insert(write);
            self.has_just_written = true;
            match action {
                Write::Delete => self.failures.clear(),
                Write::CreateNamespace => self.summary.created_namespaces.push(object.clone()),
                Write::RemoveFinalizer(_) if Some(object) == step.objects.first() => {
                    let cleared = root.deepest_first().into_iter().filter(|one| {
                        one.object == *object && plan::remedy(one, self.options).is_some_and(|it| it.write == *action)
                    });
                    self.summary.freed.extend(cleared.cloned());
                }
                Write::RemoveFinalizer(_) => {}
            }
        }
        Ok(())
    }
}
