//! The conditions of a Subscription that say why it makes no progress.

use outrigger_common::kinds::ObservedCondition;
use serde::{
    Deserialize,
    de::value::{Error, StrDeserializer},
};

use super::words::Words;

/// OLM writes the first three on every Subscription in the namespace, whichever one is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum ConditionType {
    ResolutionFailed,
    BundleUnpacking,
    BundleUnpackFailed,
    InstallPlanPending,
    InstallPlanFailed,
    InstallPlanMissing,
    CatalogSourcesUnhealthy,
}

/// Those that are True. A healthy Subscription has none.
#[derive(Debug, Default)]
pub struct Conditions(Box<[(ConditionType, Words)]>);

impl Conditions {
    pub fn new(observed: &[ObservedCondition]) -> Self {
        let active =
            observed.iter().filter(|condition| condition.is(condition.type_(), "True") && !is_lost_race(condition));
        let known = |name| ConditionType::deserialize(StrDeserializer::<Error>::new(name)).ok();
        Self(active.filter_map(|one| Some((known(one.type_())?, Words::from(one)))).collect())
    }

    pub fn get(&self, wanted: ConditionType) -> Option<&Words> {
        self.iter().find_map(|(type_, words)| (*type_ == wanted).then_some(words))
    }

    pub fn has(&self, type_: ConditionType) -> bool {
        self.get(type_).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = &(ConditionType, Words)> {
        self.0.iter()
    }

    /// The condition, shared by the whole namespace, that keeps OLM from making an InstallPlan.
    pub fn shared(&self) -> Option<&(ConditionType, Words)> {
        self.iter().filter(|(type_, _)| *type_ <= ConditionType::BundleUnpackFailed).min_by_key(|(type_, _)| *type_)
    }
}

/// OLM records every failure to write an InstallPlan as `BundleUnpackFailed`, with this reason.
pub const NO_INSTALL_PLAN: &str = "EnsureInstallPlanFailed";

/// The condition stays although OLM's next attempt has succeeded.
fn is_lost_race(condition: &ObservedCondition) -> bool {
    condition.reason() == NO_INSTALL_PLAN && condition.message().contains("the object has been modified")
}
