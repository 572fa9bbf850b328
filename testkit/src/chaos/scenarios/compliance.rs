//! scan-status-ctl: wrong counts, a skewed suite and Failed pods, among ones that look alike and must stay.

use crate::{
    Cluster, Launcher, Object, Value,
    chaos::{Scenario, StaleDecision},
    fixtures::compliance::{
        API, CHECK_COUNT, EARLIER, LAST_SCANNED, PROCESSED, RESCAN, aggregator, annotate, check_count, create_all,
        entry, install_crds, node, raw_result, ready, result, results, scan, scanner, suite,
    },
    json, wait_until,
};

const MISCOUNTED: [&str; 2] = ["uncounted", "short"];

pub struct Scans {
    cluster: Cluster,
    /// Also names the pool of nodes, and starts the names that must be unique in the cluster.
    namespace: String,
    failed_pods: [Object; 2],
    protected: Vec<Object>,
}

impl Scans {
    fn object(&self, kind: &str, name: &str) -> Object {
        self.cluster.object(API, kind, &self.namespace, name)
    }

    fn suite(&self) -> Object {
        self.object("ComplianceSuite", "skewed")
    }

    /// A scanner pod is about to fail, and then its node is cordoned.
    fn stale_delete(&self) -> StaleDecision {
        let (cluster, ns, name) = (&self.cluster, &self.namespace, &format!("{}-target", self.namespace));
        let node = node(name, name).create(cluster);
        scan(ns, name).on_pool(name).in_phase("RUNNING").create(cluster);
        let target = scanner(ns, name, Some(name)).create(cluster);
        let pod = target.clone();
        StaleDecision {
            set_off: Box::new(move || drop(pod.patch_status(json!({"phase": "Failed"})))),
            lagging: "nodes",
            invalidate: Box::new(move || drop(node.patch(json!({"spec": {"unschedulable": true}})))),
            target,
        }
    }
}

impl Scenario for Scans {
    const CONTROLLER: &str = "scan-status-ctl";
    const COMPONENTS: &[&str] = &["failed-pods"];
    const CRD: Option<&str> = Some("compliancescans.compliance.openshift.io");
    const STALE_DECISIONS: &[&str] =
        &["sibling-rescanned", "remediations-turned-on", "scan-recreated", "node-cordoned"];

    fn stage(cluster: &Cluster, _: &Launcher) -> Self {
        install_crds(cluster);
        let ns = &cluster.namespace("scans").name;
        let [n1, n2, running, aggregating, half] =
            &["n1", "n2", "running", "aggregating", "half"].map(|name| format!("{ns}-{name}"));
        let counted = ["uncounted", "short", "remediated", "waiting"].map(|scan| results(ns, scan, 3));
        let setting = [
            node(n1, ns),
            node(n2, ns),
            result(ns, "failed", 0, "FAIL").annotation(LAST_SCANNED, EARLIER),
            raw_result(ns, aggregating, None),
            raw_result(ns, half, Some(n1)).annotation(PROCESSED, ""),
            raw_result(ns, half, Some(n2)),
            scan(ns, "uncounted").in_suite("skewed"),
            scan(ns, "short").in_suite("skewed").on_pool(ns).counted(1),
            suite(ns, "skewed", "ERROR", &[("uncounted", "NON-COMPLIANT"), ("short", "COMPLIANT")])
                .with_leftover(entry("gone", "DONE", "ERROR")),
        ];
        create_all(cluster, counted.concat().into_iter().chain(setting));
        let failed_pods = [scanner(ns, running, Some(n1)), aggregator(ns, aggregating)];
        let protected = [
            scan(ns, running).on_pool(ns).in_phase("RUNNING").in_suite("busy"),
            scan(ns, aggregating).in_phase("AGGREGATING"),
            scan(ns, half).on_pool(ns).in_phase("AGGREGATING"),
            scan(ns, "failed").status("result", "ERROR"),
            scan(ns, "remediated").in_suite("remediating"),
            scan(ns, "waiting").in_suite("busy"),
            suite(ns, "remediating", "ERROR", &[("remediated", "ERROR")]).spec("autoApplyRemediations", true),
            suite(ns, "busy", "ERROR", &[("waiting", "ERROR"), (running, "ERROR")]),
            suite(ns, "invalid", "COMPLIANT", &[("failed", "COMPLIANT")]).status("conditions", ready("False")),
            scanner(ns, running, Some(n2)).status("phase", "Succeeded"),
            aggregator(ns, half).evicted(7200),
        ];
        Self {
            cluster: cluster.clone(),
            namespace: ns.clone(),
            failed_pods: failed_pods.map(|pod| pod.evicted(0).create(cluster)),
            protected: protected.map(|manifest| manifest.create(cluster)).to_vec(),
        }
    }

    fn flags(&self) -> Vec<String> {
        let ns = &self.namespace;
        let fixed = ["--repair=check-count,suite-status,failed-pods", "--settle=500ms", "--stall-after=1h"];
        fixed.map(str::to_owned).into_iter().chain([format!("-n={ns}"), format!("--operator-namespace={ns}")]).collect()
    }

    fn protected(&self) -> Vec<Object> {
        self.protected.clone()
    }

