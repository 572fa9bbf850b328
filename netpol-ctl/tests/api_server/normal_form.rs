//! Seeded specs, with the API server as the oracle of what is valid and how it is stored.

use fastrand::Rng;
use testkit::{
    Cluster, Value,
    fixtures::network_policies::{PolicySet, create_policy, policy, wait_until_ready},
    json,
};

use crate::{controller, scene::Scene};

/// Spells things in every way that the API server accepts and, if `errs`, now and then in one that it does not.
struct Author {
    random: Rng,
    errs: bool,
}

impl Author {
    fn pick(&mut self, valid: &Value, invalid: &Value) -> Value {
        let choices = if self.errs && self.random.u8(..8) == 0 { invalid } else { valid };
        self.random.choice(choices.as_array().unwrap()).unwrap().clone()
    }

    fn list(&mut self, item: impl Fn(&mut Self) -> Value) -> Value {
        (0..self.random.usize(..3)).map(|_| item(self)).collect()
    }

    /// Each field may be left out, or null.
    fn sparse(&mut self, fields: &Value) -> Value {
        let kept = fields.as_object().unwrap().iter().filter_map(|(key, value)| match self.random.u8(..8) {
            0 => None,
            1 => Some((key, Value::Null)),
            _ => Some((key, value.clone())),
        });
        kept.collect()
    }

    fn selector(&mut self) -> Value {
        let labels = self.pick(
            &json!([{}, {"a": "b"}, {"a": ""}, {"a": null}, {"x.io/A_b": "C.d", "e": "f".repeat(63)}]),
            &json!([{"a": "b c"}, {"-a": "b"}, {"X.io/a": "b"}, {"a/b/c": "d"}, {"a": "f".repeat(64)}, {"": "a"}]),
        );
        let valid = json!([
            {"key": "z", "operator": "In", "values": ["b", "a", "a"]}, {"key": "a", "operator": "NotIn", "values": [""]},
            {"key": "a", "operator": "Exists", "values": []}, {"key": "a", "operator": "DoesNotExist", "values": null},
        ]);
        let invalid = json!([
            {"key": "a", "operator": "In"}, {"key": "a", "operator": "Exists", "values": ["b"]},
            {"key": "a", "operator": "in", "values": ["b"]}, {"key": "a", "operator": "In", "values": ["b!"]},
        ]);
        let expressions = self.list(|author| author.pick(&valid, &invalid));
        self.sparse(&json!({"matchLabels": labels, "matchExpressions": expressions}))
    }

    fn peer(&mut self) -> Value {
        let block = self.pick(
            &json!([
                {"cidr": "10.1.2.3/8", "except": []}, {"cidr": "010.0.0.0/8"}, {"cidr": "::ffff:10.0.0.0/104"},
                {"cidr": "0.0.0.0/0", "except": ["10.2.0.0/16", "10.1.0.0/16"]},
                {"cidr": "2001:0DB8:0:0::/64", "except": ["2001:db8::1/128"]},
            ]),
            &json!([
                {"cidr": "10.0.0.1"}, {"cidr": "10.0.0.0/33"}, {"cidr": "10.0.0.0/8", "except": ["11.0.0.0/16"]},
                {"cidr": "10.0.0.0/8", "except": ["10.0.0.0/8"]}, {"cidr": "::/0", "except": ["10.0.0.0/8"]},
            ]),
        );
        // In a peer, the CRD refuses an empty `matchLabels`, which a NetworkPolicy accepts.
        let [pods, namespaces] = [self.selector(), self.selector()].map(|mut selector| {
            selector.as_object_mut().unwrap().retain(|_, value| *value != json!({}));
            selector
        });
        self.pick(
            &json!([
                {"ipBlock": block}, {"ipBlock": block, "podSelector": null}, {"podSelector": pods},
                {"namespaceSelector": namespaces}, {"podSelector": pods, "namespaceSelector": namespaces},
            ]),
            &json!([{}, {"podSelector": null}, {"ipBlock": block, "podSelector": {}}]),
        )
    }

    fn port(&mut self) -> Value {
        self.pick(
            &json!([
                {}, {"port": 80}, {"port": "http-2", "protocol": null}, {"protocol": "SCTP", "port": null},
                {"port": 53, "protocol": "UDP", "endPort": null}, {"port": 1, "endPort": 65535}, {"port": 8, "endPort": 8},
            ]),
            &json!([
                {"port": 0}, {"port": 65536}, {"port": "80"}, {"port": "HTTP"}, {"port": "a--b"}, {"protocol": "tcp"},
                {"port": 80, "endPort": 70}, {"port": "http", "endPort": 90}, {"endPort": 90},
            ]),
        )
    }

    fn rules(&mut self, peers: &str) -> Value {
        self.list(|author| {
            let rule = json!({peers: author.list(Self::peer), "ports": author.list(Self::port)});
            author.sparse(&rule)
        })
    }

    fn spec(&mut self) -> Value {
        let types = self.pick(
            &json!([[], ["Ingress"], ["Egress"], ["Egress", "Ingress"], ["Ingress", "Ingress"]]),
            &json!([["ingress"], ["Ingress", "Egress", "Egress"]]),
        );
        let (selector, ingress, egress) = (self.selector(), self.rules("from"), self.rules("to"));
        self.sparse(&json!({"podSelector": selector, "policyTypes": types, "ingress": ingress, "egress": egress}))
    }
}

