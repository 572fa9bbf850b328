//! Memory, CPU and time, as the kernel counts them.

use std::{
    fs,
    time::{Duration, Instant},
};

use crate::{Cluster, control_plane::controller_manager, process::Process};

/// Of the process with this id.
pub(super) struct Meter(pub u32);

impl Meter {
    pub fn peak_mib(&self) -> f64 {
        self.status("VmHWM:")
    }

    /// For a process that may end at any moment.
    pub fn peak_mib_if_alive(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).ok()?;
        Some(first_number(status.split_once("VmHWM:")?.1) / 1024.0)
    }

    pub fn resident_mib(&self) -> f64 {
        self.status("VmRSS:")
    }

    pub fn cpu_seconds(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).expect("the process lives").flatten();
        let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
        stats.map(|stat| first_number(&stat)).sum::<f64>() / 1e9
    }

    /// The share of its CPU time that the process has spent in the kernel, in percent.
    pub fn kernel_percent(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0)).expect("the process lives");
        let fields: Vec<_> = stat.rsplit_once(')').expect("a name in brackets").1.split_whitespace().collect();
        let (user, kernel) = (first_number(fields[11]), first_number(fields[12]));
        kernel / (user + kernel) * 100.0
    }

    /// The CPU seconds that the process uses during `work`.
    pub fn cpu_during(&self, work: impl FnOnce()) -> f64 {
        let before = self.cpu_seconds();
        work();
        self.cpu_seconds() - before
    }

    /// Waits until the process has used next to no CPU for two seconds.
    pub fn wait_until_calm(&self) {
        patiently(|| self.cpu_during(|| std::thread::sleep(Duration::from_secs(2))) < 0.02);
    }

    fn status(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).expect("the process lives");
        first_number(status.split_once(field).expect("a known field").1) / 1024.0
    }
}

/// What one piece of work takes, in seconds.
pub(super) struct Cost {
    pub time: f64,
    pub client_cpu: f64,
    /// Of the API server and etcd together.
    pub server_cpu: f64,
}

impl Cost {
    pub fn of(cluster: &Cluster, client: u32, work: impl FnOnce()) -> Self {
        let server_cpu = || cluster.plane().ids().map(|id| Meter(id).cpu_seconds()).iter().sum::<f64>();
        let (client_before, server_before) = (Meter(client).cpu_seconds(), server_cpu());
        let time = seconds(work);
        Self { time, client_cpu: Meter(client).cpu_seconds() - client_before, server_cpu: server_cpu() - server_before }
    }
}

fn first_number(text: &str) -> f64 {
    text.split_whitespace().next().and_then(|number| number.parse().ok()).expect("a number")
}

/// kube-controller-manager with its TTL controller and, for deleting, its garbage collector.
pub(super) fn peer(cluster: &Cluster, collects_garbage: bool) -> Process {
    let collector = if collects_garbage { ",garbage-collector-controller" } else { "" };
    let mut command = controller_manager(cluster.kubeconfig(), &format!("ttl-after-finished-controller{collector}"));
    Process::spawn(&mut command, &cluster.plane().scratch.path("peer.log"))
}

pub(super) fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Waits until the control plane has caught up with what was staged, so that it does not count towards what follows.
pub(super) fn let_settle(cluster: &Cluster) {
    let pause = || std::thread::sleep(Duration::from_millis(500));
    patiently(|| Cost::of(cluster, std::process::id(), pause).server_cpu < 0.1);
}

/// Looks often at first, to time short runs well, and then seldom, to stay out of the way.
pub(super) fn patiently(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_mins(20), "gave up waiting");
        std::thread::sleep((started.elapsed() / 50).max(Duration::from_millis(50)));
    }
}
