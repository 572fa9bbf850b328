//! When an action that shares a live read with earlier ones is planned again.

use super::*;

type Flags = Vec<Rc<Cell<bool>>>;

fn unset(count: usize) -> Flags {
    std::iter::repeat_with(Rc::default).take(count).collect()
}

/// One action for each flag that is not set yet.
fn notes(thing: &ObjectRef, flags: &Flags) -> Vec<Finding<Action>> {
    let pending = flags.iter().enumerate().filter(|(_, is_done)| !is_done.get());
    pending.map(|(place, is_done)| repair(thing, Action::Note(thing.clone(), is_done.clone())).about(place)).collect()
}

#[tokio::test(start_paused = true)]
async fn an_action_whose_evidence_was_just_read_is_planned_once() {
    let plans_for = async |actions| {
        let (server, flags, plans) = (Server::with(["a"]), unset(actions), Rc::new(Cell::new(0)));
        let counter = plans.clone();
        let controller = Scripted::new(move |thing, _| {
            counter.update(|plans| plans + 1);
            notes(thing, &flags)
        });
        controller.run(&server, true, sleep(MINUTE)).await;
        assert_eq!((controller.acted_at.take().len(), server.requests(Verb::Get).len()), (actions, 1));
        plans.get()
    };
    assert_eq!(plans_for(51).await - plans_for(1).await, 50);
}

#[tokio::test(start_paused = true)]
async fn an_action_is_withdrawn_if_the_plan_that_chose_it_leads_to_a_change() {
    // The change is made in `planned`: by the action's own key, or by another that its plan affects.
    for objector in ["a", "b"] {
        let (flags, has_objected) = (unset(2), Rc::new(Cell::new(false)));
        let (first, objection) = (flags[0].clone(), has_objected.clone());
        let mut controller =
            Scripted::new(
                move |thing, _| {
                    if thing.name() == "a" && !has_objected.get() { notes(thing, &flags) } else { Vec::new() }
                },
            );
        controller.planned = Box::new(move |key| {
            let named = |name: &str| vec![Name { name: name.into(), ..key.clone() }];
            if !first.get() || objection.get() {
                Vec::new()
            } else if *key.name == *objector {
                objection.set(true);
                named("a")
            } else {
                named(objector)
            }
        });
        controller.run(&Server::with(["a", "b"]), true, sleep(MINUTE)).await;
        assert_eq!(controller.acted_at.take().len(), 1, "{objector}");
    }
}
