//! Runs the checks in a child process. All of its memory goes back to the system when it ends, and it reads the settings
//! again.

use std::{env, process::Stdio};

use outrigger_common::Fatal;
use tokio::process::Command;

use super::run::Run;

pub const CHILD_FLAG: &str = "child-process";

pub async fn run() -> Result<Run, Fatal> {
    let mut command = Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).arg(format!("--{CHILD_FLAG}")).kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let child = command.spawn()?;
    #[cfg(unix)]
    let _group = ProcessGroup(child.id());
    let output = child.wait_with_output().await?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("the run ended with {}. {}", output.status, said.trim()).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Killed when dropped, so that no run leaves a credential plugin that hangs.
#[cfg(unix)]
struct ProcessGroup(Option<u32>);

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};

        if let Some(group) = self.0.and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            // It is usually empty by now.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
