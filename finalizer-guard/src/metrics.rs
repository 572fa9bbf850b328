//! This controller's own metrics.

use std::sync::LazyLock;

use outrigger_common::metrics::{Gauge, Gauges, IntCounterVec, counter};

use crate::{
    api::{GroupResource, Phase},
    state::{Origin, State},
};

static STRIPPED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter(
        "outrigger_guard_strips_total",
        "Times that finalizers were removed from an object.",
        &["group", "resource"],
    )
});

const PHASE: Gauge<2> = Gauge {
    name: "outrigger_guard_phase",
    help: "1 for the guard's phase, and 0 for the others.",
    labels: ["guard", "phase"],
};

const OBJECTS: Gauge<1> = Gauge {
    name: "outrigger_guard_objects",
    help: "Objects that have a finalizer which the guard lists.",
    labels: ["guard"],
};

const TERMINATING: Gauge<1> = Gauge {
    name: "outrigger_guard_terminating_objects",
    help: "Terminating objects that have a finalizer which the guard lists.",
    labels: ["guard"],
};

pub fn count_strips(resource: &GroupResource, strips: u64) {
    STRIPPED.with_label_values(&[&*resource.group, &*resource.resource]).inc_by(strips);
}

pub fn measure(state: &State, gauges: &mut Gauges) {
    for (name, guard) in state.guards.iter().filter(|(_, guard)| guard.origin != Origin::Bystander) {
        for phase in Phase::ALL {
            gauges.add(&PHASE, [name, phase.as_str()], guard.phase == Some(phase));
        }
        for (gauge, count) in [(OBJECTS, guard.counts.objects()), (TERMINATING, guard.counts.terminating())] {
            gauges.count(&gauge, [name], count);
        }
    }
    // A counter that first appears above zero shows no increase.
    for resource in state.objects.keys() {
        count_strips(resource, 0);
    }
}
