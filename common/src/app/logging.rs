//! The log, and its flags.

use std::io;

use clap::{Args, ValueEnum};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct LogFlags {
    /// One of error, warn, info, debug and trace
    #[arg(long, global = true, default_value = "info", value_name = "LEVEL")]
    log_level: LevelFilter,
    /// How to write the log, which goes to standard error
    #[arg(long, global = true, default_value = "text", value_name = "FORMAT")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogFlags {
    pub fn start(&self) {
        // The libraries would log an error at every retry, and we already log it once.
        let libraries = if self.log_level == LevelFilter::TRACE { LevelFilter::DEBUG } else { LevelFilter::OFF };
        let targets = ["hyper", "kube", "rustls", "tower"].map(|library| (library, libraries));
        let filter = Targets::new().with_default(self.log_level).with_targets(targets);
        let lines =
            tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(filter).with(lines).init();
    }
}
