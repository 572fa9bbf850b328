//! Faults with two replicas.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};

use super::{Scenario, run::Run};
use crate::{Object, Request, Running, Verdict, wait_until};

const ELECT: &[&str] = &["--leader-elect"];

impl<S: Scenario> Run<S> {
    pub fn start_two(&mut self) {
        self.start(&[]);
        self.start(&[]);
    }

    /// Only the lease is out of the leader's reach, so nothing but its own clock stops it.
    pub fn cut_off_leader(&mut self) {
        let lease = self.free_lease();
        let leader = self.start(ELECT);
        self.converge();
        let stale_decision = self.scenario.stage_stale_decision(S::STALE_DECISIONS[0]);
        self.wait_for_silence();
        let standby = self.start_standby();
        self.fail(|request| request.resource == "leases");
        wait_until("the leader to step down", || !leads(&leader));
        let renewed: Timestamp = serde_json::from_value(lease.field("/spec/renewTime")).expect("a renew time");
        assert!(!leads(&standby) && Timestamp::now() < renewed + SignedDuration::from_secs(15), "it led too long");

        let writes = leader.writes().len();
        (stale_decision.set_off)();
        wait_until("the standby to repair", || {
            standby.writes().iter().any(|write| write.is_for(&stale_decision.target))
        });
        self.proxy.heal();
        self.wait_for_silence();
        assert_eq!((leads(&leader), leader.writes().len()), (false, writes), "the old leader went on");
    }

    /// The leader resumes with repairs that are overdue.
    pub fn freeze_leader(&mut self) {
        self.free_lease();
        let leader = self.start_stalled(ELECT);
        let standby = self.start_standby();
        leader.signal("STOP");
        self.converge();
        let writes = self.count(Request::is_write, || Verdict::Pass);
        leader.signal("CONT");
        wait_until("the old leader to notice", || !leads(&leader));
        self.wait_for_silence();
        assert_eq!((leads(&standby), writes.load(SeqCst)), (true, 0), "the old leader went on");
    }

    /// Only the writer's own check keeps the waiting action from writing.
    pub fn stall_leader(&mut self) {
        const LEASE_LOST: Duration = Duration::from_secs(11);
        self.free_lease();
        let (first_write, late_writes) = (Arc::new(OnceLock::new()), Arc::new(AtomicUsize::new(0)));
        let (stalled, late) = (first_write.clone(), late_writes.clone());
        self.proxy.intercept(move |request| {
            if request.is_repair() {
                late.fetch_add((stalled.get_or_init(Instant::now).elapsed() > LEASE_LOST).into(), SeqCst);
                return Verdict::Throttle(LEASE_LOST.as_secs() + 1);
            }
            if request.resource == "leases" && stalled.get().is_some() { Verdict::Fail(503) } else { Verdict::Pass }
        });
        let leader = self.start(ELECT);
        wait_until("the first write", || first_write.get().is_some());
        std::thread::sleep(LEASE_LOST + Duration::from_secs(3));
        assert_eq!((leads(&leader), late_writes.load(SeqCst)), (false, 0), "it wrote without the lease");
    }

    pub fn hand_over(&mut self) {
        self.free_lease();
        let leader = self.start_stalled(ELECT);
        let standby = self.start_standby();
        assert_eq!(standby.metrics().get("outrigger_findings", &[]), None, "only the leader exports findings");
        let stopped = Instant::now();
        leader.stop();
        wait_until("the standby to lead", || leads(&standby));
        assert!(stopped.elapsed() < Duration::from_secs(3), "the handover took {:?}", stopped.elapsed());
    }

    /// It talks to the API server directly, and is ready though it does not lead.
    fn start_standby(&mut self) -> Arc<Running> {
        let standby = self.start_with(&self.launcher().clone(), ELECT);
        standby.wait_until_ready();
        assert!(!leads(&standby) && standby.writes().is_empty());
        assert_eq!(standby.metrics().get("workqueue_adds_total", &[]), Some(0.0), "a standby starts no action");
        standby
    }

    /// The last run's leader was killed while it held the lease.
    fn free_lease(&self) -> Object {
        let lease =
            self.cluster.object("coordination.k8s.io/v1", "Lease", &self.launcher().install().namespace, S::CONTROLLER);
        lease.delete();
        lease
    }
}

fn leads(replica: &Running) -> bool {
    replica.metrics().get("leader_election_master_status", &[]) == Some(1.0)
}
