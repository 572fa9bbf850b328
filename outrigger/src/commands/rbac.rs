//! `outrigger rbac`

use std::{
    fmt::Display,
    io::{self, Write},
};

use clap::ValueEnum;
use outrigger_common::{Fatal, manifest, text};

use crate::{contexts::ConnectionFlags, fleet, reader::Reader, role};

pub const EXAMPLES: &str = "\
Examples:
  outrigger rbac | kubectl apply -f -
  kubectl create clusterrolebinding outrigger --clusterrole outrigger --serviceaccount ci:outrigger
  outrigger rbac --for impact | kubectl apply -f -";

#[derive(clap::Args)]
pub struct Flags {
    /// Include every custom resource, although some contain credentials
    #[arg(long)]
    all_resources: bool,
    /// Include only what this command needs
    #[arg(long = "for", conflicts_with = "all_resources", value_name = "COMMAND")]
    command: Option<Command>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Command {
    Impact,
}

pub fn run(flags: &Flags, connection: &ConnectionFlags) -> Result<(), Fatal> {
    if let Some(Command::Impact) = flags.command {
        return manifest::print(&role::for_impact());
    }
    manifest::print(&fleet::block_on(async {
        let (origin, _) = super::connect(connection)?;
        let reader = Reader::open(&origin).await?;
        reader.discovery.failures.iter().for_each(warn);
        if flags.all_resources {
            return Ok(role::with_all_resources(&reader));
        }
        Ok(role::standard(&reader, &role::rules_of_view(&reader).await.inspect_err(warn).unwrap_or_default()))
    })?)
}

fn warn(why: &impl Display) {
    let _ = writeln!(io::stderr(), "warning: the role may be incomplete: {}", text::printable(&why.to_string()));
}
