//! A NetworkPolicy as we keep it, and the label and annotations that say which set manages it.
//!
//! The five keys below are a stored format: a later version must read what this one wrote.

use std::{
    cell::RefCell,
    hash::{DefaultHasher, Hash, Hasher},
    rc::{Rc, Weak},
    sync::Arc,
};

use outrigger_common::{Name, ObjectRef, Resource};
use serde::{Deserialize, Serialize};

use crate::api::{DerivedPeer, Entry, Labels, PolicySpec};

pub const POLICIES: Resource = Resource::new("networking.k8s.io", "v1", "NetworkPolicy", "networkpolicies");

pub const SET_LABEL: &str = "outrigger.dev/policy-set";
/// The ownership annotation, which records `<set>/<namespace>/<name>`. A copy made in another namespace or under
/// another name no longer matches it, so netpol-ctl leaves the copy alone.
const MANAGED_AS: &str = "outrigger.dev/managed-as";
/// The keys that the set declared at the last write, with commas between. Left out if there are none.
const DECLARED_LABELS: &str = "outrigger.dev/declared-labels";
const DECLARED_ANNOTATIONS: &str = "outrigger.dev/declared-annotations";
/// The peers that came from the namespace's labels, as JSON. The set can't tell that once its entry has changed. Left
/// out if there are none.
const DERIVED_PEERS: &str = "outrigger.dev/derived-peers";
const RECORDS: [&str; 3] = [DECLARED_LABELS, DECLARED_ANNOTATIONS, DERIVED_PEERS];

/// A longer annotation is kept as a digest.
const LONGEST_KEPT: usize = 128;

