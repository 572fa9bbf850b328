//! Turns a controller's report into coverage and findings.

use outrigger_common::{Cause, Command, FailedWatch, Finding as Planned, Fix, ObjectRef, Reason, kinds, text};

use super::{Run, Subject, installs::Judged, jobs, olm};
use crate::{
    fix,
    label::full_label,
    reader,
    report::{Check, Finding, Outcome, Status},
};

impl Run<'_> {
    pub(super) fn interpret(&self, judged @ Judged { report, .. }: &Judged) -> Outcome {
        if let Some(watch) = report.required_failure() {
            let mut outcome = Outcome::new(self.check, Status::NotChecked, &why(watch));
            let is_forbidden = |watch: &&FailedWatch| watch.required && watch.error.cause == Cause::Forbidden;
            report.failed_watches.iter().filter(is_forbidden).for_each(|watch| outcome.add_note(&why(watch)));
            outcome.is_forbidden = report.failed_watches.iter().any(|watch| is_forbidden(&watch));
            return outcome;
        }
        let mut outcome = Outcome { has_planned: true, ..Outcome::new(self.check, Status::Checked, "") };
        let shown = report
            .findings
            .iter()
            .chain(report.left_alone.iter().filter(|finding| match self.check {
                Check::Olm => olm::is_worth_showing(finding),
                Check::Jobs => jobs::is_worth_showing(finding),
                _ => false,
            }))
            .filter(|finding| self.includes(&finding.object) && !finding.failed_read.is_some_and(is_ours));
        outcome.findings = shown.map(|finding| self.finding(finding, judged)).collect();
        let has_findings = !outcome.findings.is_empty();
        for (workload, _) in judged.installs.iter().filter(|_| has_findings) {
            outcome.add_note(&format!("judged by the flags of {}", full_label(workload)));
        }

        // An optional watch helps to judge other objects.
        let has_objects_to_judge = |watch: &FailedWatch| {
            let needs_a_finding = self.check == Check::Olm && olm::only_serves_a_repair(watch);
            !report.findings.is_empty() || (!needs_a_finding && !report.left_alone.is_empty())
        };
        let (skipped, failed): (Vec<_>, Vec<_>) =
            report.failed_watches.iter().partition(|watch| self.check == Check::Deletions && is_skipped(watch));
        let mut kinds = Vec::new();
        let is_missed = |watch: &FailedWatch| {
            // A binding that creates no scan leaves nothing else to judge.
            let is_bindings = watch.source.resource().is(&scan_status_ctl::BINDINGS);
            has_objects_to_judge(watch) || is_bindings || (self.check == Check::Jobs && jobs::has_own_findings(watch))
        };
        for watch in failed.into_iter().filter(|watch| is_missed(watch)) {
            // The same watch can fail in every namespace.
            if !kinds.contains(&watch.source.resource()) {
                kinds.push(watch.source.resource());
                outcome.add_gap(
                    &watch.consequence.map_or_else(|| why(watch), |loss| format!("{}, so {loss}", why(watch))),
                );
            }
        }
        report
            .failed_reads
            .iter()
            .filter(|error| is_ours(error.cause))
            .for_each(|error| outcome.add_gap(&error.to_string()));
        outcome.coverage.skipped.extend(skipped.iter().map(|watch| watch.source.resource().to_string()));
        for namespace in
            report.missing_namespaces.iter().filter(|name| self.options.namespaces.only.contains(&name.as_str().into()))
        {
            outcome.add_gap(&format!("there is no namespace {}", text::quoted(namespace)));
        }
        outcome
    }

    /// Two controllers have no `--namespace`. Their cluster-scoped objects affect every namespace.
    fn includes(&self, object: &ObjectRef) -> bool {
        let namespace = object.namespace().or(object.resource().is(&kinds::NAMESPACES).then(|| object.name()));
        namespace.is_none_or(|namespace| self.options.namespaces.includes(namespace))
    }

    fn finding(&self, finding: &Planned<()>, judged @ Judged { report, .. }: &Judged) -> Finding {
        let (object, due_at) = (&finding.object, report.due_at(finding));
        let is_due = due_at.is_some_and(|time| time <= report.now);
        let subject = Subject { finding, is_due, namespaces: &self.namespaces, judged };
        let (severity, mut fix) = (self.rules.assess)(&subject).unwrap_or((finding.severity, own_fix(finding)));
        fix::on_cluster(&mut fix, self.cluster_flags);
        Finding {
            action: finding.action.map(|()| finding.verb),
            due_at: due_at.map(|time| format!("{time:.0}")),
            since: finding.since,
            detail: self.detail(finding),
            severity,
            ..Finding::new(self.check, object, finding.reason, &finding.message, &fix)
        }
    }

    /// The controller's own lines would have commands without `--context`.
    fn detail(&self, finding: &Planned<()>) -> Vec<String> {
        let Some(mut diagnosis) = finding.diagnosis.as_deref().cloned() else { return finding.detail.clone() };
        fix::all_on_cluster(&mut diagnosis, self.cluster_flags);
        match self.check {
            Check::Olm => olm::detail(diagnosis),
            Check::Scans => scan_status_ctl::detail(&diagnosis),
            _ => finding.detail.clone(),
        }
    }
}

fn own_fix(finding: &Planned<()>) -> Fix {
    match finding.fix() {
        Some(fix) => fix.clone(),
        None if finding.reason == Reason::UNREADABLE => finding.reason.fix().run(Command::on("edit", &finding.object)),
        None => finding.reason.fix(),
    }
}

impl Subject<'_> {
    /// With other flags than the installed ones, the command could change what the controller is told to leave alone.
    pub(super) fn run_once(&self, controller: &'static str) -> Fix {
        let fix = self.finding.reason.fix();
        match &self.judged.doubt {
            Some(doubt) => fix.note(format!("Run `{controller} run --once` only with the right flags: {doubt}.")),
            None => fix.run(Command::client(controller, &["run", "--once"]).args(&self.judged.flags)),
        }
    }
}

/// If a read fails because of this user's permissions or the snapshot, the check is incomplete, and the cluster is not at fault.
fn is_ours(cause: Cause) -> bool {
    matches!(cause, Cause::Forbidden | Cause::NotCaptured)
}

fn is_skipped(watch: &FailedWatch) -> bool {
    watch.error.cause == Cause::Forbidden && reader::may_be_skipped(watch.source.resource())
}

fn why(FailedWatch { source, error, .. }: &FailedWatch) -> String {
    let is_denied = |verb| error.to_string().contains(&format!("cannot {verb} resource"));
    match error.cause {
        Cause::Forbidden if is_denied("list") => format!("no permission to list {source}"),
        Cause::Forbidden if is_denied("get") => format!("no permission to get {source}"),
        Cause::NotCaptured | Cause::Unreachable => error.to_string(),
        _ => format!("cannot read {source}: {error}"),
    }
}
