//! What the user has allowed.

use std::{path::PathBuf, time::Duration};

use finalizer_guard::owner::State;
use outrigger_common::Write;

use crate::confirmation::Confirmation;

pub struct Options {
    pub confirmation: Confirmation,
    pub dry_run: bool,
    pub accept_risk: bool,
    pub backup_dir: PathBuf,
    pub timeout: Duration,
    pub min_age: Duration,
    /// The finalizers whose controller, if it is unknown, the user says is gone.
    pub controller_gone: Vec<String>,
    pub prints_guard: bool,
}

impl Options {
    /// A person who has read what a removal skips can accept that at the prompt. The other writes reach further.
    pub fn allows(&self, write: &Write) -> bool {
        self.accept_risk
            || (self.confirmation == Confirmation::AtThePrompt && matches!(write, Write::RemoveFinalizer(_)))
    }

    pub fn counts_as_gone(&self, state: State, finalizer: &str) -> bool {
        state == State::Missing
            || (state == State::Unknown && self.controller_gone.iter().any(|name| name == finalizer))
    }
}
