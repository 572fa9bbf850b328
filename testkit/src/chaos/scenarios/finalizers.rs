//! finalizer-guard: an uninstalled operator's objects, among those of one that still runs.

use crate::{
    Cluster, Launcher, Object, Value,
    chaos::{Scenario, StaleDecision},
    fixtures::finalizers::{FINALIZER, FOREIGN, Operator, finalizers, set_finalizers, workload},
    json, wait_until,
};

const GUARDS: (&str, &str) = ("outrigger.dev/v1alpha1", "FinalizerGuard");

pub struct Finalizers {
    cluster: Cluster,
    /// Uninstalled while the controller was down.
    gone: Operator,
    /// Still there. It has the hold of a guard that was deleted.
    staying: Operator,
    /// For stale decisions and odd objects.
    annex: Operator,
    protected: Vec<Object>,
    roles: Vec<Object>,
}

impl Finalizers {
    fn widget(&self, name: &str) -> Object {
        self.cluster.object_of(&self.gone.widget_manifest(name, &[]))
    }
}

impl Scenario for Finalizers {
    const CONTROLLER: &str = "finalizer-guard";
    const COMPONENTS: &[&str] = &["hold"];
    const CRD: Option<&str> = Some("finalizerguards.outrigger.dev");
    const STALE_DECISIONS: &[&str] =
        &["operator-reinstalled", "operator-moved", "guard-deleted", "guard-added", "object-recreated"];

    fn stage(cluster: &Cluster, controller: &Launcher) -> Self {
        let operators = ["gone", "staying", "annex"].map(|name| Operator::new(cluster, &cluster.namespace(name).name));
        let roles = operators.iter().map(|operator| operator.grant(&controller.install())).collect();
        let [gone, staying, annex] = operators;
        for operator in [&gone, &staying] {
            cluster.create(operator.deployment(0));
        }
        cluster.create(gone.guard_manifest(json!({"release": "All"})));
        cluster.create(staying.guard_manifest(json!({"release": "All"})));
        cluster.create(annex.guard_manifest(json!({"assumeInstalled": true, "gracePeriod": "0s"})));
        assert_eq!(controller.once(&[]).code, 0);

        gone.uninstall();
        set_finalizers(&staying.workload, &["guard.outrigger.dev/deleted"]);
        gone.stuck_widget("stuck-0");
        gone.stuck_widget("stuck-1");
        gone.widget("alive", &[FINALIZER]);
        gone.widget("shared", &[FINALIZER, FOREIGN]).delete();
        let protected = vec![
            gone.widget("foreign", &[FOREIGN]),
            staying.stuck_widget("stuck"),
            staying.widget("alive", &[FINALIZER]),
            annex.widget("alive", &[FINALIZER]),
        ];
        Self { cluster: cluster.clone(), gone, staying, annex, protected, roles }
    }

    fn flags(&self) -> Vec<String> {
        Vec::new()
    }

    fn protected(&self) -> Vec<Object> {
        self.protected.clone()
    }

    fn state(&self) -> Value {
        let widgets = self.cluster.list(&self.gone.api_version(), "Widget", "").into_iter().map(|widget| {
            let all = widget["metadata"]["finalizers"].as_array().into_iter().flatten();
            let staged: Vec<_> = all.filter(|name| *name == FINALIZER || *name == FOREIGN).collect();
            json!([widget["metadata"]["name"], staged])
        });
        let phase =
            |operator: &Operator| self.cluster.object_of(&operator.guard_manifest(json!({}))).field("/status/phase");
        json!({
            "widgets": widgets.collect::<Vec<_>>(),
            "holds": finalizers(&self.staying.workload),
            "phases": [phase(&self.gone), phase(&self.staying)],
        })
    }

    fn repaired(&self) -> Value {
        json!({
            "widgets": [["alive", []], ["foreign", [FOREIGN]], ["shared", [FOREIGN]]],
            "holds": [],
            "phases": ["Released", "Guarding"],
        })
    }

