//! Finalizers that nothing will remove, because their controller is deleted, is down or has gone.

use std::{collections::HashSet, rc::Rc};

use finalizer_guard::owner::{Owner, Owners, State};
use outrigger_common::{
    Command, Diagnosis, Finalizer, Fix, ObjectRef,
    kinds::{NAMESPACES, PODS, SERVICE_ACCOUNTS},
};

use super::{harms::Harms, scene::Scene};
use crate::{
    deletion::removal,
    fix,
    label::full_label,
    owner::{self, catalogue, guards},
    reader::{Object, place},
    reason::{
        deletion::{CONTROLLER_DOWN, CONTROLLER_MISSING},
        leftover::CONTROLLER_DELETED,
    },
    workload::Workload,
};

/// How the deletion takes a controller away.
struct Loss {
    workload: ObjectRef,
    /// The workload or its ServiceAccount, unless it is a role or a binding.
    object: Option<ObjectRef>,
    is_certain: bool,
}

pub async fn add(scene: &Scene<'_>, harms: &mut Harms) {
    let reader = scene.lookup.reader;
    let matters = |id: &ObjectRef| {
        ["apps", "batch", "rbac.authorization.k8s.io"].contains(&&*id.resource().group)
            || [PODS, SERVICE_ACCOUNTS].iter().any(|kind| kind.is(id.resource()))
    };
    let gone =
        scene.going().map(|(_, object)| &object.id).filter(|id| matters(id) && scene.ends(id) && scene.stops(id));
    let gone: HashSet<_> = gone.map(place).collect();
    let after = (!gone.is_empty())
        .then(|| Owners::new(Rc::new(reader.reads.without(move |id| gone.contains(&place(id)))), reader.now));
    for (id, object) in scene.graph.objects() {
        let goes = scene.deleted.contains_key(&id);
        // A patch names a finalizer by its position, so several work together only if the last comes first.
        for finalizer in owner::finalizers(object).rev().filter(|_| goes || after.is_some()) {
            let owner = owner::find(reader, object, finalizer).await;
            let loss = match &after {
                Some(after) => loss(scene, after, (object, finalizer), &owner).await,
                None => None,
            };
            let is_spared = |loss: &Loss| {
                scene.provides_for(&object.id) || loss.object.as_ref().is_some_and(|it| scene.comes_after(it, id))
            };
            let diagnosis = match (loss, goes) {
                (Some(loss), _) if is_spared(&loss) => None,
                (Some(loss), true) if owner.state != State::Down => Some(hang(object, finalizer, &loss)),
                (Some(loss), false) => Some(stranded(object, finalizer, &loss)),
                (_, true) => absent(scene, object, finalizer, &owner),
                (None, false) => None,
            };
            owner.failure.iter().for_each(|error| scene.lookup.note_failure(error));
            let Some(diagnosis) = diagnosis else { continue };
            let diagnosis = Diagnosis {
                finalizer: Some(Finalizer { name: finalizer.to_owned(), since: None, workloads: owner.workloads }),
                ..diagnosis.evidence(guards::covering(reader, &object.id, finalizer).await)
            };
            if goes { harms.hold(id, diagnosis) } else { harms.stranded.push(diagnosis) }
        }
    }
}

async fn loss(scene: &Scene<'_>, after: &Owners, (object, finalizer): (&Object, &str), owner: &Owner) -> Option<Loss> {
    let (workload, is_certain) = (owner.workloads.first()?.clone(), owner.state != State::Unknown);
    let mut lost = Vec::new();
    for workload in &owner.workloads {
        lost.push(lost_part(scene, workload).await);
    }
    if lost.iter().all(Option::is_some) {
        return Some(Loss { workload, object: lost.into_iter().next()?, is_certain });
    }
    if owner.state != State::Running || owner.lacks_permission {
        if !is_certain && lost.iter().any(Option::is_some) {
            scene.lookup.note(&format!(
                "whether the controller of {finalizer} is deleted, because several workloads could be it"
            ));
        }
        return None;
    }
    let then = after.find(owner::question(object, finalizer)).await;
    (then.state != State::Running || then.lacks_permission).then(|| Loss {
        workload,
        object: lost.into_iter().next().flatten(),
        is_certain,
    })
}

