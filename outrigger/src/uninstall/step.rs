//! The steps of an uninstall, and their words.

use std::{
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use outrigger_common::{
    Command, Fix, ObjectRef,
    text::{enumerated, printable},
};

use super::{
    helm,
    install::{Install, Installer},
    options::{Objects, Options},
};
use crate::{callers, reader::Object, tally};

pub enum Step {
    /// In waves, while the operator runs. It then waits for `awaited`, which the operator has to release too.
    DeleteObjects {
        objects: Vec<ObjectRef>,
        awaited: HashSet<String>,
    },
    /// Custom resources that the garbage collector would delete with the operator.
    KeepObjects {
        objects: Vec<ObjectRef>,
        owners: Vec<ObjectRef>,
    },
    DeleteCallers(Vec<ObjectRef>),
    /// So that no cleanup runs for the objects that Helm deletes while the operator's pod is still stopping.
    StopOperator(Vec<ObjectRef>),
    /// Of objects that go in any case.
    KeepDependents(Vec<ObjectRef>),
    RunInstaller,
    RemoveFinalizers(Vec<(ObjectRef, String)>),
    DeleteCrds(Vec<ObjectRef>),
}

/// What a person runs in place of the installer, to delete what is `left`. `None` if we run it.
pub fn manual_removal(install: &Install, left: &[Rc<Object>], options: &Options) -> Option<Fix> {
    let delete = |objects: Vec<&Rc<Object>>| {
        let names: Vec<_> = objects.iter().map(|it| format!("{}/{}", it.id.resource(), it.id.name())).collect();
        let command =
            Command::kubectl(&["delete"]).args(&names).in_namespace(objects.first().and_then(|it| it.id.namespace()));
        command.args(&["--ignore-not-found"])
    };
    let (callers, others): (Vec<_>, Vec<_>) = left.iter().partition(|it| callers::can_be_deleted(it.id.resource()));
    let callers = (!callers.is_empty()).then(|| delete(callers));
    match install.installer.release() {
        Some(release) if options.helm.is_none() => {
            let uninstall =
                Command::client("helm", &helm::uninstall_arguments(&release, options.objects == Objects::Delete));
            let advice = "There is no helm on PATH that takes these connection flags, so run this yourself:";
            Some(Fix::new(advice).run(uninstall).run_all(callers))
        }
        None if install.installer == Installer::Manifests => {
            let advice = "No installer has recorded what it installed. Delete the operator's manifests, without its CRDs and \
                          its namespace. These objects are known to be among them:";
            let others = tally::grouped(others, |object| object.id.namespace()).into_iter().map(delete);
            Some(Fix::new(advice).run_all(callers.into_iter().chain(others)))
        }
        _ => None,
    }
}

impl Step {
    pub fn describe(&self, install: &Install, parts: &[Rc<Object>], options: &Options) -> String {
        printable(&match self {
            Self::DeleteObjects { objects, .. } if objects.is_empty() => {
                "Wait for the operator to finish its cleanup.".to_owned()
            }
            Self::DeleteObjects { objects, .. } => {
                format!("Delete {}, and wait for the operator's cleanup.", tally::kinds(objects))
            }
            Self::KeepObjects { objects, .. } => {
                format!("Keep {}, by removing the owner references to the operator.", tally::kinds(objects))
            }
            Self::DeleteCallers(objects) => {
                format!("Delete {}, which only the operator serves.", tally::kinds(objects))
            }
            Self::StopOperator(workloads) => {
                format!("Delete {}, and wait for the pods to stop.", tally::kinds(workloads))
            }
            Self::KeepDependents(owners) => {
                format!("Keep the dependents of {}, by removing their owner references.", tally::kinds(owners))
            }
            Self::RunInstaller => match (install.installer.release(), manual_removal(install, parts, options)) {
                (None, _) if parts.is_empty() => {
                    "Wait for the operator's pods to stop, and delete its webhooks.".to_owned()
                }
                (_, Some(_)) => {
                    "Print the command that removes the operator, and stop until you have run it.".to_owned()
                }
                (Some(release), None) => {
                    let arguments = helm::uninstall_arguments(&release, options.objects == Objects::Delete);
                    format!("Run `helm {}`.", arguments.join(" "))
                }
                (None, None) => format!("Delete {}.", tally::kinds(parts.iter().map(|part| &part.id))),
            },
            Self::RemoveFinalizers(removals) => {
                let (names, mut seen): (BTreeSet<_>, _) =
                    (removals.iter().map(|(_, name)| name.clone()).collect(), HashSet::new());
                let objects = tally::kinds(removals.iter().map(|(id, _)| id).filter(|id| seen.insert(id.uid())));
                format!("Remove {} from {objects}, without the operator's cleanup.", enumerated(names, 5))
            }
            Self::DeleteCrds(crds) => {
                let names = enumerated(crds.iter().map(|it| it.name().to_owned()), 8);
                format!("Delete each of these CRDs, if it has no objects: {names}.")
            }
        })
    }
}
