//! Faults that affect single requests, watches or objects.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use super::{
    Scenario, StaleDecision,
    run::{Run, as_strs},
};
use crate::{Cluster, Request, Running, Verdict, json, wait_until};

impl<S: Scenario> Run<S> {
    pub fn crash_after(&mut self, write: usize) {
        let target: Arc<OnceLock<Arc<Running>>> = Arc::default();
        let known = target.clone();
        self.at_write(write, move |_| {
            let target = known.clone();
            Verdict::Then(Box::new(move || target.wait().signal("KILL")))
        });
        let first = target.get_or_init(|| self.start(&[]));
        wait_until("the crash", || !first.is_alive() || self.is_repaired());
        if first.is_alive() {
            // The last writes come after the repair, and a run may make fewer than the undisturbed one.
            self.wait_for_silence();
            first.signal("KILL");
        }
        self.proxy.heal();
        self.start(&[]);
    }

    pub fn race_before(&mut self, write: usize) {
        let outdated: Arc<OnceLock<String>> = Arc::default();
        let (write_concurrently, cluster, noted) = (self.other_writer.handle(), self.cluster.clone(), outdated.clone());
        self.at_write(write, move |request| {
            write_concurrently();
            if outdate(&cluster, request) {
                noted.get_or_init(|| request.path.clone());
            }
            Verdict::Pass
        });
        let running = self.start(&[]);
        self.converge();
        // The last writes come after the repair.
        self.wait_for_silence();
        // The end state can't show this: a stale write to another field leaves no trace.
        if let Some(path) = outdated.get() {
            wait_until(&format!("the API server to refuse the stale write to {path}"), || {
                running.writes().iter().any(|write| write.path == *path && [404, 409].contains(&write.code))
            });
        }
        assert!(running.logged("ERROR").is_empty(), "a lost race is no error");
    }

    fn at_write(&self, number: usize, verdict: impl Fn(&Request) -> Verdict + Send + Sync + 'static) {
        let writes = AtomicUsize::new(0);
        self.proxy.intercept(move |request| {
            if request.is_write() && writes.fetch_add(1, SeqCst) + 1 == number {
                verdict(request)
            } else {
                Verdict::Pass
            }
        });
    }

    /// The controller decides on a repair, and is held up until the repair is wrong and its watch lags.
    pub fn mislead(&mut self, which: &str, lose_events: bool) {
        self.start(&[]).wait_until_ready();
        self.converge();
        let StaleDecision { set_off, lagging, invalidate, target } = self.scenario.stage_stale_decision(which);
        self.wait_for_silence();
        // If a read failed instead, the controller might never decide, and the run would prove nothing.
        // The path of a create has no name.
        let (resource, namespace) = (target.resource.clone(), target.namespace.clone());
        let attempts = self
            .fail(move |request| request.is_write() && request.resource == resource && request.namespace == namespace);
        set_off();
        wait_until("the controller to attempt the write", || attempts.load(SeqCst) > 0);
        self.proxy.hold_watches(lagging);
        invalidate();
        let harm = || self.writes().into_iter().filter(|write| write.is_for(&target) && write.succeeded()).count();
        let before = harm();
        let retries = self.count(|request| request.verb != "watch", || Verdict::Pass);
        if lose_events {
            self.proxy.expire_watches();
        }
        wait_until("the controller to try again", || retries.load(SeqCst) > 0);
        self.wait_for_silence();
        assert_eq!(harm(), before, "{target:?} was written on a stale view");
    }

    pub fn undo_repeatedly(&mut self) {
        self.start(&[]);
        self.converge();
        self.expects_write_loop = S::UNDOS >= 6;
        let mut repaired_at = Vec::new();
        for _ in 0..S::UNDOS {
            self.scenario.undo();
            self.converge();
            repaired_at.push(Instant::now());
        }
        if let ([.., sixth, seventh], true) = (&repaired_at[..], self.expects_write_loop) {
            assert!(*seventh - *sixth > Duration::from_secs(1), "the controller does not back off");
        }
    }

    pub fn face_odd_objects(&mut self) {
        self.scenario.add_odd_objects();
        let flags = self.scenario.flags();
        let checked = self.launcher().output(&[&["check", "--verbose"], &as_strs(&flags)[..]].concat());
        assert_eq!(checked.code, 1);
        let is_plain = |line: &str| line.len() < 2048 && !line.contains(char::is_control);
        assert!(checked.stdout.lines().chain(checked.stderr.lines()).all(is_plain));
        self.start(&[]);
    }
}

/// Changes the object that `write` was decided on. Returns whether there is one.
fn outdate(cluster: &Cluster, write: &Request) -> bool {
    let object = write.path.strip_suffix(&format!("/{}", write.subresource)).unwrap_or(&write.path);
    let annotation = json!({"metadata": {"annotations": {"example.org/raced": "yes"}}});
    write.is_repair() && write.verb != "create" && cluster.send("PATCH", object, Some(&annotation)).is_ok()
}
