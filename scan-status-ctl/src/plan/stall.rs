//! Why something is stuck and since when, and how that becomes a finding.

use jiff::Timestamp;
use outrigger_common::{Diagnosis, Due, Fix, Level, Mode, ObjectRef, Reason, Severity, Step, duration, kinds};

use super::{Finding, View, detail::detail};

/// One cause that holds up a scan, or keeps it from starting.
#[derive(Clone, Debug)]
pub struct Stall {
    pub reason: Reason,
    /// Each object is held up by the next.
    pub chain: Diagnosis,
    /// Its advice is a clause, because the rules join several.
    pub fix: Fix,
    pub onset: Onset,
}

/// When the wait for `--stall-after` begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Onset {
    /// The outcome is final, so there is no wait.
    Final,
    At(Timestamp),
    /// No object has the time, so it begins when we first see the cause.
    FirstSight,
}

impl From<Option<Timestamp>> for Onset {
    fn from(time: Option<Timestamp>) -> Self {
        time.map_or(Self::FirstSight, Self::At)
    }
}

impl Stall {
    pub fn new(reason: Reason, cause: Diagnosis, fix: Fix) -> Self {
        Self { reason, chain: cause, fix, onset: Onset::FirstSight }
    }

    pub fn since(self, time: Option<Timestamp>) -> Self {
        Self { onset: time.into(), ..self }
    }

    /// Adds what the cause holds up.
    pub fn holding_up(self, effect: Diagnosis) -> Self {
        Self { chain: effect.because([self.chain]), ..self }
    }

    /// The last object of the chain gets the reason and the fix.
    pub fn into_diagnosis(self) -> Diagnosis {
        let Self { reason, mut chain, fix, .. } = self;
        let cause = chain.root_cause_mut();
        (cause.reason, cause.fix) = (reason, Some(Fix { advice: sentence(&fix.advice), ..fix }));
        chain
    }

    fn words(&self, subject: &ObjectRef) -> String {
        let clause = |Diagnosis { object, state, .. }: &Diagnosis| match object.resource() {
            _ if object == subject => format!("it {state}"),
            kind if kind.is(&kinds::CLAIMS) => format!("claim {} {state}", object.key()),
            kind if kind.group.is_empty() => format!("{} {} {state}", kind.kind.to_lowercase(), object.key()),
            _ => format!("{object} {state}"),
        };
        self.chain.chain().map(clause).collect::<Vec<_>>().join(", because ")
    }
}

impl View<'_> {
    pub(super) fn due(self, onset: Onset) -> Due {
        match onset {
            Onset::Final => Due::Now,
            Onset::At(time) => Due::At(duration::later(time, self.flags.stall_after)),
            Onset::FirstSight => Due::After(self.flags.stall_after),
        }
    }

    /// `check` can't wait for a finding to persist. But one that can't be older than `earliest` is known to be too new.
    pub(super) fn unless_too_new(self, mut finding: Finding, earliest: Option<Timestamp>) -> Finding {
        if let (Due::After(wait), Some(earliest), Mode::Check) = (finding.due, earliest, self.context.mode())
            && self.context.now < duration::later(earliest, wait)
        {
            finding.level = Level::Fine;
        }
        finding
    }

    /// One warning for each reason, so that a bad image on 500 nodes is one Event. Its fix covers all of them.
    pub(super) fn warnings(self, subject: &ObjectRef, mut stalls: Vec<Stall>) -> Vec<Finding> {
        stalls.sort_by_cached_key(|stall| (stall.reason.as_str().to_lowercase(), stall.onset));
        let warning = |alike: &[Stall]| {
            let (oldest, others) = alike.split_first()?;
            let more = if others.is_empty() { String::new() } else { format!(" (and {} more like it)", others.len()) };
            let finding = Finding::warning(subject, oldest.reason, oldest.words(subject) + &more);
            let mut all = oldest.clone();
            for step in others.iter().filter(|other| other.fix.advice == oldest.fix.advice).flat_map(|it| &it.fix.steps)
            {
                if matches!(step, Step::Run(_)) && !all.fix.steps.contains(step) {
                    all.fix.steps.push(step.clone());
                }
            }
            let diagnosis = all.into_diagnosis().evidence(others.iter().map(|other| other.words(subject)));
            // An Event has no steps, and must not leave out a side effect.
            let advice = [sentence(&oldest.fix.advice)].into_iter().chain(oldest.fix.cautions().map(str::to_owned));
            let finding = explained(finding, diagnosis).advice(advice.collect::<Vec<_>>().join(" "));
            let finding = if let Onset::At(time) = oldest.onset { finding.since(time) } else { finding };
            let may_be_new = oldest.onset == Onset::FirstSight && finding.severity == Severity::Error;
            Some(if may_be_new { finding.severity(Severity::Warning) } else { finding }.due(self.due(oldest.onset)))
        };
        stalls.chunk_by(|one, other| one.reason == other.reason).filter_map(warning).collect()
    }
}

pub(super) fn explained(finding: Finding, diagnosis: Diagnosis) -> Finding {
    finding.detail(detail(&diagnosis)).diagnosis(diagnosis)
}

/// For a finding whose own object is the cause.
pub(super) fn with_fix(finding: Finding, fix: Fix) -> Finding {
    let diagnosis = Diagnosis::new(&finding.object, finding.reason, "needs a repair").fix(fix);
    explained(finding, diagnosis)
}

/// Puts the warning before the first command.
pub(super) fn warn(mut fix: Fix, warning: Option<String>) -> Fix {
    fix.steps.splice(..0, warning.map(|warning| Step::Caution(sentence(&warning))));
    fix
}

/// "since TIME", or nothing.
pub(super) fn since(time: Option<Timestamp>) -> String {
    time.map(|time| format!(" since {time:.0}")).unwrap_or_default()
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).chain(['.']).collect()
}
