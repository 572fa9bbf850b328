//! Sets of TCP, UDP and SCTP ports.

use std::{collections::BTreeMap, fmt};

use netpol_ctl::spec::{Port, PortId, Protocol};
use serde::{Serialize, Serializer};

const PROTOCOLS: [(Protocol, &str); 3] = [(Protocol::Tcp, "TCP"), (Protocol::Udp, "UDP"), (Protocol::Sctp, "SCTP")];

/// The ports that a pod's containers have names for.
pub type NamedPorts = BTreeMap<String, Vec<(Protocol, u16)>>;

/// The ports of all protocols are numbered in one sequence. This is the sorted list of the numbers at which a range
/// starts, or that follow its end, so equal sets have equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ports(Vec<u32>);

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Range {
    protocol: &'static str,
    port: u32,
    end_port: u32,
}

impl Ports {
    pub fn all() -> Self {
        Self(PROTOCOLS.into_iter().flat_map(|(protocol, _)| Self::range(protocol, 1, u16::MAX).0).collect())
    }

    pub fn all_of(protocol: Protocol) -> Self {
        Self::range(protocol, 1, u16::MAX)
    }

    pub fn one(protocol: Protocol, port: u16) -> Self {
        Self::range(protocol, port, port)
    }

    fn range(protocol: Protocol, first: u16, last: u16) -> Self {
        let (start, first) = ((protocol as u32) << 16, first.max(1));
        Self(if first <= last { vec![start + u32::from(first), start + u32::from(last) + 1] } else { Vec::new() })
    }

    /// What the `ports` of a rule allow to a destination that has these names.
    pub fn of_rule(ports: &[Port], names: &NamedPorts) -> Self {
        if ports.is_empty() {
            return Self::all();
        }
        ports.iter().fold(Self::default(), |all, port| all.union(&Self::of_port(port, names)))
    }

    pub fn of_port(Port { protocol, port, end_port }: &Port, names: &NamedPorts) -> Self {
        let number = |number: i32| u16::try_from(number).unwrap_or_default();
        match port {
            None => Self::range(*protocol, 1, u16::MAX),
            Some(PortId::Number(first)) => Self::range(*protocol, number(*first), number(end_port.unwrap_or(*first))),
            Some(PortId::Name(name)) => {
                let declared = names.get(name).into_iter().flatten().filter(|(declared, _)| declared == protocol);
                declared.fold(Self::default(), |all, (_, port)| all.union(&Self::one(*protocol, *port)))
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours || theirs)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours && theirs)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |ours, theirs| ours && !theirs)
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Self {
        let mut edges = [self.0.as_slice(), &other.0].concat();
        edges.sort_unstable();
        let mut is_inside = false;
        edges.retain(|edge| {
            let is_kept = keeps(self.has(*edge), other.has(*edge));
            std::mem::replace(&mut is_inside, is_kept) != is_kept
        });
        Self(edges)
    }

    fn has(&self, place: u32) -> bool {
        self.0.partition_point(|edge| *edge <= place) % 2 == 1
    }

    /// No protocol has a port 0, so no range runs on into the next protocol.
    fn ranges(&self) -> impl Iterator<Item = Range> {
        self.0.as_chunks().0.iter().filter_map(|[start, end]| {
            let (_, protocol) = PROTOCOLS.into_iter().find(|(protocol, _)| *protocol as u32 == start >> 16)?;
            Some(Range { protocol, port: start & 0xffff, end_port: (end - 1) & 0xffff })
        })
    }

    fn listed(&self) -> String {
        let ranges: Vec<_> = self.ranges().collect();
        let protocols = ranges.chunk_by(|one, next| one.protocol == next.protocol).filter_map(|ranges| {
            let numbers =
                ranges.iter().map(
                    |Range { port, end_port, .. }| {
                        if port == end_port { port.to_string() } else { format!("{port}-{end_port}") }
                    },
                );
            Some(match (ranges.first()?.protocol, numbers.collect::<Vec<_>>().join(",")) {
                (protocol, numbers) if numbers == "1-65535" => format!("all {protocol}"),
                (protocol, numbers) => format!("{protocol} {numbers}"),
            })
        });
        protocols.collect::<Vec<_>>().join(", ")
    }
}

/// `TCP 80,90-99, UDP 53`, or `all ports except UDP 53` if that is shorter.
impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.listed(), Self::all().without(self).listed()) {
            (_, rest) if rest.is_empty() => f.write_str("all ports"),
            (listed, rest) if rest.len() < listed.len() && !rest.contains("all") => {
                write!(f, "all ports except {rest}")
            }
            (listed, _) => f.write_str(&listed),
        }
    }
}

impl Serialize for Ports {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ranges())
    }
}
