//! netpol-ctl: a set has changed, so policies must be created, updated and pruned among other people's.

use std::collections::BTreeMap;

use crate::{
    Cluster, Launcher, Object, Value,
    chaos::{Scenario, StaleDecision},
    fixtures::network_policies::{
        MANAGED_AS, PolicySet, SET_LABEL, allow_port, copy_policy, create_policy, deny_all, move_to_tier, policy,
        ready_reason, tenant,
    },
    json, unique, wait_until,
};

pub struct NetworkPolicies {
    cluster: Cluster,
    set: Object,
    tenants: [String; 2],
    protected: Vec<Object>,
}

impl NetworkPolicies {
    fn policy(&self, name: &str) -> Object {
        policy(&self.cluster, &self.tenants[0], name)
    }
}

impl Scenario for NetworkPolicies {
    const CONTROLLER: &str = "netpol-ctl";
    const CRD: Option<&str> = Some("networkpolicysets.outrigger.dev");
    const STALE_DECISIONS: &[&str] =
        &["namespace-reselected", "namespace-deselected", "policy-declared-again", "policy-recreated"];

    fn stage(cluster: &Cluster, controller: &Launcher) -> Self {
        let name = unique("set");
        let [first, second, leaving] = [(); 3].map(|()| tenant(cluster, &name));
        let base = PolicySet::new(&name).policy("deny", deny_all());
        base.clone().policy("web", allow_port(80)).policy("old", allow_port(21)).apply(cluster);
        assert_eq!(controller.once(&[]).code, 0);

        move_to_tier(&leaving, "none");
        let set = base.policy("web", allow_port(443)).policy("new", allow_port(22)).apply(cluster);
        policy(cluster, &second.name, "deny").patch(json!({"spec": {"ingress": [{}]}}));
        let protected = vec![
            create_policy(cluster, &first.name, "theirs", json!({}), allow_port(1)),
            create_policy(cluster, &first.name, "labelled", json!({"labels": {SET_LABEL: name}}), allow_port(1)),
            copy_policy(cluster, &policy(cluster, &second.name, "old"), &first.name, "copy"),
            policy(cluster, &first.name, "deny"),
            policy(cluster, &leaving.name, "old"),
            policy(cluster, &leaving.name, "web"),
        ];
        Self { cluster: cluster.clone(), set, tenants: [first.name, second.name], protected }
    }

    fn flags(&self) -> Vec<String> {
        Vec::new()
    }

    fn protected(&self) -> Vec<Object> {
        self.protected.clone()
    }

    fn state(&self) -> Value {
        let specs = self.tenants.each_ref().map(|namespace| {
            let policies = self.cluster.list("networking.k8s.io/v1", "NetworkPolicy", namespace).into_iter();
            let named =
                |it: Value| (it["metadata"]["name"].as_str().unwrap_or_default().to_owned(), it["spec"].clone());
            policies.map(named).collect::<BTreeMap<_, _>>()
        });
        json!({"specs": specs, "reason": ready_reason(&self.set), "ready": self.set.field("/status/readyPolicies")})
    }

    fn repaired(&self) -> Value {
        let ours = json!({"deny": deny_all(), "web": allow_port(443), "new": allow_port(22)});
        let mut with_protected = ours.clone();
        (with_protected["theirs"], with_protected["labelled"], with_protected["copy"]) =
            (allow_port(1), allow_port(1), allow_port(21));
        json!({"specs": [with_protected, ours], "reason": "Reconciled", "ready": 6})
    }

    fn stage_stale_decision(&self, which: &str) -> StaleDecision {
        let (cluster, tier) = (&self.cluster, unique("annex"));
        let empty = PolicySet::new(&tier).with("onDeselect", json!("Delete"));
        let full = empty.clone().policy("target", deny_all());
        let annex = tenant(cluster, if which == "namespace-deselected" { "none" } else { &tier });
        let (set, target) = (full.apply(cluster), policy(cluster, &annex.name, "target"));
        wait_until("the annex's set", || ready_reason(&set) == "Reconciled");

        let relabel = |tier: &str| -> Box<dyn FnOnce()> {
            let (annex, tier) = (annex.clone(), tier.to_owned());
            Box::new(move || move_to_tier(&annex, &tier))
        };
        let declare = |set: PolicySet| -> Box<dyn FnOnce()> {
            let cluster = cluster.clone();
            Box::new(move || drop(set.apply(&cluster)))
        };
        let (theirs, api) = (target.clone(), cluster.clone());
        let recreate = Box::new(move || {
            theirs.delete();
            create_policy(&api, &theirs.namespace, &theirs.name, json!({}), deny_all());
        });
        let (set_off, lagging, invalidate) = match which {
            "namespace-reselected" => (relabel("none"), "namespaces", relabel(&tier)),
            "namespace-deselected" => (relabel(&tier), "namespaces", relabel("none")),
            "policy-declared-again" => (declare(empty), "networkpolicysets", declare(full)),
            _ => (declare(empty), "networkpolicies", recreate as _),
        };
        StaleDecision { set_off, lagging, invalidate, target }
    }

    fn write_concurrently(&self, round: usize) {
        let label = json!({"metadata": {"labels": {format!("contended-{round}"): "yes"}}});
        let _ = self.policy("old").try_patch(label.clone());
        let _ = self.set.try_patch(label.clone());
        self.policy("web").patch(label);
    }

    fn concurrent_writes_kept(&self) -> usize {
        self.policy("web").field("/metadata/labels").to_string().matches("contended-").count()
    }

    fn undo(&self) {
        self.policy("web").patch(json!({"spec": {"ingress": [{}]}}));
    }

    fn add_odd_objects(&self) {
        let (cluster, tier, control) = (&self.cluster, unique("odd"), "\x1b[2J\r\n\0\u{202e}");
        let annex = tenant(cluster, &tier).name;
        let odd = [
            ("huge", json!({"labels": {SET_LABEL: tier}, "annotations": {"note": "9".repeat(250_000)}})),
            ("control", json!({"annotations": {MANAGED_AS: format!("{control}/{annex}/control")}})),
            ("record", json!({"labels": {SET_LABEL: tier}, "annotations": {"outrigger.dev/declared-labels": control}})),
        ];
        let mut set = PolicySet::new(&tier);
        for (name, metadata) in odd {
            create_policy(cluster, &annex, name, metadata, json!({}));
            set = set.policy(name, deny_all());
        }
        set.apply(cluster);
        PolicySet::new(&unique("typo")).policy("typo", json!({control.repeat(999): 1})).apply(cluster);
    }

    fn clear(&self) {
        self.cluster.send("DELETE", &self.set.collection, None).expect("the sets are deleted");
    }
}
