//! A NetworkPolicy's spec, in the form in which the API server stores it.
//!
//! The server fills in defaults and drops what is empty, and counts a write of any other form as a
//! change. These types can only hold and send the stored form, so `==` says whether to write.

use outrigger_common::kinds::or_default;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::{
    field::{Checked, each, require, within},
    reference::References,
    selector::Selector,
    syntax,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default, expecting = "a NetworkPolicy's spec")]
pub struct PolicySpec {
    /// The pods that the policy applies to. Empty means every pod in the namespace.
    #[serde(deserialize_with = "or_default")]
    pub pod_selector: Selector,
    /// The directions in which the pods are isolated. Defaults to Ingress, plus Egress if there is an egress rule.
    #[serde(deserialize_with = "or_default")]
    pub policy_types: Vec<PolicyType>,
    /// The ingress traffic to allow. An empty list allows nothing, and the empty rule {} allows everything.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub ingress: Vec<IngressRule>,
    /// The egress traffic to allow. An empty list allows nothing, and the empty rule {} allows everything.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub egress: Vec<EgressRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum PolicyType {
    Ingress,
    Egress,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a rule")]
pub struct IngressRule {
    /// The allowed sources. An empty list allows all sources. A value in a peer's selector may be $(namespace.name) or
    /// $(namespace.labels.KEY). In a namespace where that label is missing or empty, the peer is left out, and so is the
    /// rule if it has no other peer.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<Peer>,
    /// The allowed ports. An empty list allows all ports.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<Port>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a rule")]
pub struct EgressRule {
    /// The allowed destinations. An empty list allows all destinations. You can refer to the namespace's name and
    /// labels as in an ingress rule.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<Peer>,
    /// The allowed ports. An empty list allows all ports.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<Port>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a peer")]
pub struct Peer {
    /// Selects pods in the policy's namespace or, together with namespaceSelector, in the selected namespaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_selector: Option<Selector>,
    /// Selects namespaces by label. An empty selector selects all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<Selector>,
    /// A range of addresses. It can't be combined with a selector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip_block: Option<IpBlock>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with cidr")]
pub struct IpBlock {
    /// A range of addresses, such as 10.9.8.0/24 or 2001:db8::/64.
    pub cidr: String,
    /// Smaller ranges inside cidr that are left out.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default, expecting = "a map with port or protocol")]
pub struct Port {
    /// TCP, UDP or SCTP. Defaults to TCP.
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Option<String>")]
    pub protocol: Protocol,
    /// A number, or the name of a container's port. Without it, every port of the protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "int_or_string")]
    pub port: Option<PortId>,
    /// The last port of a range that starts at port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_port: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Protocol {
    #[default]
    Tcp,
    Udp,
    Sctp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a port's number or name")]
pub enum PortId {
    Number(i32),
    Name(String),
}

fn int_or_string(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-int-or-string": true})
}

impl PolicySpec {
    /// Fills in the one default that depends on another field.
    #[must_use]
    pub fn normalised(mut self) -> Self {
        if self.policy_types.is_empty() {
            self.policy_types.push(PolicyType::Ingress);
            self.policy_types.extend(self.egress.first().map(|_| PolicyType::Egress));
        }
        self
    }

    /// A sentence for each CIDR that only some API servers accept.
    pub fn cidr_warnings(&self) -> impl Iterator<Item = String> {
        let blocks = self.peers().filter_map(|peer| peer.ip_block.as_ref());
        blocks.flat_map(|block| [&block.cidr].into_iter().chain(&block.except)).filter_map(|it| syntax::ambiguity(it))
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = &Peer> {
        self.ingress.iter().flat_map(|rule| &rule.from).chain(self.egress.iter().flat_map(|rule| &rule.to))
    }

    /// Refuses what the API server would refuse, so that an invalid policy never leaves a set half rolled out.
    pub(crate) fn check(&self, in_peers: References) -> Checked {
        within("podSelector", self.pod_selector.check(References::Refused))?;
        require(self.policy_types.len() <= 2, "policyTypes", "may have at most two entries")?;
        let rule = |field, peers, ports| {
            each(field, peers, |peer: &Peer| peer.check(in_peers)).and_then(|()| each("ports", ports, Port::check))
        };
        each("ingress", &self.ingress, |ingress| rule("from", &ingress.from, &ingress.ports))?;
        each("egress", &self.egress, |egress| rule("to", &egress.to, &egress.ports))
    }
}

impl Peer {
    fn check(&self, references: References) -> Checked {
        let has_selector = self.pod_selector.is_some() || self.namespace_selector.is_some();
        let rule = "a peer has either ipBlock, or one or both of podSelector and namespaceSelector";
        require(has_selector != self.ip_block.is_some(), "", rule)?;
        within("podSelector", self.pod_selector.iter().try_for_each(|it| it.check(references)))?;
        within("namespaceSelector", self.namespace_selector.iter().try_for_each(|it| it.check(references)))?;
        within("ipBlock", self.ip_block.iter().try_for_each(IpBlock::check))
    }
}

impl IpBlock {
    fn check(&self) -> Checked {
        within("cidr", syntax::cidr(&self.cidr))?;
        each("except", &self.except, |except| {
            syntax::cidr(except)?;
            require(syntax::is_strictly_inside(except, &self.cidr), "", "must be a smaller range inside cidr")
        })
    }
}

impl Port {
    fn check(&self) -> Checked {
        let last = i32::from(u16::MAX);
        match &self.port {
            Some(PortId::Number(first)) => {
                require((1..=last).contains(first), "port", "must be between 1 and 65535")?;
                let ends_well = self.end_port.is_none_or(|end| (*first..=last).contains(&end));
                return require(ends_well, "endPort", "must be between port and 65535");
            }
            Some(PortId::Name(name)) => within("port", syntax::port_name(name))?,
            None => {}
        }
        require(self.end_port.is_none(), "endPort", "needs a number in port")
    }
}
