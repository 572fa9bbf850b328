//! One container's status, and what is wrong with it.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use crate::duration;

const PULL_RETRIES: [&str; 2] = ["ErrImagePull", "ImagePullBackOff"];
const PULL_REFUSALS: [&str; 2] = ["InvalidImageName", "ErrImageNeverPull"];

/// The kubelet resets a container's back-off after a run of this length.
const LONG_RUN: Duration = Duration::from_mins(10);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub(super) image: String,
    restart_count: u32,
    state: State,
    last_state: State,
}

#[derive(Default, Deserialize)]
struct State {
    waiting: Option<Waiting>,
    running: Option<Running>,
    terminated: Option<Terminated>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Waiting {
    pub reason: String,
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Running {
    started_at: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Terminated {
    exit_code: i32,
    reason: String,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
}

/// A container that keeps failing.
#[derive(Debug, PartialEq)]
pub struct Crash {
    pub container: String,
    pub is_init: bool,
    pub restarts: u32,
    pub exit_code: Option<i32>,
    pub oom_killed: bool,
    pub memory_limit: Option<String>,
    /// While it runs again, the time from which it counts as recovered.
    pub recovers_at: Option<Timestamp>,
}

impl ContainerStatus {
    pub(super) fn waiting(&self) -> Option<&Waiting> {
        self.state.waiting.as_ref()
    }

    pub(super) fn cannot_pull(&self) -> bool {
        self.waiting().is_some_and(|waiting| PULL_RETRIES.contains(&&*waiting.reason)) || self.pull_refusal().is_some()
    }

    pub(super) fn pull_refusal(&self) -> Option<String> {
        self.waiting()
            .map(|waiting| &*waiting.reason)
            .filter(|reason| PULL_REFUSALS.contains(reason))
            .map(str::to_owned)
    }

    pub fn is_running(&self) -> bool {
        self.state.running.is_some()
    }

    pub fn has_succeeded(&self) -> bool {
        self.exit_code() == Some(0)
    }

    pub(super) fn exit_code(&self) -> Option<i32> {
        self.state.terminated.as_ref().map(|end| end.exit_code)
    }

    /// A container runtime that has lost the time reports zero.
    pub fn finished_at(&self) -> Option<Timestamp> {
        self.state.terminated.as_ref()?.finished_at.filter(|time| *time > Timestamp::UNIX_EPOCH)
    }

    /// A crash loop passes through waiting, running and terminated, and has to be one finding throughout.
    pub(super) fn crash(&self, is_init: bool, memory_limit: Option<&str>) -> Option<Crash> {
        let is_backing_off = self.waiting().is_some_and(|waiting| waiting.reason == "CrashLoopBackOff");
        let exit = self.state.terminated.as_ref().or(self.last_state.terminated.as_ref());
        let attempt = exit.and_then(|exit| Some(duration::between(exit.started_at?, exit.finished_at?)));
        let (attempt, oom_killed) = (attempt.unwrap_or_default(), exit.is_some_and(|exit| exit.reason == "OOMKilled"));
        let exit_code = exit.map(|exit| exit.exit_code);
        let has_failed_again = self.restart_count >= 2 && exit_code.is_some_and(|code| code != 0);
        // Some programs exit after each hour of waiting. A memory limit ends every attempt, however long.
        let keeps_failing = (is_backing_off || has_failed_again) && (attempt < LONG_RUN || oom_killed);
        // It has recovered once it has run for a minute more than twice as long as its last attempt.
        let probation = attempt * 2 + Duration::from_mins(1);
        let running_since = self.state.running.as_ref().and_then(|running| running.started_at);
        keeps_failing.then(|| Crash {
            container: self.name.clone(),
            is_init,
            restarts: self.restart_count,
            exit_code,
            oom_killed,
            memory_limit: memory_limit.map(str::to_owned),
            recovers_at: running_since.map(|start| duration::later(start, probation)),
        })
    }
}
