//! A controller that overrides every method of the trait, and calls every method of the writer.

use std::process::ExitCode;

use outrigger_common::{
    Change, CheckOptions, Context, Controller, Error, Fatal, Finding, Name, Namespaces, ObjectRef, Outcome, Program,
    Resource, RunOptions, Shell, Source, Store, Watch, Writer, Written,
    metrics::{Gauge, Gauges},
};
use serde_json::Value;

const THINGS: Resource = Resource::new("example.com", "v1", "Thing", "things").metadata_only().page_size(10);
const COUNT: Gauge<1> = Gauge { name: "things", help: "Things.", labels: ["reason"] };

struct Everything(Namespaces);

impl Controller for Everything {
    type Key = Name;
    type Seen = Change<Value>;
    type State = Store<Value>;
    type Action = ObjectRef;

    fn watches(&self, _: &Self::State) -> Vec<Watch<Self::Seen>> {
        let watch = |source| Watch::new(source, |change| change).optional().or_else("things are not seen");
        self.0.sources(&THINGS).into_iter().map(watch).collect()
    }

    fn observe(&self, state: &mut Self::State, change: Self::Seen) -> Vec<Name> {
        state.apply(change).map(|before| before.object.key().clone()).into_iter().collect()
    }

    fn keys(&self, state: &Self::State) -> Vec<Name> {
        state.names().cloned().collect()
    }

    fn plan(&self, state: &Self::State, key: &Name, _: &Context) -> Vec<Finding<ObjectRef>> {
        state
            .get(key)
            .map(|stored| Finding::chore(&stored.object, "Chore", stored.object.clone()))
            .into_iter()
            .collect()
    }

    fn evidence(&self, _: &Self::State, object: &ObjectRef) -> Vec<Source> {
        vec![Source::object(object)]
    }

    async fn act(&self, object: &ObjectRef, writer: &Writer) -> Result<(), Error> {
        let value: Value = writer.fetch(object).await?;
        let () = writer.create(object, &value).await?;
        let _: [Written; 3] = [
            writer.patch(object, &value, &value).await?,
            writer.patch_status(object, &value, &value).await?,
            writer.record_status(object, &value, &value).await?,
        ];
        writer.event(object, "Normal", "note").await;
        writer.warn(object, "Warning", "note").await;
        writer.delete(object).await
    }

    fn initial_state(&self) -> Self::State {
        Store::default()
    }

    fn planned(&self, _: &mut Self::State, _: &Name, _: &[Finding<ObjectRef>], _: &Context) -> Vec<Name> {
        Vec::new()
    }

    fn acted(&self, _: &mut Self::State, object: &ObjectRef, outcome: &Outcome) -> Vec<Name> {
        match outcome {
            Outcome::Changed | Outcome::Unchanged => Vec::new(),
            Outcome::Failed(_) => vec![object.key().clone()],
        }
    }

    fn measure(&self, _: &Self::State, gauges: &mut Gauges) {
        let findings: Vec<(&ObjectRef, &'static str)> = gauges.findings();
        for (_, reason) in findings {
            gauges.add(&COUNT, [reason], 1);
        }
    }
}

#[derive(clap::Subcommand)]
enum Command {
    Run {
        #[command(flatten)]
        namespaces: Namespaces,
        #[command(flatten)]
        options: RunOptions,
    },
    Check(CheckOptions),
}

async fn dispatch(command: Command, shell: Shell) -> Result<ExitCode, Fatal> {
    match command {
        Command::Run { namespaces, mut options } => {
            options.once = options.dry_run;
            shell.run(Everything(namespaces), options).await
        }
        Command::Check(options) => shell.check(Everything(Namespaces { only: Vec::new() }), options).await,
    }
}

pub fn main() -> ExitCode {
    outrigger_common::main(Program { name: "everything", version: "1", about: "Everything." }, dispatch)
}