/// The part of a NetworkPolicy that is read and written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    metadata: Metadata,
    #[serde(default)]
    spec: Rc<PolicySpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Metadata {
    labels: Labels,
    annotations: Labels,
    /// Owner references are only ever removed, so these fields are enough.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    owner_references: Box<[OwnerReference]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
struct OwnerReference {
    kind: String,
    name: String,
}

/// Holds nothing about its namespace or name, so that a set's policy is the same value in every namespace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Policy {
    pub spec: Rc<PolicySpec>,
    ownership: Ownership,
    labels: Labels,
    annotations: Labels,
    /// A set's policy has none, or the garbage collector could delete it along with its owner.
    owner_references: Box<[OwnerReference]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Ownership {
    None,
    /// This set created or adopted the policy, in this namespace and under this name.
    Of(Arc<str>),
    /// The annotation was copied from another policy.
    Copied,
}

/// One of a set's policies.
#[derive(Debug)]
pub struct Declared {
    policy: Policy,
    /// In full, where `policy` may have digests.
    annotations: Labels,
    /// The last policy that was found to match. Equal policies are shared between namespaces, so it usually comes again.
    last_match: RefCell<Weak<Policy>>,
}

impl Policy {
    pub fn seen(Body { metadata, spec }: Body, object: &ObjectRef) -> Self {
        let Metadata { labels, mut annotations, owner_references } = metadata;
        let ownership =
            annotations.remove(MANAGED_AS).map_or(Ownership::None, |ownership| match ownership.split_once('/') {
                Some((set, recorded)) if recorded == object.key().to_string() => Ownership::Of(set.into()),
                _ => Ownership::Copied,
            });
        Self { spec, ownership, labels, annotations: abridged(annotations), owner_references }
    }

    /// The set that it belongs to. Either the ownership annotation or the label is enough, so removing one is only drift.
    pub fn owner(&self) -> Option<&str> {
        match &self.ownership {
            Ownership::Of(set) => Some(set),
            Ownership::None => self.label(),
            Ownership::Copied => None,
        }
    }

    /// The set that may delete it. That takes both the ownership annotation and the label.
    pub fn creator(&self) -> Option<&str> {
        self.label().filter(|label| matches!(&self.ownership, Ownership::Of(set) if **set == **label))
    }

    pub fn label(&self) -> Option<&str> {
        self.labels.get(SET_LABEL).map(String::as_str)
    }

    pub fn has_owner_references(&self) -> bool {
        !self.owner_references.is_empty()
    }

    pub fn is_copy(&self) -> bool {
        self.ownership == Ownership::Copied
    }

    pub fn body(&self, place: &Name) -> Body {
        let mut annotations = self.annotations.clone();
        annotations.extend(match &self.ownership {
            Ownership::None => None,
            Ownership::Of(set) => Some((MANAGED_AS.to_owned(), format!("{set}/{place}"))),
            Ownership::Copied => Some((MANAGED_AS.to_owned(), "(that of another policy)".to_owned())),
        });
        let metadata =
            Metadata { labels: self.labels.clone(), annotations, owner_references: self.owner_references.clone() };
        Body { metadata, spec: self.spec.clone() }
    }

    /// `None` if the policy has no readable record of them.
    pub fn derived_peers(&self) -> Option<Vec<DerivedPeer>> {
        serde_json::from_str(self.annotations.get(DERIVED_PEERS)?).ok()
    }

    /// This policy with another spec, and with everything else as it is.
    pub fn with_spec(&self, spec: PolicySpec) -> Declared {
        let policy = Self { spec: Rc::new(spec), ..self.clone() };
        Declared { policy, annotations: Labels::new(), last_match: RefCell::default() }
    }

    fn recorded(&self, record: &str) -> impl Iterator<Item = &str> {
        self.annotations.get(record).into_iter().flat_map(|keys| keys.split(','))
    }
}

impl Declared {
    pub fn new(set: &str, Entry { mut labels, mut annotations, spec, .. }: Entry) -> Self {
        let keys = |map: &Labels| map.keys().map(String::as_str).collect::<Vec<_>>().join(",");
        let records = [(DECLARED_LABELS, keys(&labels)), (DECLARED_ANNOTATIONS, keys(&annotations))];
        let records = records.into_iter().filter(|(_, keys)| !keys.is_empty());
        annotations.extend(records.map(|(record, keys)| (record.to_owned(), keys)));
        labels.insert(SET_LABEL.to_owned(), set.to_owned());
        let (spec, ownership) = (Rc::new(spec.normalised()), Ownership::Of(set.into()));
        let policy = Policy {
            spec,
            ownership,
            labels,
            annotations: abridged(annotations.clone()),
            owner_references: Box::default(),
        };
        Self { policy, annotations, last_match: RefCell::default() }
    }

    pub fn spec(&self) -> &Rc<PolicySpec> {
        &self.policy.spec
    }

    /// This policy with a namespace's labels filled in.
    pub fn resolved(&self, spec: PolicySpec, derived: &[DerivedPeer]) -> Self {
        let mut resolved = Self { annotations: self.annotations.clone(), ..self.policy.with_spec(spec) };
        let record = serde_json::to_string(derived).ok().filter(|_| !derived.is_empty());
        resolved.policy.annotations.extend(record.map(|record| (DERIVED_PEERS.to_owned(), record)));
        resolved
    }

    pub fn is_met_by(&self, stored: &Rc<Policy>) -> bool {
        if self.last_match.borrow().as_ptr() == Rc::as_ptr(stored) {
            return true;
        }
        let matches = self.matches(stored);
        if matches {
            self.last_match.replace(Rc::downgrade(stored));
        }
        matches
    }

    fn matches(&self, stored: &Policy) -> bool {
        let wanted = &self.policy;
        let has_all = |has: &Labels, wants: &Labels| wants.iter().all(|(key, value)| has.get(key) == Some(value));
        stored.spec == wanted.spec
            && stored.ownership == wanted.ownership
            && !stored.has_owner_references()
            && has_all(&stored.labels, &wanted.labels)
            && has_all(&stored.annotations, &wanted.annotations)
            && RECORDS.iter().all(|record| stored.annotations.get(*record) == wanted.annotations.get(*record))
    }

    /// What `stored` has to become: our spec and our keys, and whatever other people have added.
    pub fn applied_to(&self, stored: Option<&Policy>) -> Policy {
        let mut policy = self.policy.clone();
        if let Some(stored) = stored {
            let keep_theirs = |ours: &mut Labels, all: &Labels, record| {
                let was_ours = |key: &str| RECORDS.contains(&key) || stored.recorded(record).any(|ours| ours == key);
                for (key, value) in all.iter().filter(|(key, _)| !was_ours(key)) {
                    ours.entry(key.clone()).or_insert_with(|| value.clone());
                }
            };
            keep_theirs(&mut policy.labels, &stored.labels, DECLARED_LABELS);
            keep_theirs(&mut policy.annotations, &stored.annotations, DECLARED_ANNOTATIONS);
        }
        policy
    }

    /// The same, to be sent. Other people's digests are equal on both sides of the patch, and so stay out of it.
    pub fn body(&self, stored: Option<&Policy>, place: &Name) -> Body {
        let mut body = self.applied_to(stored).body(place);
        body.metadata.annotations.extend(self.annotations.clone());
        body
    }
}

fn abridged(mut annotations: Labels) -> Labels {
    for (key, value) in &mut annotations {
        if value.len() > LONGEST_KEPT && !RECORDS.contains(&key.as_str()) {
            let mut digest = DefaultHasher::new();
            value.hash(&mut digest);
            *value = format!("({} bytes, digest {:016x})", value.len(), digest.finish());
        }
    }
    annotations
}
