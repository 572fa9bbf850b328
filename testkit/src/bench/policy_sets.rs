//! netpol-ctl with as many sets as namespaces.

use super::{
    Bench, UNLIMITED,
    meter::seconds,
    table::{Target, row},
};
use crate::{
    Cluster,
    fixtures::network_policies::{PolicySet, deny_all, namespace_manifest},
};

pub(super) fn one_for_each_namespace(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let controller = bench.controller(&cluster, "netpol-ctl");
    controller.install();
    let [few, many] = [0..100, 100..1000].map(|added| {
        let names = || added.clone().map(|number| format!("tenant-{number:04}"));
        cluster.create_all(names().map(|name| namespace_manifest(&name, &name)));
        cluster.create_all(names().map(|name| PolicySet::new(&name).policy("deny", deny_all()).0));
        let [time] = bench.medians(|| [seconds(|| assert_eq!(controller.check(&[UNLIMITED]).len(), added.end))]);
        time
    });
    row("netpol-ctl check, a set for each of 1,000 namespaces", many, "s", Target::Ratio("100", few, 12.0));
}
