//! The example as it was released. It implements only the required methods.

use std::{collections::BTreeMap, process::ExitCode};

use outrigger_common::{
    Change, CheckOptions, Context, Controller, Error, Finding, Name, ObjectRef, Resource, RunOptions, Source, Store,
    Watch, Writer, program,
};
use serde::{Deserialize, Serialize};

const CONFIG_MAPS: Resource = Resource::new("", "v1", "ConfigMap", "configmaps").metadata_only();
const OBSOLETE: &str = "example.com/obsolete";

#[derive(Clone, Deserialize, Serialize)]
struct ConfigMap {
    metadata: Metadata,
}

#[derive(Clone, Deserialize, Serialize)]
struct Metadata {
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

struct Relabel {
    object: ObjectRef,
    before: ConfigMap,
    after: ConfigMap,
}

struct Unlabel;

impl Controller for Unlabel {
    type Key = Name;
    type Seen = Change<ConfigMap>;
    type State = Store<ConfigMap>;
    type Action = Relabel;

    fn watches(&self, _: &Self::State) -> Vec<Watch<Self::Seen>> {
        vec![Watch::new(Source::all(CONFIG_MAPS).labelled(OBSOLETE), |change| change)]
    }

    fn observe(&self, state: &mut Self::State, change: Self::Seen) -> Vec<Name> {
        let key = change.object.key().clone();
        state.apply(change);
        vec![key]
    }

    fn keys(&self, state: &Self::State) -> Vec<Name> {
        state.names().cloned().collect()
    }

    fn plan(&self, state: &Self::State, key: &Name, _: &Context) -> Vec<Finding<Relabel>> {
        let Some(stored) = state.get(key) else { return Vec::new() };
        let before = match &stored.value {
            Ok(config_map) => config_map.clone(),
            Err(why) => return vec![Finding::unreadable(&stored.object, why)],
        };
        let mut after = before.clone();
        if after.metadata.labels.remove(OBSOLETE).is_none() {
            return Vec::new();
        }
        let finding = Finding::notice(&stored.object, "ObsoleteLabel", format!("it still has {OBSOLETE}"));
        vec![finding.action("unlabel", Relabel { object: stored.object.clone(), before, after })]
    }

    async fn act(&self, relabel: &Relabel, writer: &Writer) -> Result<(), Error> {
        writer.patch(&relabel.object, &relabel.before, &relabel.after).await.map(drop)
    }
}

#[derive(clap::Subcommand)]
enum Command {
    /// Remove the label as it appears
    Run(RunOptions),
    /// List the ConfigMaps that have it
    Check(CheckOptions),
}

pub fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, shell| match command {
        Command::Run(options) => shell.run(Unlabel, options).await,
        Command::Check(options) => shell.check(Unlabel, options).await,
    })
}
