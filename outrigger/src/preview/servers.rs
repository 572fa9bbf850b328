//! Webhooks, conversion webhooks and aggregated APIs whose server is deleted, or is dead already.

use std::rc::Rc;

use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Source,
    kinds::{
        API_SERVICES, CRDS, NAMESPACES, PODS, SERVICES, is_built_in,
        webhook::{Operation, Required, ServiceReference, Webhook},
    },
};

use super::{graph::Id, harms::Harms, scene::Scene};
use crate::{
    admission,
    callers::{self, Caller},
    fix,
    label::label,
    reader::{Object, place},
    reason::{deletion as reason, leftover::SERVER_DELETED},
    service::{self, Backend, Service},
    workload::{self, Workload},
};

/// A server that will not respond.
struct Outage<'a> {
    caller: &'a Object<Caller>,
    service: &'a ServiceReference,
    /// If it is not deleted, it is dead already.
    is_deleted: bool,
    backend: Backend,
}

pub async fn add(scene: &Scene<'_>, harms: &mut Harms) {
    let may_stop_one = scene.going().any(|(_, it)| {
        it.id.resource().is(&SERVICES) || it.id.resource().is(&PODS) || workload::is_long_running(&it.id)
    });
    let has_custom = scene.going().any(|(_, object)| !is_built_in(&object.id.resource().group));
    for caller in callers::all(scene.lookup, may_stop_one || has_custom).await {
        let mut outages = Vec::new();
        for (service, fails_closed) in caller.fields.services() {
            outages.extend(outage(scene, &caller, service).await.map(|outage| (outage, fails_closed)));
        }
        let deleted =
            outages.iter().filter(|(outage, _)| outage.is_deleted).max_by_key(|(_, fails_closed)| fails_closed);
        if let Some((outage, fails_closed)) =
            deleted.filter(|_| !scene.deletes(&caller.id) && !scene.provides_for(&caller.id))
        {
            harms.stranded.extend(outage.stranded(scene, *fails_closed).await);
        }
        match (caller.id.resource(), outages.first()) {
            (_, None) => {}
            (kind, Some((outage, _))) if kind.is(&API_SERVICES) => outage.hold_namespaces(scene, harms),
            (kind, Some((outage, _))) if kind.is(&CRDS) => outage.hold_instances(scene, harms),
            _ => {
                for webhook in &caller.fields.webhooks {
                    let key = webhook.client_config.service.as_ref().map(ServiceReference::key);
                    if let Some((outage, _)) = outages.iter().find(|(it, _)| Some(it.service.key()) == key) {
                        outage.block_writes(scene, webhook, harms).await;
                    }
                }
            }
        }
    }
}

async fn outage<'a>(
    scene: &Scene<'_>,
    caller: &'a Object<Caller>,
    service: &'a ServiceReference,
) -> Option<Outage<'a>> {
    let is_deleted = is_deleted(scene, service).await;
    let is_available = caller.fields.conditions().conditions.iter().any(|it| it.is("Available", "True"));
    let backend = if is_deleted || is_available {
        Backend::MayAnswer
    } else {
        service::backend(scene.lookup, Some(service)).await
    };
    (is_deleted || backend != Backend::MayAnswer).then_some(Outage { caller, service, is_deleted, backend })
}

/// Whether the Service goes, or every pod behind it.
pub async fn is_deleted(scene: &Scene<'_>, service: &ServiceReference) -> bool {
    let id = ObjectRef::named(SERVICES, service.key());
    if scene.deletes(&id) {
        return true;
    }
    let is_near =
        |it: &ObjectRef| it.namespace() == id.namespace() && (it.resource().is(&PODS) || workload::is_long_running(it));
    let near: Vec<_> = scene.going().map(|(_, object)| &object.id).filter(|it| is_near(it)).collect();
    let Some(found) = (if near.is_empty() { None } else { scene.lookup.whole::<Service>(&id).await }) else {
        return false;
    };
    let mut behind = scene.lookup.list::<Workload>(Source::within(PODS, id.namespace())).await;
    behind.retain(|pod| !pod.fields.status.has_ended() && pod.is_selected_by(&found.fields.spec.selector));
    // A dump may have the workloads without their pods.
    for workload in near.into_iter().filter(|it| behind.is_empty() && scene.stops(it)).collect::<Vec<_>>() {
        let whole: Option<Rc<Object<Workload>>> = scene.lookup.whole(workload).await;
        behind.extend(whole.filter(|it| it.is_selected_by(&found.fields.spec.selector)));
    }
    !behind.is_empty() && behind.iter().all(|it| scene.ends(&it.id))
}

