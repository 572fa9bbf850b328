//! `outrigger serve`

use std::{sync::Arc, time::Duration};

use outrigger_common::{Fatal, LogFlags, PortFlags};

use crate::{
    contexts::ConnectionFlags,
    fleet::{self, Limits},
    output,
    report::Report,
    serve::{self, Run, Schedule},
    settings::{self, Reporting, Settings, deadline},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger serve
  outrigger serve --interval 5m --config /etc/outrigger/outrigger.yaml --serve-report";

#[derive(clap::Args)]
pub struct Flags {
    /// How often to run the checks
    #[arg(long, default_value = "10m", value_parser = deadline, value_name = "DURATION")]
    interval: Duration,
    /// Also serve the latest report at /report.json, on the metrics port. Anyone who can reach the port can read it
    #[arg(long)]
    serve_report: bool,
    #[command(flatten)]
    settings: settings::Flags,
    #[command(flatten)]
    ports: PortFlags,
    #[command(flatten)]
    log: LogFlags,
    /// Run the checks once, and print the result for the parent process
    #[arg(long = serve::CHILD_FLAG, hide = true)]
    is_child: bool,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<(), Fatal> {
    let settings = Settings::load(flags.settings, &Reporting::default())?;
    let (target, options) = (connection.one_target()?, Arc::new(settings.options()));
    if flags.is_child {
        let limits = Limits { deadline: settings.scope.timeout.unwrap_or(Duration::from_mins(5)), clusters_at_once: 1 };
        let mut report = Report { clusters: fleet::check(vec![target], &options, &limits), ..Report::now() };
        settings.apply(&mut report);
        return output::print(&serde_json::to_string(&Run::of(&report, flags.serve_report)?)?);
    }
    flags.log.start();
    let schedule =
        Schedule { interval: flags.interval, checks: options.only.clone(), serves_report: flags.serve_report };
    fleet::block_on(serve::until_terminated(&schedule, &flags.ports))
}
