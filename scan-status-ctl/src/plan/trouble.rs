//! What is wrong with a pod, in words, and where to look. This holds for any of the operator's pods.

use outrigger_common::{ObjectRef, text};

use super::{
    diagnosis::{Link, excerpt},
    fix::{self, Fix},
};
use crate::objects::{Crash, LOG_COLLECTOR, Trouble};

pub(super) fn has_failed(reason: Option<&str>) -> String {
    reason.map_or("has Failed".to_owned(), |why| format!("has Failed ({why})"))
}

pub(super) fn link(pod: &ObjectRef, trouble: &Trouble) -> Link {
    let state = match trouble {
        Trouble::Failed { reason } => has_failed(reason.as_deref()),
        Trouble::Unschedulable { message } => format!("cannot be scheduled: {}", excerpt(message)),
        Trouble::ImagePull { image } => format!("cannot pull {image}"),
        Trouble::Init { container } => format!("has not finished init container {}", text::quoted(container)),
        Trouble::Crash(crash) => keeps_failing(crash),
        Trouble::NotCreated { container, reason, message } => {
            let message = if message.is_empty() { String::new() } else { format!(": {}", excerpt(message)) };
            format!("cannot create container {} ({reason}){message}", text::quoted(container))
        }
        Trouble::NotStarted => "is Pending, and none of its containers has been created".to_owned(),
        Trouble::Uploading => {
            format!("has finished scanning, but container \"{LOG_COLLECTOR}\" has not finished its upload")
        }
        Trouble::NotRunning => "has not finished, and no container is doing its work".to_owned(),
        Trouble::StateUnknown => "is in phase Unknown".to_owned(),
        Trouble::Terminating { finalizers } if finalizers.is_empty() => "is still terminating".to_owned(),
        Trouble::Terminating { finalizers } => format!("is still terminating, and waits for {}", finalizers.join(", ")),
    };
    Link::new(pod, state)
}

fn keeps_failing(Crash { container, is_init, restarts, exit_code, oom_killed, memory_limit, .. }: &Crash) -> String {
    let exit = match (oom_killed, memory_limit) {
        (true, Some(limit)) => format!("was OOMKilled at its limit of {limit}"),
        (true, None) => "was OOMKilled".to_owned(),
        (false, _) => format!("exited with code {exit_code}"),
    };
    let kind = if *is_init { "init container" } else { "container" };
    let restarts = text::counted(*restarts as usize, "restart", "restarts");
    format!("keeps failing: after {restarts}, {kind} {} {exit}", text::quoted(container))
}

pub(super) fn investigate(pod: &ObjectRef, trouble: &Trouble) -> Fix {
    let describe = |advice| Fix::new(advice).step(fix::kubectl("describe", pod));
    let logs = |container, flag| fix::kubectl_with("logs", pod, &format!("-c {}{flag}", text::shell_word(container)));
    match trouble {
        Trouble::ImagePull { .. } => describe("check the image's name, the pull secret and any mirror"),
        Trouble::Init { container } => describe("read its log and the pod's Events").step(logs(container, "")),
        Trouble::Crash(crash) => {
            Fix::new("read that container's last log, and remove the cause").step(logs(&crash.container, " --previous"))
        }
        Trouble::Unschedulable { .. } => describe("make room on a node that it may run on"),
        Trouble::NotCreated { .. } => describe("the pod's Events name the volume, Secret or network that it waits for"),
        Trouble::Uploading => Fix::new(
            "read that container's log, and check that no NetworkPolicy blocks the result server or the API server",
        )
        .step(logs(LOG_COLLECTOR, "")),
        Trouble::Terminating { finalizers } if !finalizers.is_empty() => {
            describe("check the controller that should remove the finalizer")
        }
        Trouble::NotRunning | Trouble::StateUnknown | Trouble::Terminating { .. } => {
            describe("read the pod's Events, and check the kubelet on its node")
        }
        Trouble::Failed { .. } | Trouble::NotStarted => describe("read the pod's Events"),
    }
}
