//! Whatever is combined, no harm is planned.

use super::*;

type Twist = fn(Scene) -> Scene;

/// Each twist, and whether it rules out a relink and a delete.
const TWISTS: [(Twist, bool, bool); 15] = [
    (|scene| scene.manual("bar"), false, true),
    (|scene| scene.catalog_is("IDLE"), false, true),
    (|scene| scene.accusing(V1, "foo", &[V2, V1]), false, true),
    (|scene| scene.set("foo", &["status", "installedCSV"], "foo.v0"), false, true),
    (|scene| scene.set("foo", &["status", "currentCSV"], "foo.v3"), true, true),
    (|scene| scene.set("bar", &["status", "installedCSV"], V1), true, true),
    (|scene| scene.subscription("twin", "foo"), true, true),
    (|scene| scene.csv(V2, "foo", "Installing"), true, true),
    (|scene| scene.set(V1, &["metadata", "deletionTimestamp"], "2020-01-01T00:00:00Z"), true, true),
    (|scene| scene.subscription("bar-twin", "bar"), false, true),
    (|scene| scene.bare_csv("mine", "Succeeded"), false, false),
    (|scene| scene.set("foo", &["spec", "channel"], "fast"), false, true),
    (|scene| scene.operator_group("second"), false, true),
    (|scene| scene.install_plan("plan", "Failed"), false, true),
    (|scene| scene.set(V1, &["spec", "apiservicedefinitions", "owned"], json!([{}])), false, true),
];

fn assert_explain_only_adds_fine_findings(world: &World) {
    for mode in [Mode::Run, Mode::DryRun, Mode::Check] {
        let [terse, explained] = [false, true].map(|explain| {
            let mut context = world.context().with_mode(mode);
            context.explain = explain;
            let mut findings = plan(&world.flags, &world.state, NS, &context);
            findings.retain(|finding| finding.level > Level::Fine);
            format!("{findings:?}")
        });
        assert_eq!(terse, explained);
    }
}

#[test]
fn an_orphan_is_repaired_exactly_when_nothing_rules_it_out_in_any_order_of_events() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..1000 {
        let phase = random.choice(["Succeeded", "Failed", "Pending", "Installing", "Replacing", "Odd"]).unwrap();
        let remedy = random.choice(["relink,delete", "relink", "delete"]).unwrap();
        let (is_broken, lacks_account) = (["Failed", "Pending"].contains(&phase), random.bool());
        let mut may_relink = (is_broken || phase == "Succeeded") && remedy != "delete";
        let mut may_delete =
            (is_broken && lacks_account && remedy != "relink") || (phase, remedy) == ("Succeeded", "delete");
        let mut scene = Scene::orphan(NS, phase).healthy_neighbour();
        if lacks_account {
            scene = scene.without_service_account(V1);
        }
        for (twist, stops_relink, stops_delete) in TWISTS.into_iter().filter(|_| random.u8(..8) == 0) {
            scene = twist(scene);
            (may_relink, may_delete) = (may_relink && !stops_relink, may_delete && !stops_delete);
        }
        may_relink &= !may_delete;
        random.shuffle(&mut scene.objects);

        let world = World::new(&scene, &format!("--remedy {remedy}"));
        assert_explain_only_adds_fine_findings(&world);
        let plan = world.plan();
        let repairs = plan.iter().filter(|finding| finding.object.name() == "foo" && finding.action.is_some());
        let planned: Vec<_> = repairs.map(|finding| (finding.verb, finding.due)).collect();
        let expected = [may_relink.then_some(("relink", GRACE)), may_delete.then_some(("backup", GRACE))];
        assert_eq!(planned, expected.into_iter().flatten().collect::<Vec<_>>(), "{remedy}: {}", json!(scene.objects));
        assert!(plan.iter().all(|finding| finding.level < Level::Warning || finding.due == GRACE));
        seen.insert((may_relink, may_delete));
    }
    assert_eq!(seen.len(), 3);
}
