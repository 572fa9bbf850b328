//! Asks the user before a command changes the cluster.

use std::io::{self, IsTerminal};

use outrigger_common::Fatal;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    /// `--yes`
    Given,
    AtThePrompt,
    /// There is no terminal.
    Impossible,
}

impl Confirmation {
    pub fn new(yes: bool) -> Self {
        match (yes, io::stdin().is_terminal()) {
            (true, _) => Self::Given,
            (false, true) => Self::AtThePrompt,
            (false, false) => Self::Impossible,
        }
    }

    pub fn ask(self) -> Result<bool, Fatal> {
        match self {
            Self::Given => Ok(true),
            Self::Impossible => Err("there is no terminal on which to ask for confirmation; pass --yes".into()),
            Self::AtThePrompt => {
                output::print("Continue? [y/N] ")?;
                let mut answer = String::new();
                io::stdin().read_line(&mut answer)?;
                Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
            }
        }
    }
}
