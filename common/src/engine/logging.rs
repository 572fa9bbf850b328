//! The log lines about findings and watches: one for each action, and none while idle.

use std::time::Duration;

use tokio::time::Instant;

use crate::{Cause, Error, FailedWatch, Finding, Level, Source, WatchStatus, text};

macro_rules! log_finding {
    ($level:ident, $finding:expr, $($rest:tt)+) => {
        tracing::$level!(
            kind = &*$finding.object.resource().kind,
            namespace = $finding.object.namespace(),
            name = text::printable($finding.object.name()),
            reason = $finding.reason.as_str(),
            action = $finding.action.as_ref().map(|_| $finding.verb),
            $($rest)+
        )
    };
}

pub(super) fn noticed<Action>(finding: &Finding<Action>) {
    if finding.level == Level::Warning {
        log_finding!(warn, finding, "{}", finding.note());
    } else {
        log_finding!(info, finding, "{}", finding.note());
    }
}

pub(super) fn acted<Action>(finding: &Finding<Action>, dry_run: bool) {
    let verb = finding.verb;
    let outcome = match finding.past_tense {
        _ if dry_run => format!("would {verb}"),
        Some(words) => format!("{words} {}", text::printable(&finding.object.to_string())),
        None => format!("{verb} done"),
    };
    let dry_run = dry_run.then_some(true);
    if finding.level == Level::Internal {
        log_finding!(debug, finding, dry_run, "{outcome}");
    } else {
        log_finding!(info, finding, dry_run, "{outcome}: {}", finding.note());
    }
}

/// One line when a watch's health changes, and none while it stays the same.
pub(super) fn watch_status(source: &Source, before: &WatchStatus, after: &WatchStatus, failure: Option<FailedWatch>) {
    match (before, after, failure) {
        (WatchStatus::Failing(old), WatchStatus::Failing(new), _) if old.cause == new.cause => {}
        (.., Some(failure)) => tracing::warn!("{failure}"),
        (_, WatchStatus::Absent, _) => tracing::info!("{} is not installed in this cluster", source.resource),
        (WatchStatus::Failing(_) | WatchStatus::Absent, WatchStatus::Synced, _) => {
            tracing::info!("now watching {source}");
        }
        (_, WatchStatus::Synced, _) => tracing::debug!("listed {source}"),
        _ => tracing::debug!("listing {source} again"),
    }
}

/// Keeps one cause that fails a thousand actions from being a thousand lines.
#[derive(Default)]
pub(super) struct FailureLog {
    window: Option<(Instant, u32)>,
}

impl FailureLog {
    const WINDOW: Duration = Duration::from_mins(1);
    const LINES: u32 = 20;

    pub fn log<Action>(&mut self, finding: &Finding<Action>, error: &Error, is_known: bool) {
        // The writer has its own one warning for a write loop.
        if is_known || error.cause == Cause::WriteLoop {
            return log_finding!(debug, finding, "cannot {}: {error}", finding.verb);
        }
        let open = self.window.filter(|(opened, _)| opened.elapsed() < Self::WINDOW);
        let (opened, lines) = open.unwrap_or_else(|| (Instant::now(), 0));
        self.window = Some((opened, lines.saturating_add(1)));
        if lines == Self::LINES {
            tracing::error!("more actions are failing; for a minute, only --log-level debug shows them");
        }
        if lines < Self::LINES {
            log_finding!(error, finding, "cannot {}: {error}", finding.verb);
        } else {
            log_finding!(debug, finding, "cannot {}: {error}", finding.verb);
        }
    }
}
