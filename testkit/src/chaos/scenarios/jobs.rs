//! job-ttl-ctl: a backlog of Jobs and pods among ones that must stay.

use crate::{
    Cluster, Launcher, Object, Value,
    chaos::{Scenario, StaleDecision},
    fixtures::{
        jobs::{Job, KEEP_FOR, keep_for, pod_of, succeeded},
        pods::{self, Pod},
    },
    json,
};

const WEEK: i64 = 7 * 86400;
const GROUP: &str = "pipeline";
const DUE: [&str; 6] = ["due-0", "due-1", "due-2", "due-3", "due-failed", "due-annotated"];

pub struct Jobs {
    cluster: Cluster,
    namespace: String,
    /// For stale decisions and odd objects.
    annex: Object,
    protected: Vec<Object>,
}

impl Jobs {
    fn job(&self, name: &str) -> Object {
        self.cluster.object("batch/v1", "Job", &self.namespace, name)
    }

    /// A finished pod is replaced by a running one of the same name.
    fn recreate_pod(&self) -> StaleDecision {
        let manifest = Pod::new(&self.annex.name, "target");
        let target = manifest.clone().create(&self.cluster);
        let (cluster, finishing, pod) = (self.cluster.clone(), target.clone(), target.clone());
        StaleDecision {
            set_off: Box::new(move || drop(finishing.patch_status(pods::succeeded(WEEK)))),
            lagging: "pods",
            invalidate: Box::new(move || {
                pod.delete();
                manifest.running().create(&cluster);
            }),
            target,
        }
    }

    /// A newer Job takes the target's place as the last of its group, and is then deleted.
    fn delete_newer_job(&self) -> StaleDecision {
        let job = |name| Job::new(&self.annex.name, name).label(GROUP, "nightly");
        let target = job("target").succeeded(WEEK).create(&self.cluster);
        let newer = job("newer").create(&self.cluster);
        let finishing = newer.clone();
        StaleDecision {
            set_off: Box::new(move || drop(finishing.patch_status(succeeded(0)))),
            lagging: "jobs",
            invalidate: Box::new(move || newer.delete()),
            target,
        }
    }
}

impl Scenario for Jobs {
    const CONTROLLER: &str = "job-ttl-ctl";
    const COMPONENTS: &[&str] = &["finished-pods"];
    const STALE_DECISIONS: &[&str] =
        &["ttl-added", "namespace-annotated", "job-recreated", "pod-recreated", "newer-job-deleted"];

    fn stage(cluster: &Cluster, _: &Launcher) -> Self {
        let namespace = cluster.namespace("jobs").name;
        let job = |name| Job::new(&namespace, name);
        cluster.create_all(DUE[..3].iter().map(|name| job(name).succeeded(WEEK).0));
        // The newer Job comes first, so that the group is never without it.
        let last = job("last").label(GROUP, "nightly").succeeded(WEEK - 60).create(cluster);
        job(DUE[3]).label(GROUP, "nightly").succeeded(WEEK).create(cluster);
        let pod = |name| Pod::new(&namespace, name);
        pod("bare").succeeded(WEEK).create(cluster);
        pods::evicted_replica(cluster, &namespace, "evicted", WEEK);
        let pod_protected = [
            pod("of-job").of_job(&last).succeeded(WEEK),
            pod("running").running(),
            pod("task").label("airflow-worker", "1").succeeded(WEEK),
        ];
        pod_of(cluster, &job(DUE[4]).failed(WEEK).create(cluster));
        job(DUE[5]).annotation(KEEP_FOR, "0s").succeeded(0).create(cluster);
        let protected = [
            job("ttl").ttl(30 * 86400).succeeded(WEEK),
            job("running"),
            job("recent").succeeded(60),
            job("forever").annotation(KEEP_FOR, "forever").succeeded(WEEK),
            job("typo").annotation(KEEP_FOR, "1 fortnight").succeeded(WEEK),
            job("hook").annotation("helm.sh/hook", "pre-install").succeeded(WEEK),
        ];
        let protected =
            protected.map(|job| job.create(cluster)).into_iter().chain(pod_protected.map(|pod| pod.create(cluster)));
        let protected = protected.chain([last]).collect();
        Self { cluster: cluster.clone(), namespace, annex: cluster.namespace("annex"), protected }
    }

