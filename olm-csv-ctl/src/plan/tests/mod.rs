mod advice;
mod backups;
mod causes;
mod changes;
mod properties;
mod reinstall;
mod remedies;
mod stalls;
mod states;
mod timing;

use std::time::Duration;

use clap::Parser;
use jiff::Timestamp;
use outrigger_common::{Change, Due, Mode, Name, ObjectRef, Resource, Source, Watch, duration};
use serde_json::{Value, json};
use testkit::fixtures::olm::{Scene, V1, V2};

use super::{fault::is_reported, *};
use crate::{
    action::Step,
    objects::{BACKUPS, CATALOGS, CSVS, INSTALL_PLANS, OPERATOR_GROUPS, SUBSCRIPTIONS},
    state::Event,
};

const NS: &str = "ns";
const RELINK: &str = "foo LinkLost relink";
const BACKUP: &str = "foo OrphanedCsv backup";
const GRACE: Due = Due::After(Duration::from_mins(2));

/// A state, and the flags and time to plan it with. Objects without a creation time are decades old.
struct World {
    flags: Flags,
    state: State,
    now: Timestamp,
}

impl World {
    /// Both remedies are allowed, unless `flags` say otherwise.
    fn new(scene: &Scene, flags: &str) -> Self {
        let remedy = if flags.contains("--remedy") { "" } else { "--remedy=relink,delete" };
        Self::with_only(scene, &format!("{flags} {remedy}"))
    }

    fn with_only(scene: &Scene, flags: &str) -> Self {
        #[derive(Parser)]
        struct Arguments {
            #[command(flatten)]
            flags: Flags,
        }

        let Arguments { flags } = Arguments::parse_from(["test"].into_iter().chain(flags.split_whitespace()));
        let mut world = Self { flags, state: State::default(), now: Timestamp::now() };
        world.see_all(scene);
        world
    }

    fn see_all(&mut self, scene: &Scene) {
        for object in &scene.objects {
            self.see(object);
        }
    }

    fn see(&mut self, object: &Value) {
        self.state.observe(seen(object));
    }

    fn lose_csv(&mut self, name: &str) {
        self.state.observe(Event::Csv(Change::gone(reference(CSVS, name))));
    }

    fn wait(&mut self, time: Duration) {
        self.now = duration::later(self.now, time);
    }

    fn context(&self) -> Context<'_> {
        let mut context = Context::at(self.now).with_mode(Mode::Run);
        context.explain = false;
        context
    }

    fn plan(&self) -> Vec<Finding> {
        plan(&self.flags, &self.state, NS, &self.context())
    }

    fn wakes_in(&self, wait: Duration) -> bool {
        timers(&self.flags, &self.state, NS, &self.context()).contains(&Timer::at(duration::later(self.now, wait)))
    }

    /// What a person is told, as `object Reason [verb]`.
    fn told(&self) -> String {
        let shown = self.plan().into_iter().filter(is_reported);
        let lines =
            shown.map(|found| format!("{} {} {}", found.object.name(), found.reason, found.verb).trim().to_owned());
        lines.collect::<Vec<_>>().join("; ")
    }

    fn only(&self) -> Finding {
        let mut shown: Vec<_> = self.plan().into_iter().filter(is_reported).collect();
        assert_eq!(shown.len(), 1, "{shown:?}");
        shown.remove(0)
    }

    /// The finding about the orphan, whatever else is wrong in its namespace.
    fn remedy(&self) -> Finding {
        self.plan().into_iter().find(|finding| finding.note().contains(" and unreferenced")).unwrap()
    }

    /// Makes the first change to annotations that the plan asks for, and returns `scene` with it.
    fn annotate(&mut self, scene: Scene) -> Scene {
        let after = self.plan().into_iter().find_map(|finding| match finding.action?.step {
            Step::Nudge { after, .. } | Step::Record { after, .. } => Some(after),
            _ => None,
        });
        let scene = scene.set("foo", &["metadata", "annotations"], json!(after.unwrap()));
        self.see_all(&scene);
        scene
    }

    /// Takes the backup that the plan asks for, and returns its name.
    fn back_up(&mut self) -> String {
        let Step::BackUp { place, backup, .. } = self.only().action.unwrap().step else { panic!("{}", self.told()) };
        let metadata = json!({"name": place.name(), "namespace": place.namespace(), "annotations": backup});
        self.see(&json!({"kind": "ConfigMap", "metadata": metadata}));
        place.name().to_owned()
    }
}

/// An object's UID is its name, unless it has one.
fn seen(object: &Value) -> Event {
    let mut object = object.clone();
    if object["metadata"]["uid"].is_null() {
        object["metadata"]["uid"] = object["metadata"]["name"].clone();
    }
    object["metadata"]["resourceVersion"] = "1".into();
    let watch = match object["kind"].as_str().unwrap() {
        "Subscription" => Watch::new(Source::all(SUBSCRIPTIONS), Event::Subscription),
        "ClusterServiceVersion" => Watch::new(Source::all(CSVS), Event::Csv),
        "CatalogSource" => Watch::new(Source::all(CATALOGS), Event::Catalog),
        "OperatorGroup" => Watch::new(Source::all(OPERATOR_GROUPS), Event::OperatorGroup),
        "InstallPlan" => Watch::new(Source::all(INSTALL_PLANS), Event::InstallPlan),
        _ => Watch::new(Source::all(BACKUPS), Event::Backup),
    };
    watch.parse(&object.to_string()).unwrap()
}

fn reference(resource: Resource, name: &str) -> ObjectRef {
    ObjectRef::stored(resource, Name::namespaced(NS, name), name, "1")
}

fn healthy() -> Scene {
    Scene::healthy(NS)
}

fn running() -> Scene {
    Scene::orphan(NS, "Succeeded")
}

fn broken() -> Scene {
    Scene::broken_orphan(NS)
}

/// A linked CSV that only a reinstall can fix, of the version that OLM would install.
fn lacking() -> Scene {
    healthy().set(V1, &["status", "phase"], "Pending").without_crd(V1).set("foo", &["spec", "startingCSV"], V1)
}
