//! What the controller watches. That follows the guards, and how far each uninstall has come.

use std::{collections::BTreeSet, sync::Arc};

use outrigger_common::{Change, Source, Watch, kinds::webhook::CONFIGURATIONS};
use serde::de::DeserializeOwned;

use crate::{
    api::{GUARDS, GroupResource, Kind, Workload},
    objects::NAMESPACES,
    state::{Event, Guard, GuardsFrom, Origin, RelatedChange, State},
};

pub fn all(state: &State) -> Vec<Watch<Event>> {
    // Any workload may have a hold whose guard was deleted while we were down.
    let workloads = |kind: Kind| Watch::new(Source::all(kind.resource()), move |change| Event::Workload(kind, change));
    let mut watches = Vec::from(Kind::ALL.map(workloads));
    let guards = Watch::new(Source::all(GUARDS), |change| Event::Guard(Box::new(change)));
    watches.push(match state.guards_from {
        GuardsFrom::Nowhere => guards.optional().or_else("there is no warning of holds that may come back"),
        GuardsFrom::Cluster | GuardsFrom::Files => guards,
    });
    let valid = || state.guards.values().filter(|guard| guard.grace.is_ok());
    let pods: BTreeSet<_> = valid().flat_map(Guard::awaited).map(Workload::pods).collect();
    watches.extend(pods.into_iter().map(|pods| Watch::new(pods, Event::Pod)));

    let acting = || valid().filter(|guard| guard.origin != Origin::Bystander);
    let groups: BTreeSet<_> =
        acting().flat_map(|guard| &guard.operator.without_crd).map(GroupResource::discovery).collect();
    watches.extend(groups.into_iter().map(|group| Watch::new(group, Event::Discovery).optional()));
    for resource in acting().flat_map(Guard::resources).collect::<BTreeSet<_>>().into_iter().map(Arc::new) {
        watches.push(Watch::new(resource.crd(), Event::Crd));
        let Some(served) = state.served(&resource) else { continue };
        let kind = served.resource(&resource);
        for objects in if served.namespaced { state.scope.sources(&kind) } else { vec![Source::all(kind)] } {
            let resource = resource.clone();
            watches.push(Watch::new(objects, move |change| Event::Object(resource.clone(), change)).optional());
        }
    }
    watches.extend(related(state));
    watches
}

fn related(state: &State) -> Vec<Watch<Event>> {
    let guards: Vec<_> = state.guards.values().filter(|guard| guard.needs_related()).collect();
    if guards.is_empty() {
        return Vec::new();
    }
    let namespaces = optional(Source::all(NAMESPACES), RelatedChange::Namespace)
        .or_else("a namespace that is still terminating, or that a webhook blocks, goes unnoticed");
    let configurations = CONFIGURATIONS.map(|kind| {
        optional(Source::all(kind), RelatedChange::Configuration)
            .or_else("the configuration of a failing webhook can't be named")
    });
    let services: BTreeSet<_> = guards.into_iter().flat_map(|guard| state.webhook_services(guard)).collect();
    let services = services.into_iter().map(|service| {
        optional(service, RelatedChange::Service).or_else("a webhook is only noticed once a request has failed")
    });
    [namespaces].into_iter().chain(configurations).chain(services).collect()
}

fn optional<T: DeserializeOwned + 'static>(source: Source, wrap: fn(Change<T>) -> RelatedChange) -> Watch<Event> {
    Watch::new(source, move |change| Event::Related(wrap(change))).optional()
}