fn set_of<'a>(name: &str, specs: impl IntoIterator<Item = &'a Value>) -> PolicySet {
    let numbered = specs.into_iter().enumerate();
    numbered.fold(PolicySet::new(name), |set, (number, spec)| set.policy(&format!("p{number}"), spec.clone()))
}

/// What the API server would store, if it accepts the spec.
fn oracle(cluster: &Cluster, spec: &Value) -> Option<Value> {
    let path = policy(cluster, "default", "").collection + "?dryRun=All";
    let stored = cluster.send("POST", &path, Some(&json!({"metadata": {"name": "oracle"}, "spec": spec})));
    stored.ok().map(|stored| stored["spec"].clone())
}

#[test]
fn every_valid_spec_is_stored_as_the_api_server_would_and_then_left_alone() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let mut author = Author { random: Rng::with_seed(4), errs: false };
    // The second round turns each policy into another, so it tests the patch as the first tests the create.
    for _ in 0..2 {
        let specs: Vec<_> = (0..60).map(|_| author.spec()).collect();
        wait_until_ready(&set_of(name, &specs).apply(cluster));
        for (number, spec) in specs.iter().enumerate() {
            let stored = policy(cluster, &namespace, &format!("p{number}")).field("/spec");
            assert_eq!(Some(stored), oracle(cluster, spec), "{spec}");
        }
        assert_eq!(scene.findings_in(&namespace), [""; 0]);
    }
    scene.assert_quiet();
}

#[test]
fn specs_with_references_are_stored_as_if_they_were_written_out_and_then_left_alone() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let (labelled, unlabelled) = (scene.tenant(), scene.tenant().name);
    labelled.patch(json!({"metadata": {"labels": {"team": "b"}}}));
    let mut author = Author { random: Rng::with_seed(7), errs: false };
    let specs: Vec<_> = (0..30).map(|_| author.spec()).collect();
    let mut templates = specs.clone();
    for rules in
        templates.iter_mut().flat_map(|spec| spec.as_object_mut().unwrap()).filter(|(key, _)| key.ends_with("gress"))
    {
        *rules.1 = rules.1.to_string().replace(r#""b""#, r#""$(namespace.labels.team)""#).parse().unwrap();
    }
    wait_until_ready(&set_of(name, &templates).apply(cluster));
    let mut narrowed = 0;
    for (number, spec) in specs.iter().enumerate() {
        let [with, without] =
            [&labelled.name, &unlabelled].map(|it| policy(cluster, it, &format!("p{number}")).field("/spec"));
        assert_eq!(Some(&with), oracle(cluster, spec).as_ref(), "{spec}");
        assert_eq!(
            (&without["policyTypes"], open_rules(&without)),
            (&with["policyTypes"], open_rules(&with)),
            "{spec}"
        );
        narrowed += usize::from(with != without);
    }
    assert!(narrowed >= 3, "only {narrowed} specs had a reference");
    scene.assert_quiet();
}

/// How many rules allow every peer.
fn open_rules(spec: &Value) -> usize {
    let rules = ["ingress", "egress"].into_iter().filter_map(|direction| spec[direction].as_array()).flatten();
    rules.filter(|rule| rule["from"].is_null() && rule["to"].is_null()).count()
}

#[test]
fn a_policy_that_was_made_from_the_same_text_differs_in_no_field_of_its_spec() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let mut author = Author { random: Rng::with_seed(5), errs: false };
    let specs: Vec<_> = (0..200).map(|_| author.spec()).collect();
    for (number, spec) in specs.iter().enumerate() {
        create_policy(cluster, &namespace, &format!("p{number}"), json!({}), spec.clone());
    }
    let set = set_of(name, &specs).with("adopt", json!(true));
    // The preview reads the set as the API server would store it, but it refuses a label without a value.
    let stored = cluster.send("POST", &(cluster.object_of(&set.0).collection + "?dryRun=All"), Some(&set.0)).unwrap();
    let file = stored.to_string().replace(r#"{"a":null}"#, r#"{"a":""}"#);
    let mut findings = controller(cluster).stdin(file).check(&["-f", "-"]);
    findings.retain(|finding| finding.reason != "AmbiguousCidr");
    assert_eq!(findings.len(), specs.len());
    for finding in findings {
        assert!(finding.detail.iter().all(|line| line.starts_with("+ metadata.")), "{finding:?}");
    }
}

#[test]
fn we_refuse_the_specs_that_the_api_server_refuses_and_no_others() {
    let Scene { cluster, name, .. } = &Scene::served();
    let mut author = Author { random: Rng::with_seed(6), errs: true };
    let specs: Vec<_> = (0..200).map(|_| author.spec()).collect();
    let names: Vec<_> = (0..specs.len()).map(|number| format!("{name}-{number}")).collect();
    let create = |(name, spec): (&String, _)| cluster.try_create(set_of(name, [spec]).0).is_ok();
    let admitted: Vec<_> = names.iter().zip(&specs).map(create).collect();
    let findings = controller(cluster).check(&[]);
    let mut refusals = 0;
    for ((name, spec), admitted) in names.iter().zip(&specs).zip(admitted) {
        let refused = !admitted || findings.iter().any(|it| it.name == *name && it.reason == "InvalidSpec");
        // An old API server does not validate the values in matchExpressions.
        let may_be_stricter = refused && testkit::tools::minor_version() < 27;
        assert!(may_be_stricter || refused == oracle(cluster, spec).is_none(), "{spec}");
        refusals += usize::from(refused);
    }
    assert!((50..150).contains(&refusals), "{refusals} refusals do not test both sides");
}