/// The API server refuses the token of a ServiceAccount that has been deleted.
async fn lost_part(scene: &Scene<'_>, workload: &ObjectRef) -> Option<ObjectRef> {
    if scene.ends(workload) && scene.stops(workload) {
        return Some(workload.clone());
    }
    let whole = scene.lookup.whole::<Workload>(Some(workload).filter(|it| it.is_stored())?).await?;
    Some(whole.account()?).filter(|account| scene.deletes(account))
}

fn hang(object: &Object, finalizer: &str, loss: &Loss) -> Diagnosis {
    // Deleting one of these first would take the controller with it.
    let is_home = object.id.resource().is(&NAMESPACES) && loss.workload.namespace() == Some(object.id.name());
    let is_part = loss.object.iter().chain([&loss.workload]).any(|part| place(part) == place(&object.id));
    let fix = if is_home || is_part {
        loss.uninstall()
    } else {
        CONTROLLER_DELETED.fix().run(Command::on("delete", &object.id))
    };
    Diagnosis::new(&object.id, CONTROLLER_DELETED, format!("{}, and may not remove {finalizer} in time", loss.clause()))
        .fix(fix)
}

fn stranded(object: &Object, finalizer: &str, loss: &Loss) -> Diagnosis {
    let fix = loss.uninstall();
    Diagnosis::new(&object.id, CONTROLLER_DELETED, format!("{}, so nothing will remove {finalizer}", loss.clause()))
        .fix(fix)
}

/// For an object that is deleted, and whose controller is not.
fn absent(scene: &Scene, object: &Object, finalizer: &str, owner: &Owner) -> Option<Diagnosis> {
    let why = |workload| fix::outrigger("why").object(workload);
    let (reason, state, fix) = match (owner.state, owner.workloads.first()) {
        (State::Missing, _) => {
            let effect = catalogue::effect_of_removal(catalogue::find(object.id.resource(), finalizer));
            let fix = Fix::new(format!("Install the controller again first, or remove the finalizer. {effect}"));
            let fix = fix.run(removal::patch(object, finalizer));
            (CONTROLLER_MISSING, format!("no controller is left to remove {finalizer}"), fix)
        }
        (State::Down, Some(workload)) => {
            let fix =
                Fix::new("Get the controller running first. To see what is wrong with it:").inspect(why(workload));
            (CONTROLLER_DOWN, format!("the controller of {finalizer}, {}, is down", full_label(workload)), fix)
        }
        (State::Running, Some(workload)) if owner.lacks_permission => {
            let state = format!("the controller of {finalizer}, {}, may not update it", full_label(workload));
            (CONTROLLER_DOWN, state, Fix::new("Restore the controller's permissions first."))
        }
        (State::Running, _) => return None,
        _ => {
            scene.lookup.note(&format!("whether anything will remove {finalizer}, because its controller is unknown"));
            return None;
        }
    };
    Some(Diagnosis::new(&object.id, reason, state).fix(fix))
}

impl Loss {
    fn uninstall(&self) -> Fix {
        let advice = "To remove the operator, use uninstall. It deletes these objects first, or keeps them without the finalizer:";
        Fix::new(advice).inspect(fix::outrigger("uninstall").object(&self.workload))
    }

    fn clause(&self) -> String {
        let controller = if self.is_certain { "the controller" } else { "the only possible controller" };
        let fate = match &self.object {
            Some(object) if *object == self.workload => "is deleted",
            Some(_) => "loses its ServiceAccount",
            None => "loses its permissions",
        };
        format!("{controller}, {}, {fate}", full_label(&self.workload))
    }
}
