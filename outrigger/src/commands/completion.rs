//! `outrigger completion`

use clap::Command;
use clap_complete::Shell;
use outrigger_common::Fatal;

use crate::output;

pub const EXAMPLES: &str = "\
Examples:
  source <(outrigger completion bash)
  source <(outrigger completion zsh)
  outrigger completion fish | source
  outrigger completion powershell | Out-String | Invoke-Expression";

pub fn run(shell: Shell, mut command: Command) -> Result<(), Fatal> {
    // clap_complete panics if a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "outrigger", &mut script);
    output::print(&String::from_utf8(script)?)
}