    fn flags(&self) -> Vec<String> {
        let namespaces = format!("--namespace={},{}", self.namespace, self.annex.name);
        let group = format!("--group-by={GROUP}");
        let rest = ["--keep-last=1", "--keep-pods=1h", "--events", "--bulk-delay=0s"].map(str::to_owned);
        [namespaces, group].into_iter().chain(rest).collect()
    }

    fn protected(&self) -> Vec<Object> {
        self.protected.clone()
    }

    fn state(&self) -> Value {
        json!({"jobs": self.cluster.names("batch/v1", "Job", &self.namespace), "pods": self.cluster.names("v1", "Pod", &self.namespace)})
    }

    fn repaired(&self) -> Value {
        json!({"jobs": ["forever", "hook", "last", "recent", "running", "ttl", "typo"], "pods": ["of-job", "running", "task"]})
    }

    fn stage_stale_decision(&self, which: &str) -> StaleDecision {
        match which {
            "pod-recreated" => return self.recreate_pod(),
            "newer-job-deleted" => return self.delete_newer_job(),
            _ => {}
        }
        let manifest = Job::new(&self.annex.name, "target");
        let target = manifest.clone().create(&self.cluster);
        let (cluster, annex, finishing, job) =
            (self.cluster.clone(), self.annex.clone(), target.clone(), target.clone());
        let (lagging, invalidate): (_, Box<dyn FnOnce()>) = match which {
            "ttl-added" => {
                ("jobs", Box::new(move || drop(job.patch(json!({"spec": {"ttlSecondsAfterFinished": 2 * WEEK}})))))
            }
            "namespace-annotated" => ("namespaces", Box::new(move || keep_for(&annex, "forever"))),
            _ => (
                "jobs",
                Box::new(move || {
                    job.delete();
                    manifest.create(&cluster);
                }),
            ),
        };
        StaleDecision {
            set_off: Box::new(move || drop(finishing.patch_status(succeeded(WEEK)))),
            lagging,
            invalidate,
            target,
        }
    }

    /// A delete leaves no update behind to lose, so the one that is counted goes to a Job that stays.
    fn write_concurrently(&self, round: usize) {
        let label = json!({"metadata": {"labels": {format!("contended-{round}"): "yes"}}});
        for name in DUE {
            let _ = self.job(name).try_patch(label.clone());
        }
        for name in ["bare", "evicted"] {
            let _ = self.cluster.object("v1", "Pod", &self.namespace, name).try_patch(label.clone());
        }
        self.job("recent").patch(label);
    }

    fn concurrent_writes_kept(&self) -> usize {
        self.job("recent").field("/metadata/labels").to_string().matches("contended-").count()
    }

    fn undo(&self) {
        Job::new(&self.namespace, DUE[0]).succeeded(WEEK).create(&self.cluster);
    }

    fn add_odd_objects(&self) {
        let job = |name| Job::new(&self.annex.name, name);
        let failed_at = |time| {
            let conditions = ["FailureTarget", "Failed"]
                .map(|type_| json!({"type": type_, "status": "True", "lastTransitionTime": time}));
            json!({"startTime": time, "conditions": conditions})
        };
        let odd = [
            job("past-the-end-of-time").status(failed_at("9999-12-31T23:59:59Z")),
            job("far-future").status(failed_at("9999-01-01T00:00:00Z")).annotation(KEEP_FOR, "7000000d"),
            job("far-past").status(failed_at("0001-01-01T00:00:01Z")).annotation(KEEP_FOR, "forever"),
            job("huge").annotation(KEEP_FOR, &"9".repeat(250_000)).succeeded(WEEK),
            job("control").annotation(KEEP_FOR, "\x1b[2J\r\n\0\u{202e}").succeeded(WEEK),
        ];
        let pod = |name, time| {
            let conditions = json!([{"type": "Ready", "status": "False", "lastTransitionTime": time}]);
            Pod::new(&self.annex.name, name)
                .status(json!({"phase": "Failed", "startTime": time, "conditions": conditions}))
                .0
        };
        let pods = [pod("past-the-end-of-time", "9999-12-31T23:59:59Z"), pod("far-future", "9999-01-01T00:00:00Z")];
        self.cluster.create_all(odd.map(|job| job.0).into_iter().chain(pods));
    }
}
