//! A controller that is running: its log, probes, metrics and requests.

use std::{
    io::{Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use serde_json::Value;

use crate::{Request, launch::Trail, process::Process, unique, wait_for, wait_until};

/// Killed when dropped. If the test is failing, its log is printed first.
pub struct Running {
    process: Mutex<Process>,
    log: PathBuf,
    trail: Trail,
}

impl Running {
    pub(crate) fn start(command: &mut Command, trail: Trail) -> Self {
        let log = trail.plane.scratch.path(&unique("log"));
        Self { process: Mutex::new(Process::spawn(command, &log)), log, trail }
    }

    fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn id(&self) -> u32 {
        self.process().id()
    }

    /// Sends TERM, KILL, STOP or CONT.
    pub fn signal(&self, name: &str) {
        self.process().signal(name);
    }

    pub fn is_alive(&self) -> bool {
        self.process().exit_status().is_none()
    }

    /// The exit code, or `None` if a signal ended it.
    #[track_caller]
    pub fn wait_for_exit(&self) -> Option<i32> {
        wait_for("the controller to exit", || self.process().exit_status()).code()
    }

    /// Sends SIGTERM, and checks for exit code 0.
    #[track_caller]
    pub fn stop(&self) {
        self.signal("TERM");
        assert_eq!(self.wait_for_exit(), Some(0));
    }

    pub fn log_text(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// Each line has `level` and `message`; one about a finding also `kind`, `name` and `reason`.
    pub fn log(&self) -> Vec<Value> {
        self.log_text().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The lines at ERROR, WARN, INFO or DEBUG.
    pub fn logged(&self, level: &str) -> Vec<Value> {
        self.log().into_iter().filter(|line| line["level"] == level).collect()
    }

    #[track_caller]
    pub fn wait_for_log(&self, words: &str) {
        wait_until(&format!("{words:?} in the log"), || self.log_text().contains(words));
    }

    /// The status code of `/healthz` or `/readyz`.
    #[track_caller]
    pub fn probe(&self, path: &str) -> u16 {
        http_get(&self.address("--health-probe-bind-address"), path).expect("the probe answers").0
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        wait_until("the controller to be ready", || self.probe("/readyz") == 200);
    }

    #[track_caller]
    pub fn metrics(&self) -> Metrics {
        Metrics(self.page("/metrics").1)
    }

    /// The status code and the text of a page on the metrics port.
    #[track_caller]
    pub fn page(&self, path: &str) -> (u16, String) {
        http_get(&self.address("--metrics-bind-address"), path).expect("the request succeeds")
    }

    #[track_caller]
    fn address(&self, flag: &str) -> String {
        wait_for("the controller to listen", || {
            assert!(self.is_alive(), "the controller has exited");
            self.log()
                .iter()
                .find(|line| line["flag"] == flag)
                .and_then(|line| line["address"].as_str().map(str::to_owned))
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.trail.requests()
    }

    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }

    pub fn repairs(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_repair).collect()
    }

    /// Lets actions in flight end, then checks that nothing is written for two seconds: twice the
    /// interval between status writes. Silence is the one thing that a test can't wait on.
    #[track_caller]
    pub fn assert_quiet(&self) {
        wait_until("actions to end", || self.metrics().get("controller_runtime_active_workers", &[]) == Some(0.0));
        let before = self.writes().len();
        std::thread::sleep(Duration::from_secs(2));
        assert_eq!(self.writes()[before..], [], "the controller is not quiet");
        assert!(self.is_alive(), "the controller is quiet because it has exited");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log_text();
            let tail: Vec<_> = log.lines().rev().take(40).collect();
            eprintln!("--- the controller's last lines, newest first:\n{}", tail.join("\n"));
        }
    }
}

/// The text of one scrape.
#[derive(Debug)]
pub struct Metrics(pub String);

impl Metrics {
    /// The sum of the series that have all these labels, or `None` if there is no such series.
    pub fn get(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let samples =
            self.0.lines().filter_map(|line| line.strip_prefix(name)).filter(|rest| rest.starts_with(['{', ' ']));
        let has = |sample: &str, (label, value): &(&str, &str)| {
            ['{', ','].iter().any(|lead| sample.contains(&format!("{lead}{label}={value:?}")))
        };
        let matching = samples.filter(|sample| labels.iter().all(|label| has(sample, label)));
        matching.filter_map(|sample| sample.rsplit(' ').next()?.parse::<f64>().ok()).reduce(|sum, value| sum + value)
    }
}

/// The status code and body of a plain HTTP request.
pub(crate) fn http_get(address: &str, path: &str) -> std::io::Result<(u16, String)> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(Duration::from_secs(30)))?;
    stream.write_all(format!("GET {path} HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes())?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    let code = answer.split(' ').nth(1).and_then(|code| code.parse().ok()).unwrap_or_default();
    Ok((code, answer.split_once("\r\n\r\n").map(|(_, body)| body.to_owned()).unwrap_or_default()))
}
