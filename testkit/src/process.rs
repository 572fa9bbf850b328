//! Processes and folders that never outlive us.
//!
//! Destructors don't run for statics, after an abort or on Ctrl-C. So each thing also has a watchdog:
//! a shell in a process group of its own, which cleans up when the pipe from us closes.

use std::{
    ffi::OsStr,
    fs::File,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Mutex,
};

struct Watchdog(Child);

impl Watchdog {
    fn new(cleanup: &str, argument: impl AsRef<OsStr>) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("read -r _; {cleanup}"), "watchdog"]).arg(argument).process_group(0);
        Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("sh starts"))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Process {
    child: Child,
    watchdog: Option<Watchdog>,
}

impl Process {
    /// Appends the output to `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let log = File::options().create(true).append(true).open(log).expect("the log opens");
        let spawned = command.stdin(Stdio::null()).stdout(log.try_clone().expect("dup")).stderr(log).spawn();
        let child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { watchdog: Some(Watchdog::new(r#"kill -9 "$1""#, child.id().to_string())), child }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&mut self, name: &str) {
        if self.exit_status().is_none() {
            let kill = format!("kill -{name} {}", self.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().is_ok_and(|status| status.success()), "{kill}");
        }
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("the child can be awaited");
        // Its process id may now go to someone else.
        self.watchdog.take_if(|_| status.is_some());
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.watchdog = None;
        let _ = self.child.wait();
    }
}

/// A process that can be killed and started again.
pub(crate) struct Daemon {
    running: Mutex<(Command, Option<Process>)>,
    log: PathBuf,
}

impl Daemon {
    pub fn start(mut command: Command, log: PathBuf) -> Self {
        let process = Process::spawn(&mut command, &log);
        Self { running: Mutex::new((command, Some(process))), log }
    }

    pub fn id(&self) -> u32 {
        self.running.lock().expect("no restart has failed").1.as_ref().expect("it is not restarting").id()
    }

    pub fn restart(&self, meanwhile: impl FnOnce()) {
        let (command, process) = &mut *self.running.lock().expect("no restart has failed");
        *process = None;
        meanwhile();
        *process = Some(Process::spawn(command, &self.log));
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.running.lock().expect("no restart has failed").1.as_mut()?.exit_status()
    }
}

pub(crate) struct Scratch {
    folder: tempfile::TempDir,
    _watchdog: Watchdog,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("outrigger-").tempdir().expect("a temporary folder");
        // The pause lets the processes that write there die first.
        Self { _watchdog: Watchdog::new(r#"sleep 1; rm -rf "$1""#, folder.path()), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, content).expect("the temporary folder is writable");
        path
    }
}