    fn state(&self) -> Value {
        let status = self.suite().field("/status");
        let entries = status["scanStatuses"].as_array().into_iter().flatten();
        // A crash can cut a delete off after the deletionTimestamp is set, and no kubelet runs here to finish it.
        let remains = |pod: &&Object| pod.get().is_some_and(|pod| pod["metadata"]["deletionTimestamp"].is_null());
        json!({
            "counts": MISCOUNTED.map(|name| check_count(&self.object("ComplianceScan", name))),
            "suite": [status["phase"], status["result"]],
            "entries": entries.map(|entry| json!([entry["name"], entry["result"]])).collect::<Value>(),
            "failed pods": self.failed_pods.iter().filter(remains).count(),
        })
    }

    fn repaired(&self) -> Value {
        json!({
            "counts": ["3", "3"],
            "suite": ["DONE", "COMPLIANT"],
            "entries": [["uncounted", "COMPLIANT"], ["short", "COMPLIANT"]],
            "failed pods": 0,
        })
    }

    fn stage_stale_decision(&self, which: &str) -> StaleDecision {
        if which == "node-cordoned" {
            return self.stale_delete();
        }
        let (cluster, ns) = (self.cluster.clone(), &self.namespace);
        create_all(&cluster, results(ns, "target", 1));
        let manifest = scan(ns, "target").in_suite("trigger");
        let target = manifest.clone().counted(1).create(&cluster);
        let sibling = scan(ns, "sibling").in_suite("trigger").counted(0).create(&cluster);
        let scans = [("target", "COMPLIANT"), ("sibling", "COMPLIANT")];
        let suite = suite(ns, "trigger", "COMPLIANT", &scans).create(&cluster);
        let (miscounted, replaced) = (target.clone(), target.clone());
        let (lagging, invalidate): (_, Box<dyn FnOnce()>) = match which {
            "sibling-rescanned" => ("compliancescans", Box::new(move || annotate(&sibling, RESCAN, ""))),
            "remediations-turned-on" => (
                "compliancesuites",
                Box::new(move || drop(suite.patch(json!({"spec": {"autoApplyRemediations": true}})))),
            ),
            _ => (
                "compliancescans",
                Box::new(move || {
                    replaced.delete();
                    manifest.in_phase("RUNNING").create(&cluster);
                }),
            ),
        };
        StaleDecision {
            set_off: Box::new(move || annotate(&miscounted, CHECK_COUNT, "9")),
            lagging,
            invalidate,
            target,
        }
    }

    /// Our patch replaces the suite's whole list of entries, so that is where an update is most at risk.
    fn write_concurrently(&self, round: usize) {
        for name in MISCOUNTED {
            annotate(&self.object("ComplianceScan", name), &format!("contended-{round}"), "yes");
        }
        for pod in &self.failed_pods {
            let _ = pod.try_patch(json!({"metadata": {"labels": {"contended": round.to_string()}}}));
        }
        wait_until("an update of the suite", || {
            let mut suite = self.suite().get().expect("the suite exists");
            let last = suite["status"]["scanStatuses"].as_array_mut().and_then(|entries| entries.last_mut());
            let counter = &mut last.expect("the suite has entries")["currentIndex"];
            *counter = (counter.as_u64().unwrap_or(0) + 1).into();
            self.cluster.send("PUT", &(self.suite().path() + "/status"), Some(&suite)).is_ok()
        });
    }

    fn concurrent_writes_kept(&self) -> usize {
        let annotations = |name| self.object("ComplianceScan", name).field("/metadata/annotations").to_string();
        let in_suite = serde_json::from_value(self.suite().field("/status/scanStatuses/1/currentIndex")).unwrap_or(0);
        MISCOUNTED.map(|name| annotations(name).matches("contended-").count()).into_iter().fold(in_suite, usize::min)
    }

    fn undo(&self) {
        annotate(&self.object("ComplianceScan", "short"), CHECK_COUNT, "1");
    }

    fn add_odd_objects(&self) {
        let (ns, control) = (&self.namespace, "\x1b[2J\r\n\u{202e}");
        let odd = [
            scan(ns, "past-the-end-of-time").status("startTimestamp", "9999-12-31T23:59:59Z"),
            scan(ns, "far-future").in_phase("AGGREGATING").status("startTimestamp", "9999-01-01T00:00:00Z"),
            scan(ns, "far-past").in_phase("AGGREGATING").status("startTimestamp", "0001-01-01T00:00:01Z"),
            scan(ns, "huge").annotation(CHECK_COUNT, &"9".repeat(250_000)),
            scan(ns, "control").annotation(CHECK_COUNT, control).status("result", control),
            result(ns, "control", 0, "NEW-STATUS").annotation(LAST_SCANNED, control),
            scan(ns, "odd-phase").in_phase(control),
            suite(ns, "control", control, &[(control, control)]),
            suite(ns, "odd-entry", control, &[]).status("phase", "RUNNING").with_leftover(entry(control, "", "")),
        ];
        create_all(&self.cluster, odd);
    }

    /// Every run lists all nodes and the names of all scans.
    fn clear(&self) {
        let scans = self.object("ComplianceScan", "").collection;
        self.cluster.send("DELETE", &scans, None).expect("the scans are deleted");
        for name in ["n1", "n2", "target"] {
            self.cluster.object("v1", "Node", "", &format!("{}-{name}", self.namespace)).delete();
        }
    }
}
