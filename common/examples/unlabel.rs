//! A whole controller, which removes an obsolete label from ConfigMaps.

use std::{collections::BTreeMap, process::ExitCode};

use outrigger_common::{
    Change, CheckOptions, Context, Controller, Error, Finding, Name, ObjectRef, Reason, Resource, RunOptions, Severity,
    Source, Store, Watch, Writer, kinds, program,
};
use serde::{Deserialize, Serialize};

const CONFIG_MAPS: Resource = kinds::CONFIG_MAPS.metadata_only();
const OBSOLETE: &str = "example.com/obsolete";
const OBSOLETE_LABEL: Reason = Reason::new(&("ObsoleteLabel", Severity::Warning, "Remove the label."));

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
    type Event = Change<ConfigMap>;
    type State = Store<ConfigMap>;
    type Action = Relabel;

    fn watches(&self, _: &Self::State) -> Vec<Watch<Self::Event>> {
        vec![Watch::new(Source::all(CONFIG_MAPS).labelled(OBSOLETE), |change| change)]
    }

    fn observe(&self, state: &mut Self::State, change: Self::Event) -> Vec<Name> {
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
        let finding = Finding::notice(&stored.object, OBSOLETE_LABEL, format!("it still has {OBSOLETE}"));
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

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run(options) => app.run(Unlabel, options).await,
        Command::Check(options) => app.check(Unlabel, options).await,
    })
}