impl Outage<'_> {
    fn server(&self) -> String {
        format!("Service {} {}", self.service.key(), if self.is_deleted { "stops" } else { "does not respond" })
    }

    async fn stranded(&self, scene: &Scene<'_>, fails_closed: bool) -> Option<Diagnosis> {
        let id = &self.caller.id;
        let delete = || SERVER_DELETED.fix().run(Command::on("delete", id));
        let (effect, fix) = match id.resource() {
            kind if kind.is(&API_SERVICES) => ("every later namespace deletion will hang", delete()),
            // With one version nothing is converted, and OLM turns the conversion off.
            kind if kind.is(&CRDS) && (!fails_closed || self.is_of_a_deleted_csv(scene)) => return None,
            kind if kind.is(&CRDS) => (
                "its objects can't be converted between versions",
                Fix::new("Keep the conversion webhook for as long as the CRD has objects and serves several versions."),
            ),
            _ => {
                let mut all_stop = true;
                for webhook in &self.caller.fields.webhooks {
                    all_stop &= match &webhook.client_config.service {
                        Some(service) => is_deleted(scene, service).await,
                        None => false,
                    };
                }
                let edit =
                    || Fix::new("First remove the webhooks that call this Service:").run(Command::on("edit", id));
                let effect = if fails_closed {
                    "every request that it matches will be refused"
                } else {
                    "it will check nothing"
                };
                (effect, if all_stop { delete() } else { edit() })
            }
        };
        Some(Diagnosis::new(id, SERVER_DELETED, format!("its {}, so {effect}", self.server())).fix(fix))
    }

    fn is_of_a_deleted_csv(&self, scene: &Scene) -> bool {
        let service = scene.graph.find(&ObjectRef::named(SERVICES, self.service.key()));
        let mut owners =
            service.into_iter().flat_map(|(id, _)| scene.graph.owners(id)).filter_map(|it| scene.graph.object(*it));
        owners.any(|owner| owner.id.resource().is(&olm_csv_ctl::CSVS) && scene.deletes(&owner.id))
    }

    fn hold_namespaces(&self, scene: &Scene, harms: &mut Harms) {
        let api = &self.caller.id;
        let namespaces = scene.going().filter(|(_, it)| it.id.resource().is(&NAMESPACES));
        for (id, namespace) in namespaces.filter(|_| !scene.deletes(api) && !scene.provides_for(api)) {
            let state = format!("it can't be emptied without {}, whose {}", label(api), self.server());
            let fix =
                if self.is_deleted { SERVER_DELETED.fix().run(Command::on("delete", api)) } else { self.repair() };
            harms.hold(id, Diagnosis::new(&namespace.id, reason::API_SERVICE_UNAVAILABLE, state).fix(fix));
        }
    }

    /// The API server empties a CRD at its storage version. Every other client reads the preferred one.
    fn hold_instances(&self, scene: &Scene, harms: &mut Harms) {
        let crd = self.caller;
        let instances = scene.going().filter(|(_, it)| it.id.resource().to_string() == crd.id.name());
        for (id, object) in instances.filter(|(_, it)| !self.spares(scene, &it.id) && !self.is_of_a_deleted_csv(scene))
        {
            let storage = crd.fields.storage_version().filter(|_| scene.deletes(&crd.id));
            if crd.fields.converts_to(storage.unwrap_or(&object.id.resource().version)) {
                let state = format!("it can't be read without its conversion webhook, whose {}", self.server());
                harms.hold(
                    id,
                    Diagnosis::new(&object.id, reason::CONVERSION_WEBHOOK_UNAVAILABLE, state).fix(self.fix(object)),
                );
            }
        }
    }

    async fn block_writes(&self, scene: &Scene<'_>, webhook: &Webhook, harms: &mut Harms) {
        // Controllers try again once the configuration has gone, but kubectl and Helm don't.
        let passes = scene.deletes(&self.caller.id) || scene.provides_for(&self.caller.id);
        for (id, object) in scene.going().filter(|(_, it)| webhook.fails_closed() && !self.spares(scene, &it.id)) {
            let is_named = scene.is_named(id);
            let deletes = !object.id.is_terminating() && (is_named || (!passes && !scene.deletes_crd_of(&object.id)));
            let updates = !passes && !object.metadata.finalizers.is_empty();
            if deletes
                && !harms.obstacles.refused.contains(&id)
                && self.sees(scene, webhook, (id, object), Operation::Delete).await
            {
                harms.refuse(id, self.blocked(object, "its deletion"));
            } else if updates && self.sees(scene, webhook, (id, object), Operation::Update).await {
                harms.hold(id, self.blocked(object, "the removal of its finalizers"));
            }
        }
    }

    async fn sees(
        &self,
        scene: &Scene<'_>,
        webhook: &Webhook,
        (id, object): (Id, &Object),
        operation: Operation,
    ) -> bool {
        let service = ObjectRef::named(SERVICES, self.service.key());
        match admission::applies(scene.lookup, object, operation, |request| webhook.is_required_for(request)).await {
            Required::No => false,
            Required::Yes if !self.is_deleted => true,
            Required::Yes => {
                // The server still answers the request that takes it away.
                let is_its_namespace =
                    object.id.resource().is(&NAMESPACES) && object.id.name() == self.service.namespace;
                let is_its_workload = workload::is_long_running(&object.id)
                    && object.id.namespace() == service.namespace()
                    && !scene.graph.find(&service).is_some_and(|(service, _)| scene.is_named(service));
                let is_the_cause = place(&object.id) == place(&service)
                    || (scene.is_named(id) && (is_its_namespace || is_its_workload));
                !(scene.comes_after(&service, id) || (is_the_cause && operation == Operation::Delete))
            }
            _ => {
                let (name, server) = (&webhook.name, self.server());
                scene
                    .lookup
                    .note(&format!("whether the webhook {name}, whose {server}, applies to {}", object.id.resource()));
                false
            }
        }
    }

    fn spares(&self, scene: &Scene, object: &ObjectRef) -> bool {
        self.is_deleted && scene.provides_for(object)
    }

    fn blocked(&self, object: &Object, what: &str) -> Diagnosis {
        let state = format!("{what} has to pass {}, whose {}", label(&self.caller.id), self.server());
        let fix = match self.fix(object) {
            // The server can't be deleted after itself.
            _ if self.is_deleted && is_built_in(&object.id.resource().group) => {
                Fix::new("First remove the webhooks that call this Service:").run(Command::on("edit", &self.caller.id))
            }
            fix => fix,
        };
        Diagnosis::new(&object.id, reason::WEBHOOK_UNAVAILABLE, state).fix(fix)
    }

    fn fix(&self, object: &Object) -> Fix {
        if self.is_deleted { SERVER_DELETED.fix().run(Command::on("delete", &object.id)) } else { self.repair() }
    }

    fn repair(&self) -> Fix {
        let inspect = match self.backend {
            Backend::NoEndpoints => fix::outrigger("why").object(&ObjectRef::named(SERVICES, self.service.key())),
            Backend::Missing | Backend::MayAnswer => fix::outrigger("check").args(&["--only=leftovers"]),
        };
        Fix::new(format!("First restore the server of {}, or remove that. To see how:", label(&self.caller.id)))
            .inspect(inspect)
    }
}
