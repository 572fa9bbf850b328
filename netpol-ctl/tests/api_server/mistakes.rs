//! One ordinary mistake does not destroy much, and does not go unnoticed.

use testkit::{
    Value,
    fixtures::network_policies::{
        PolicySet, allow_port, create_policy, deny_all, move_to_tier, policies_in, wait_for_reason, wait_until_ready,
    },
    json, wait_eq,
};

use crate::{controller, scene::Scene};

#[test]
fn a_set_that_is_widened_and_reverted_reports_its_leftovers_until_it_is_rolled_back() {
    let scene @ Scene { cluster, name, running } = &Scene::served();
    let (meant, bystanders, other_tier) = (scene.tenant(), [scene.tenant(), scene.tenant()], format!("{name}-other"));
    for namespace in &bystanders {
        move_to_tier(namespace, &other_tier);
    }
    let narrow = PolicySet::new(name).policy("deny", deny_all());
    let wide = json!({"matchExpressions": [{"key": "tier", "operator": "In", "values": [name, other_tier]}]});
    let set = narrow.clone().with("namespaceSelector", wide).apply(cluster);
    wait_until_ready(&set);

    wait_until_ready(&narrow.apply(cluster));
    let leftovers = || running.metrics().get("outrigger_policy_set_leftover_policies", &[("set", name)]);
    assert_eq!((set.field("/status/leftoverPolicies"), leftovers()), (json!(2), Some(2.0)));
    let warnings = || -> Vec<_> { cluster.events(&set).into_iter().filter(|event| event.warning).collect() };
    wait_eq(|| warnings().len(), 1);
    assert!(warnings()[0].reason == "LeftoverPolicies" && warnings()[0].note.contains(&bystanders[0].name));

    let deleting = narrow.with("onDeselect", json!("Delete"));
    let misspelt = json!({"matchLabels": {"teir": name}});
    wait_for_reason(&deleting.clone().with("namespaceSelector", misspelt).apply(cluster), "NothingSelected");
    assert_eq!(scene.policy_writes(), ["create deny"; 3]);

    wait_until_ready(&deleting.apply(cluster));
    assert_eq!((set.field("/status/leftoverPolicies"), leftovers(), warnings().len()), (json!(0), Some(0.0), 1));
    assert_eq!([&meant, &bystanders[0], &bystanders[1]].map(|it| policies_in(cluster, &it.name).len()), [1, 0, 0]);
}

#[test]
fn an_adopted_policy_outlives_its_former_owner() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let owner = cluster
        .create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace, "name": "main"}}));
    let [adopted, foreign] = ["deny", "theirs"].map(|policy| {
        create_policy(cluster, &namespace, policy, json!({"ownerReferences": [owner.as_owner()]}), allow_port(80))
    });
    let set = PolicySet::new(name).policy("deny", deny_all()).with("adopt", json!(true));
    let preview = controller(cluster).stdin(set.0.to_string()).check(&["-f", "-"]);
    assert!(
        preview[0].detail.contains(&r#"- metadata.ownerReferences: [{"kind":"ConfigMap","name":"main"}]"#.to_owned())
    );

    wait_until_ready(&set.apply(cluster));
    assert_eq!(adopted.field("/metadata/ownerReferences"), Value::Null);
    owner.delete();
    foreign.wait_until_gone();
    assert_eq!((adopted.field("/spec"), scene.policy_writes()), (deny_all(), vec!["patch deny".to_owned()]));
}

#[test]
fn a_replacement_that_misspells_a_namespace_leaves_the_old_policy_there() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let [shop, blog] = [(); 2].map(|()| scene.tenant().name);
    wait_until_ready(&PolicySet::new(name).policy("deny", deny_all()).apply(cluster));
    let replace = |namespaces: [&str; 2], others: &[&str]| {
        let named = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces});
        let entry = json!({"name": "deny-all", "namespaceSelector": {"matchExpressions": [named]}, "spec": deny_all()});
        let set = PolicySet::new(name).with("policies", json!([entry]));
        let set = others.iter().fold(set, |set, other| set.policy(other, allow_port(80))).apply(cluster);
        wait_until_ready(&set);
        (policies_in(cluster, &blog).join(" "), set.field("/status/leftoverPolicies"))
    };
    assert_eq!(replace([&shop, "blgo"], &[]), ("deny".to_owned(), json!(1)));
    assert_eq!(
        (policies_in(cluster, &shop), scene.findings_in(&blog)),
        (vec!["deny-all".into()], vec!["deny Kept".into()])
    );
    assert_eq!(replace([&shop, "blgo"], &["web"]), ("deny web".to_owned(), json!(1)));
    assert_eq!(replace([&shop, &blog], &["web"]), ("deny-all web".to_owned(), json!(0)));
}