    fn stage_stale_decision(&self, which: &str) -> StaleDecision {
        let target = self.annex.widget("target", &[FINALIZER]);
        let (cluster, annex, deleted, old) = (self.cluster.clone(), self.annex.clone(), target.clone(), target.clone());
        let mut guard = annex.guard_manifest(json!({}));
        let (lagging, invalidate): (_, Box<dyn FnOnce()>) = match which {
            "operator-reinstalled" => {
                let operator = annex.deployment(0);
                ("deployments", Box::new(move || drop(cluster.create(operator))))
            }
            "operator-moved" => {
                let operator = workload("Deployment", &self.staying.namespace, &annex.workload.name, 0);
                ("deployments", Box::new(move || drop(cluster.create(operator))))
            }
            "guard-deleted" => ("finalizerguards", Box::new(move || cluster.object_of(&guard).delete())),
            "guard-added" => {
                guard["metadata"]["name"] = json!(format!("{}-second", annex.namespace));
                guard["spec"]["operators"][0]["namespace"] = json!(self.staying.namespace);
                guard["spec"]["operators"][0]["name"] = json!(self.staying.workload.name);
                ("finalizerguards", Box::new(move || drop(cluster.create(guard))))
            }
            _ => (
                "widgets",
                Box::new(move || {
                    set_finalizers(&old, &[]);
                    annex.widget("target", &[FINALIZER]);
                }),
            ),
        };
        StaleDecision { set_off: Box::new(move || deleted.delete()), lagging, invalidate, target }
    }

    /// Adds a finalizer to the list that a strip replaces.
    fn write_concurrently(&self, round: usize) {
        let widget = self.widget("alive");
        wait_until("the update to land", || {
            let version = widget.field("/metadata/resourceVersion");
            let list = [finalizers(&widget), vec![format!("example.org/contended-{round}")]].concat();
            widget.try_patch(json!({"metadata": {"resourceVersion": version, "finalizers": list}})).is_ok()
        });
    }

    fn concurrent_writes_kept(&self) -> usize {
        finalizers(&self.widget("alive")).iter().filter(|name| name.contains("contended-")).count()
    }

    /// Putting the finalizer back would stop the guard at once, so the other controller creates the object again.
    fn undo(&self) {
        self.gone.widget("stuck-0", &[FINALIZER]).delete();
    }

    fn add_odd_objects(&self) {
        let mut huge = self.annex.widget_manifest("huge", &[FINALIZER]);
        huge["metadata"]["annotations"] = json!({"note": "9".repeat(250_000)});
        self.cluster.create(huge).delete();
        let odd = [
            ("control", json!({"gracePeriod": "\x1b[2J\r\n\0\u{202e}"})),
            ("long", json!({"gracePeriod": "9".repeat(250_000)})),
            ("far", json!({"gracePeriod": "7000000d", "assumeInstalled": true})),
            ("path", json!({"operators": [{"kind": "Deployment", "namespace": "../..", "name": "a,b=c"}]})),
            ("unreadable", json!({})),
        ];
        for (name, spec) in odd {
            let mut guard = self.annex.guard_manifest(spec);
            guard["metadata"]["name"] = json!(format!("{}-{name}", self.annex.namespace));
            if name == "unreadable" {
                guard["status"] = json!({"conditions": [{
                    "type": "Ready", "status": "True", "reason": "Odd", "message": "", "observedGeneration": 1,
                    "lastTransitionTime": "9999-12-31T23:59:59Z",
                }]});
            }
            self.cluster.create(guard);
        }
    }

    fn clear(&self) {
        for name in self.cluster.names(GUARDS.0, GUARDS.1, "") {
            self.cluster.object(GUARDS.0, GUARDS.1, "", &name).delete();
        }
        self.roles.iter().for_each(Object::delete);
    }
}
