//! Splits the IPv4 and IPv6 address spaces at the boundaries of every `ipBlock`.

use std::collections::BTreeSet;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use netpol_ctl::{parse_cidr, spec::IpBlock};

pub fn everything() -> [IpNet; 2] {
    [Ipv4Net::default().into(), Ipv6Net::default().into()]
}

#[derive(Clone, Debug)]
pub struct Block {
    cidr: IpNet,
    except: Vec<IpNet>,
}

impl Block {
    /// `None` if the API server would refuse it.
    pub fn parse(block: &IpBlock) -> Option<Self> {
        let network = |text: &String| {
            let (address, prefix) = parse_cidr(text)?;
            Some(IpNet::new(address, prefix).ok()?.trunc())
        };
        Some(Self { cidr: network(&block.cidr)?, except: block.except.iter().map(network).collect::<Option<_>>()? })
    }

    /// Whether it contains every address of `network`, which must not partly overlap one of its exceptions.
    pub fn contains(&self, network: &IpNet) -> bool {
        self.cidr.contains(network) && !self.except.iter().any(|except| except.contains(network))
    }

    /// The indexes of the networks in `sorted` that it contains. The networks must not overlap.
    pub fn find_in<'a>(&'a self, sorted: &'a [IpNet]) -> impl Iterator<Item = usize> + 'a {
        let first = sorted.partition_point(|network| network.addr() < self.cidr.addr());
        let inside = (first..).zip(sorted.iter().skip(first)).take_while(|(_, network)| self.cidr.contains(*network));
        inside.filter(|(_, network)| self.contains(network)).map(|(place, _)| place)
    }

    pub fn overlaps(&self, network: &IpNet) -> bool {
        let is_excepted = self.except.iter().any(|except| except.contains(network));
        network.contains(&self.cidr) || (self.cidr.contains(network) && !is_excepted)
    }
}

/// Sorted networks that cover every address once. Each is wholly inside or outside each block.
pub fn pieces<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<IpNet> {
    split_around(blocks.flat_map(|block| block.except.iter().chain([&block.cidr])))
}

fn split_around<'a>(networks: impl Iterator<Item = &'a IpNet>) -> Vec<IpNet> {
    let split: BTreeSet<_> =
        networks.flat_map(|network| std::iter::successors(network.supernet(), IpNet::supernet)).collect();
    let halves = split.iter().filter_map(|network| network.subnets(network.prefix_len() + 1).ok()).flatten();
    let mut pieces: Vec<_> = halves.chain(everything()).filter(|network| !split.contains(network)).collect();
    pieces.sort();
    pieces
}

/// The fewest networks with the same addresses. No two of `networks` may overlap.
pub fn merged(mut networks: Vec<IpNet>) -> Vec<IpNet> {
    networks.sort();
    let mut merged: Vec<IpNet> = Vec::new();
    for mut network in networks {
        while let Some(parent) = network.supernet()
            && merged.pop_if(|last| last.is_sibling(&network)).is_some()
        {
            network = parent;
        }
        merged.push(network);
    }
    merged
}

/// The addresses that are not in `networks`.
pub fn complement(networks: &[IpNet]) -> Vec<IpNet> {
    let taken: BTreeSet<_> = networks.iter().collect();
    split_around(networks.iter()).into_iter().filter(|piece| !taken.contains(piece)).collect()
}
