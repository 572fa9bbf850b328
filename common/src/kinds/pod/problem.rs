//! The problems that a pod can have, and the words for each.

use std::fmt;

use jiff::Timestamp;

use super::container::Crash;
use crate::text::{counted, excerpt, quoted};

#[derive(Debug, PartialEq)]
pub enum Problem {
    Failed {
        reason: Option<String>,
    },
    Unschedulable {
        message: String,
    },
    ImagePull {
        image: String,
        /// The kubelet's reason, if it does not even try.
        refusal: Option<String>,
    },
    /// The other containers wait for this init container, which may just be slow.
    Init {
        container: String,
    },
    Crash(Crash),
    NotCreated {
        container: String,
        is_init: bool,
        reason: String,
        message: String,
    },
    /// It is Pending, and neither the scheduler nor a kubelet has said why.
    NotStarted,
    /// One container has exited for good, and another keeps the pod running.
    Sidecar {
        running: String,
        ended: String,
    },
    /// The phase is Unknown, so the container statuses are out of date.
    StateUnknown,
}

impl Problem {
    /// Whether a container can't be created until someone changes something, as when its Secret is missing.
    pub fn is_misconfigured(&self) -> bool {
        matches!(self, Self::NotCreated { reason, .. } if ["CreateContainerConfigError", "CreateContainerError"].contains(&&**reason))
    }

    /// The time from which a container that runs again counts as recovered.
    pub fn recovers_at(&self) -> Option<Timestamp> {
        if let Self::Crash(crash) = self { crash.recovers_at } else { None }
    }
}

/// Completes a sentence that starts with the pod.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = |is_init: &bool| if *is_init { "init container" } else { "container" };
        match self {
            Self::Failed { reason: None } => write!(f, "has Failed"),
            Self::Failed { reason: Some(reason) } => write!(f, "has Failed ({reason})"),
            Self::Unschedulable { message } => write!(f, "cannot be scheduled: {}", excerpt(message)),
            Self::ImagePull { image, refusal: None } => write!(f, "cannot pull {image}"),
            Self::ImagePull { image, refusal: Some(reason) } => write!(f, "cannot pull {image} ({reason})"),
            Self::Init { container } => write!(f, "has not finished init container {}", quoted(container)),
            Self::Crash(Crash { container, is_init, restarts, exit_code, oom_killed, memory_limit, .. }) => {
                let restarts = counted(*restarts as usize, "restart", "restarts");
                write!(f, "keeps failing: after {restarts}, {} {} ", kind(is_init), quoted(container))?;
                match (oom_killed, memory_limit, exit_code) {
                    (true, Some(limit), _) => write!(f, "was OOMKilled at its limit of {limit}"),
                    (true, None, _) => write!(f, "was OOMKilled"),
                    (false, _, Some(code)) => write!(f, "exited with code {code}"),
                    (false, _, None) => write!(f, "is in CrashLoopBackOff"),
                }
            }
            Self::NotCreated { container, is_init, reason, message } => {
                write!(f, "cannot create {} {} ({reason})", kind(is_init), quoted(container))?;
                if message.is_empty() { Ok(()) } else { write!(f, ": {}", excerpt(message)) }
            }
            Self::NotStarted => write!(f, "is Pending, and none of its containers has been created"),
            Self::Sidecar { running, ended } => {
                write!(f, "still runs container {}, although {} has exited", quoted(running), quoted(ended))
            }
            Self::StateUnknown => write!(f, "is in phase Unknown"),
        }
    }
}
