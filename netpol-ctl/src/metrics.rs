//! This controller's own metrics.

use outrigger_common::{
    Stored,
    metrics::{Gauge, Gauges},
};

use crate::{objects::set::rules_in_force, state::State};

const READY: Gauge<1> = Gauge {
    name: "outrigger_policy_set_ready",
    help: "1 if the set is valid and not suspended, every policy matches it, and none is waiting to be deleted.",
    labels: ["set"],
};

const SUSPENDED: Gauge<1> =
    Gauge { name: "outrigger_policy_set_suspended", help: "1 if the set has suspend: true.", labels: ["set"] };

const NAMESPACES: Gauge<1> =
    Gauge { name: "outrigger_policy_set_namespaces", help: "Namespaces that the set selects.", labels: ["set"] };

const POLICIES: Gauge<2> = Gauge {
    name: "outrigger_policy_set_policies",
    help: "The set's NetworkPolicies that are ready, pending or failed.",
    labels: ["set", "state"],
};

const LEFTOVER: Gauge<1> = Gauge {
    name: "outrigger_policy_set_leftover_policies",
    help: "The set's NetworkPolicies in namespaces that the set's or the policy's own namespaceSelector no longer selects.",
    labels: ["set"],
};

pub fn measure(state: &State, gauges: &mut Gauges) {
    for (name, rollup) in state.rollups.all() {
        let Some(set) = state.set(name).and_then(Stored::readable) else { continue };
        let total = rollup.total();
        let is_done = rollup.is_settled() && total.failed == 0;
        gauges.add(&READY, [name], rules_in_force(&set).is_some() && is_done);
        gauges.add(&SUSPENDED, [name], set.rules.as_ref().is_ok_and(|rules| rules.suspend));
        gauges.add(&NAMESPACES, [name], total.namespaces);
        gauges.add(&LEFTOVER, [name], total.leftover);
        for (state, count) in [("ready", total.ready), ("pending", total.pending), ("failed", total.failed)] {
            gauges.add(&POLICIES, [name, state], count);
        }
    }
}
