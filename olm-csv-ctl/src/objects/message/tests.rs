use testkit::fixtures::olm::REPORTED_MESSAGE;

use super::*;

fn conflict(unreferenced: &[&str], candidates: &[(&str, &str, &str)], packages: &[(&str, &str)]) -> Conflict {
    let candidate =
        |&(name, csv, origin): &(&str, &str, &str)| (name.into(), Bundle { csv: csv.into(), origin: origin.into() });
    Conflict {
        unreferenced: unreferenced.iter().map(|&csv| csv.into()).collect(),
        first_candidates: candidates.iter().map(candidate).collect(),
        packages: packages.iter().map(|&(csv, package)| (csv.into(), package.into())).collect(),
        subscriptions: candidates.iter().take(1).map(|&(name, ..)| name.into()).collect(),
        has_clash: true,
        ..Conflict::default()
    }
}

const CLAUSES: [&str; 10] = [
    "clusterserviceversion a.v2 exists and is not referenced by a subscription",
    "subscription a exists",
    "subscription a requires at least one of cat/olm/fast/a.v3, cat/olm/fast/a.v2, @existing/ns//a.v0 or cat/olm/fast/a.v1",
    "subscription b requires @existing/ns//b.v1",
    "subscription c requires at least one of cat/olm/release/1.x/c.v2 or cat/olm/release/1.x/c.v1",
    "@existing/ns//a.v2, cat/olm/fast/a.v1, cat/olm/fast/a.v2 and cat/olm/fast/a.v3 originate from package alpha",
    "cat/olm/fast/b.v2 and @existing/ns//b.v1 originate from package beta",
    "@existing/ns//mine.v1, cat/olm/fast/a.v1 and cat/olm/fast/a.v2 provide Widget (example.com/v1)",
    "bundle a.v3 requires an operator providing an API with group: example.com, version: v1, kind: Gadget",
    "no operators found in channel slow of package d in the catalog referenced by subscription d",
];

#[test]
fn a_message_from_a_real_cluster_is_understood() {
    let csv = "ibm-cpd-wsl.v9.0.0";
    let expected = conflict(
        &[csv],
        &[("cpd-wsl-operator", csv, "ibm-operator-catalog/openshift-marketplace/v9.0")],
        &[(csv, "ibm-cpd-wsl")],
    );
    assert_eq!(Conflict::parse(REPORTED_MESSAGE), expected);
}

#[test]
fn the_order_of_clauses_does_not_matter() {
    let candidates =
        [("a", "a.v3", "cat/olm/fast"), ("b", "b.v1", "@existing/ns/"), ("c", "c.v2", "cat/olm/release/1.x")];
    let dependency = "providing an API with group: example.com, version: v1, kind: Gadget";
    let expected = Conflict {
        missing: [("d".into(), Missing::Channel)].into(),
        sought: [("d".into(), "slow".into())].into(),
        dependencies: [("a.v3".into(), dependency.to_owned())].into(),
        ..conflict(&["a.v2"], &candidates, &[("a.v2", "alpha"), ("b.v1", "beta")])
    };
    let (mut random, mut clauses) = (fastrand::Rng::with_seed(1), CLAUSES);
    for _ in 0..2000 {
        random.shuffle(&mut clauses);
        let message = format!("constraints not satisfiable: {}", clauses.join(", "));
        assert_eq!(Conflict::parse(&message), expected, "{message}");
    }
}

#[test]
fn alternatives_without_a_final_or_lend_no_package_to_a_csv() {
    let message = "subscription a exists, subscription a requires at least one of c/n/s/a.v2, @existing/ns//a.v1, \
                   @existing/ns//b.v1 and c/n/s/b.v1 originate from package beta";
    assert_eq!(Conflict::parse(message), conflict(&[], &[("a", "a.v2", "c/n/s")], &[("b.v1", "beta")]));
}

#[test]
fn any_text_parses_and_only_a_csv_that_it_names_is_unreferenced() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut accusations = 0;
    for _ in 0..3000 {
        let mut text: Vec<char> = CLAUSES.join(", ").chars().collect();
        for _ in 0..random.usize(..40) {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..60));
            let noise = [random.char(..), ',', ' ', '/', '\0', 'é'];
            text.splice(
                start..end,
                (0..random.usize(..4)).map(|_| noise[random.usize(..noise.len())]).collect::<Vec<_>>(),
            );
        }
        let text: String = text.into_iter().collect();
        for csv in Conflict::parse(&text).unreferenced {
            assert!(text.contains(&format!("clusterserviceversion {csv} exists and is not referenced")), "{text}");
            accusations += 1;
        }
    }
    assert!(accusations > 100, "the damage left only {accusations} clauses whole");
}
