//! What is wrong with a pod, in words, and where to look. This holds for any of the operator's pods.

use outrigger_common::{ObjectRef, text};

use super::{
    diagnosis::{Link, excerpt},
    fix::{self, Fix},
};
use crate::objects::{Crash, Trouble};

pub(super) fn has_failed(reason: Option<&str>) -> String {
    reason.map_or("has Failed".to_owned(), |why| format!("has Failed ({why})"))
}

pub(super) fn link(pod: &ObjectRef, trouble: &Trouble) -> Link {
    let state = match trouble {
        Trouble::Failed { reason } => has_failed(reason.as_deref()),
        Trouble::Unschedulable { message } => format!("cannot be scheduled: {}", excerpt(message)),
        Trouble::ImagePull { image } => format!("cannot pull {image}"),
        Trouble::Init { container } => format!("is not past init container {}", text::quoted(container)),
        Trouble::Crash(crash) => keeps_failing(crash),
        Trouble::NotCreated { container, reason, message } => {
            let message = if message.is_empty() { String::new() } else { format!(": {}", excerpt(message)) };
            format!("cannot create container {} ({reason}){message}", text::quoted(container))
        }
        Trouble::NotStarted => "is Pending, and none of its containers has been created".to_owned(),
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
        Trouble::Failed { .. } | Trouble::NotStarted => describe("read the pod's Events"),
    }
}
