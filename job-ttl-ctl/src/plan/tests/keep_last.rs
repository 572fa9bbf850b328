//! `--keep-last`, against a naive model of it.

use std::collections::BTreeMap;

use outrigger_common::{Change, Context, Controller, Name, ObjectRef};
use serde_json::json;

use super::case::{Case, FINISH, Fate::Stays, controller};
use crate::{
    controller::JobTtl,
    objects::job::JOBS,
    plan::reason,
    state::{Key, State},
    watches::Event,
};

#[derive(Clone, Copy)]
struct Member {
    label: Option<&'static str>,
    condition: &'static str,
    second: u8,
    has_ttl: bool,
    is_terminating: bool,
}

impl Member {
    fn random(random: &mut fastrand::Rng) -> Self {
        Self {
            label: random.choice([None, Some("a"), Some("a"), Some("b")]).unwrap(),
            condition: random.choice(["Complete", "Complete", "Failed", "Suspended"]).unwrap(),
            second: random.u8(..5),
            has_ttl: random.u8(..8) == 0,
            is_terminating: random.u8(..8) == 0,
        }
    }

    fn counts(self) -> bool {
        self.label.is_some() && self.condition != "Suspended" && !self.has_ttl && !self.is_terminating
    }

    fn seen(self, name: &Name, controller: &JobTtl) -> Event {
        let time = format!("2020-01-01T00:00:0{}Z", self.second);
        let job = json!({
            "metadata": {
                "namespace": name.namespace.as_deref(), "name": &*name.name,
                "labels": self.label.map_or(json!({}), |value| json!({"app": value})),
                "deletionTimestamp": self.is_terminating.then_some(FINISH),
            },
            "spec": {"ttlSecondsAfterFinished": self.has_ttl.then_some(60)},
            "status": {"conditions": [{"type": self.condition, "status": "True", "lastTransitionTime": time}]},
        });
        controller.watches(&State::default())[0].parse(&job.to_string()).unwrap()
    }
}

#[test]
fn exactly_the_newest_of_each_group_are_kept_and_every_change_requeues_those_that_it_affects() {
    let (controller, mut state) = (controller("--keep-last 2 --group-by app"), State::default());
    let (mut random, context) = (fastrand::Rng::with_seed(1), Context::at(FINISH.parse().unwrap()));
    let (mut jobs, mut reasons, mut kept) = (BTreeMap::<Name, Member>::new(), BTreeMap::new(), 0);
    for _ in 0..1000 {
        let name = Name::namespaced(random.choice(["one", "two"]).unwrap(), format!("job-{}", random.u8(..16)));
        let seen = if random.u8(..5) == 0 {
            jobs.remove(&name);
            Event::Job(Change::gone(ObjectRef::named(JOBS, name)))
        } else {
            jobs.insert(name.clone(), Member::random(&mut random));
            jobs[&name].seen(&name, &controller)
        };
        for key in controller.observe(&mut state, seen) {
            reasons.insert(key.clone(), controller.plan(&state, &key, &context).pop().map(|finding| finding.reason));
        }
        for (name, job) in &jobs {
            let newer = jobs.iter().filter(|(other_name, other)| {
                (&other_name.namespace, other.label, other.condition) == (&name.namespace, job.label, job.condition)
                    && other.counts()
                    && (other.second, *other_name) > (job.second, name)
            });
            let stays = job.counts() && newer.count() < 2;
            assert_eq!(reasons[&Key::Job(name.clone())] == Some(reason::KEPT_LAST), stays, "{name}");
            kept += usize::from(stays);
        }
    }
    assert!(kept > 1000);
}

#[test]
fn a_misspelt_label_keeps_the_job_and_a_missing_one_is_named() {
    let job = |flags| Case::succeeded().label("pipeline", "nightly").flags(flags);
    assert_eq!(job("--keep-last 1 --group-by pipline").fate(), Stays("UnknownKey"));
    assert!(
        job("--keep-last 1 --group-by app").message().ends_with("it has no label app, so --keep-last does not apply")
    );
}

#[test]
fn a_managed_job_counts_only_if_its_class_is_included() {
    for (flags, is_kept) in [("", true), ("--include cronjob", true), ("--include helm", false)] {
        let (controller, mut state) = (controller(&format!("--keep-last 1 --group-by app {flags}")), State::default());
        let job = || Case::succeeded().label("app", "a");
        // The name breaks the tie, so the hook is the newer one.
        let hook = job().with(&["metadata", "name"], "later").annotation("helm.sh/hook", "post-install");
        for case in [job(), hook] {
            let seen = controller.watches(&state)[0].parse(&case.job.to_string()).unwrap();
            controller.observe(&mut state, seen);
        }
        let key = Key::Job(Name::namespaced("team", "job"));
        let findings = controller.plan(&state, &key, &Context::at(FINISH.parse().unwrap()));
        assert_eq!(findings[0].reason == "KeptLast", is_kept, "{flags}");
    }
}
