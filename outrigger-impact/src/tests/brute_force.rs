//! The rules of NetworkPolicies for one packet at a time. It reads plain JSON, and shares no code with the analysis.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::Value;

use super::generator::World;

pub enum End<'a> {
    Pod(&'a Value),
    Address(IpAddr),
}

/// Says whether a protocol and a port are open from `source` to `destination`.
pub fn connection<'a>(
    world: &World,
    policies: &'a [Value],
    source: &End,
    destination: &'a End,
) -> impl Fn(&str, u16) -> bool + use<'a> {
    let sides = [
        rules_for(world, policies, ["Egress", "egress", "to"], source, destination),
        rules_for(world, policies, ["Ingress", "ingress", "from"], destination, source),
    ];
    move |protocol, port| {
        let allows = |rule: &&Value| any_or_empty(&rule["ports"], |it| port_matches(it, destination, protocol, port));
        sides.iter().flatten().all(|rules| rules.iter().any(allows))
    }
}

/// The rules of `own` whose peers match `other`, or `None` if `own` is not isolated.
fn rules_for<'a>(
    world: &World,
    policies: &'a [Value],
    [policy_type, rules, peers]: [&str; 3],
    own: &End,
    other: &End,
) -> Option<Vec<&'a Value>> {
    let End::Pod(pod) = own else { return None };
    let isolates = |policy: &&Value| {
        let spec = &policy["spec"];
        let has_type = match list(&spec["policyTypes"]) {
            [] => policy_type == "Ingress" || !list(&spec["egress"]).is_empty(),
            types => types.iter().any(|it| it == policy_type),
        };
        has_type
            && policy["namespace"] == pod["metadata"]["namespace"]
            && selects(&spec["podSelector"], &pod["metadata"]["labels"])
    };
    let isolating: Vec<_> = policies.iter().filter(isolates).collect();
    let all = isolating.iter().flat_map(|policy| list(&policy["spec"][rules]));
    let matching = all.filter(|rule| any_or_empty(&rule[peers], |peer| peer_matches(world, peer, pod, other)));
    (!isolating.is_empty()).then_some(matching.collect())
}

fn peer_matches(world: &World, peer: &Value, own: &Value, other: &End) -> bool {
    let block = &peer["ipBlock"];
    let has = |address: &IpAddr| {
        let contains = |cidr: &Value| cidr.as_str().is_some_and(|it| it.parse::<IpNet>().unwrap().contains(address));
        contains(&block["cidr"]) && !list(&block["except"]).iter().any(contains)
    };
    match other {
        End::Address(address) => has(address),
        End::Pod(pod) if !block.is_null() => {
            !world.has_cilium
                && list(&pod["status"]["podIPs"]).iter().any(|it| has(&it["ip"].as_str().unwrap().parse().unwrap()))
        }
        End::Pod(pod) => {
            let namespace = &pod["metadata"]["namespace"];
            let is_in_scope = match &peer["namespaceSelector"] {
                Value::Null => *namespace == own["metadata"]["namespace"],
                selector => selects(selector, &world.namespaces[namespace.as_str().unwrap()]),
            };
            is_in_scope && selects(&peer["podSelector"], &pod["metadata"]["labels"])
        }
    }
}

fn port_matches(allowed: &Value, destination: &End, protocol: &str, port: u16) -> bool {
    let has_protocol = |it: &Value| it["protocol"].as_str().unwrap_or("TCP") == protocol;
    has_protocol(allowed)
        && match (&allowed["port"], destination) {
            (Value::Null, _) => true,
            (Value::String(_), End::Address(_)) => false,
            (name @ Value::String(_), End::Pod(pod)) => list(&pod["spec"]["initContainers"])
                .iter()
                .filter(|container| container["restartPolicy"] == "Always")
                .chain(list(&pod["spec"]["containers"]))
                .flat_map(|container| list(&container["ports"]))
                .any(|it| it["name"] == *name && it["containerPort"] == port && has_protocol(it)),
            (first, _) => {
                (first.as_u64()..=allowed["endPort"].as_u64().or(first.as_u64())).contains(&Some(port.into()))
            }
        }
}

fn selects(selector: &Value, labels: &Value) -> bool {
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
        && list(&selector["matchExpressions"]).iter().all(|expression| {
            let value = &labels[expression["key"].as_str().unwrap()];
            match expression["operator"].as_str().unwrap() {
                "In" => list(&expression["values"]).contains(value),
                "NotIn" => !list(&expression["values"]).contains(value),
                operator => value.is_null() == (operator == "DoesNotExist"),
            }
        })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn any_or_empty(items: &Value, matches: impl Fn(&Value) -> bool) -> bool {
    list(items).is_empty() || list(items).iter().any(matches)
}
