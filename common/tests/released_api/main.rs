//! Programs that were written against version 0.1.0. They must keep compiling, so never edit them to fit.

mod every_method;
mod signatures;
mod unlabel;

use std::process::ExitCode;

/// Makes the compiler check that the two programs are whole.
const _: [fn() -> ExitCode; 2] = [unlabel::main, every_method::main];
