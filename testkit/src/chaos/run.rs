//! One run of a scenario, and the checks that end every run.

use std::{
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use super::{Disturbance, Scenario};
use crate::{Cluster, Launcher, Proxy, Request, Running, Verdict, wait_eq, wait_until};

/// Longer than a scenario's grace, and than the interval between status writes.
const SILENCE: Duration = Duration::from_secs(2);

pub(super) struct Run<S: Scenario> {
    pub cluster: Cluster,
    pub scenario: Arc<S>,
    pub proxy: Proxy,
    launcher: Launcher,
    /// Every process of the run, dead ones too.
    replicas: Vec<Arc<Running>>,
    pub other_writer: OtherWriter<S>,
    pub expects_write_loop: bool,
}

impl<S: Scenario> Run<S> {
    /// Returns how many writes were made. Panics if a check fails.
    pub fn execute(cluster: &Cluster, binary: &Path, disturbance: Disturbance) -> usize {
        let launcher = cluster.controller(binary).components(S::COMPONENTS);
        launcher.install();
        let scenario = Arc::new(S::stage(cluster, &launcher));
        assert_ne!(scenario.state(), scenario.repaired(), "there is nothing to repair");
        let other_writer = OtherWriter { scenario: scenario.clone(), rounds: Arc::default() };
        let (cluster, proxy) = (cluster.clone(), cluster.proxy());
        let mut run =
            Self { cluster, scenario, proxy, launcher, replicas: Vec::new(), other_writer, expects_write_loop: false };
        let verify_noise = disturbance.noise.map(|noise| noise.begin(&mut run));
        match disturbance.fault {
            Some(fault) => fault.apply(&mut run),
            None => drop(run.start(&[])),
        }
        run.proxy.heal();
        run.converge();
        run.proxy.add_noise(|_| Verdict::Pass);
        run.wait_for_silence();
        assert_eq!(run.scenario.state(), run.scenario.repaired(), "the repair did not last");
        run.assert_safe();
        let writes = run.writes().len();
        if let (Some(verify), None) = (verify_noise, disturbance.fault) {
            verify(&run.replicas[0]);
        }
        if disturbance == Disturbance::default() {
            let flags = run.scenario.flags();
            assert_eq!(run.launcher.once(&as_strs(&flags)).repairs(), [], "a restart is not silent");
        }
        run.replicas.clear();
        run.scenario.clear();
        writes
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.launcher = self.launcher.clone().env(name, value);
    }

    pub fn set_clock_ahead(&mut self, seconds: i64) {
        self.launcher = self.launcher.clone().clock_ahead(seconds);
    }

    pub fn start(&mut self, flags: &[&str]) -> Arc<Running> {
        let launcher = self.launcher.clone().via(&self.proxy);
        self.start_with(&launcher, flags)
    }

    pub fn start_with(&mut self, launcher: &Launcher, flags: &[&str]) -> Arc<Running> {
        let running = Arc::new(launcher.spawn(&[&as_strs(&self.scenario.flags()), flags].concat()));
        self.replicas.push(running.clone());
        running
    }

    /// Starts a replica, and returns once it has tried to repair something. Its writes go on failing.
    pub fn start_stalled(&mut self, flags: &[&str]) -> Arc<Running> {
        let refused = self.fail(Request::is_write);
        let running = self.start(flags);
        wait_until("the first write", || refused.load(SeqCst) > 0);
        running
    }

    /// Answers 503 to the requests that match, and counts them.
    pub fn fail(&self, matches: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Arc<AtomicUsize> {
        self.count(matches, || Verdict::Fail(503))
    }

    pub fn count(
        &self,
        matches: impl Fn(&Request) -> bool + Send + Sync + 'static,
        verdict: fn() -> Verdict,
    ) -> Arc<AtomicUsize> {
        let count = Arc::new(AtomicUsize::new(0));
        let counter = count.clone();
        self.proxy.intercept(move |request| {
            if !matches(request) {
                return Verdict::Pass;
            }
            counter.fetch_add(1, SeqCst);
            verdict()
        });
        count
    }

    pub fn is_repaired(&self) -> bool {
        self.scenario.state() == self.scenario.repaired()
    }

    pub fn converge(&self) {
        wait_eq(|| self.scenario.state(), self.scenario.repaired());
    }

    pub fn writes(&self) -> Vec<Request> {
        self.replicas.iter().flat_map(|replica| replica.writes()).collect()
    }

    /// Status and Events may trail the last repair, but not for long.
    pub fn wait_for_silence(&self) {
        let mut counts = vec![self.writes().len()];
        while !matches!(counts[..], [.., before, after] if before == after) {
            assert!(counts.len() <= 5, "the writes do not stop: {:?}", &self.writes()[counts[1]..]);
            std::thread::sleep(SILENCE);
            counts.push(self.writes().len());
        }
    }

    fn assert_safe(&self) {
        let (writes, protected) = (self.writes(), self.scenario.protected());
        let written: Vec<_> =
            writes.iter().filter(|write| protected.iter().any(|protected| write.is_for(protected))).collect();
        assert!(!protected.is_empty() && written.is_empty(), "protected objects were written: {written:?}");
        assert_eq!(self.proxy.unconditional_writes(), [], "a write had no precondition");
        assert_eq!(
            self.scenario.concurrent_writes_kept(),
            self.other_writer.rounds(),
            "another client's update was lost"
        );
        assert!(self.replicas.iter().any(|replica| replica.is_alive()), "the controller has exited");
        for log in self.replicas.iter().map(|replica| replica.log_text()) {
            assert!(!log.contains("panicked"), "{log}");
            assert_eq!(log.matches(r#""reason":"WriteLoop""#).count(), usize::from(self.expects_write_loop), "{log}");
        }
    }
}

/// Makes another client's updates, one at a time, and counts them.
pub(super) struct OtherWriter<S> {
    scenario: Arc<S>,
    rounds: Arc<Mutex<usize>>,
}

impl<S: Scenario> OtherWriter<S> {
    pub fn handle(&self) -> impl Fn() + Send + Sync + use<S> {
        let (scenario, rounds) = (self.scenario.clone(), self.rounds.clone());
        move || {
            let mut rounds = rounds.lock().expect("no update has failed");
            scenario.write_concurrently(*rounds);
            *rounds += 1;
        }
    }

    fn rounds(&self) -> usize {
        *self.rounds.lock().expect("no update has failed")
    }
}

pub(super) fn as_strs(flags: &[String]) -> Vec<&str> {
    flags.iter().map(String::as_str).collect()
}
