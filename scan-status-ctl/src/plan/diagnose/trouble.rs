//! Where to look when a pod is in trouble. This holds for any of the operator's pods.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, kinds::pod::Problem};

use crate::objects::{LOG_COLLECTOR, Trouble};

pub fn link(pod: &ObjectRef, trouble: &Trouble) -> Diagnosis {
    Diagnosis::waiting(pod, trouble.to_string())
}

pub fn investigate(pod: &ObjectRef, trouble: &Trouble) -> Fix {
    let describe = |advice| Fix::new(advice).inspect(Command::on("describe", pod));
    let logs = |container: &str| Command::on("logs", pod).args(&["-c", container]);
    match trouble {
        Trouble::Common(Problem::ImagePull { .. }) => {
            describe("check the image's name, the pull secret and any mirror")
        }
        Trouble::Common(Problem::Init { container }) => {
            describe("read its log and the pod's Events").inspect(logs(container))
        }
        Trouble::Common(Problem::Crash(crash)) => Fix::new("read that container's last log, and remove the cause")
            .inspect(logs(&crash.container).args(&["--previous"])),
        Trouble::Common(Problem::Unschedulable { .. }) => describe("make room on a node that it may run on"),
        Trouble::Common(Problem::NotCreated { .. }) => {
            describe("read the pod's Events, which name the volume, Secret or network that it waits for")
        }
        Trouble::Uploading => Fix::new(
            "read that container's log, and check that no NetworkPolicy blocks the result server or the API server",
        )
        .inspect(logs(LOG_COLLECTOR)),
        Trouble::Terminating { finalizers } if !finalizers.is_empty() => {
            describe("check the controller that should remove the finalizer")
        }
        Trouble::NotRunning | Trouble::Common(Problem::StateUnknown) | Trouble::Terminating { .. } => {
            describe("read the pod's Events, and check the kubelet on its node")
        }
        Trouble::Common(_) => describe("read the pod's Events"),
    }
}
