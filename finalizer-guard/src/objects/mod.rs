//! Projections of the other kinds that a guard reads.

mod finalizers;
mod namespace;
mod pod;
mod served;
mod webhook;

pub use self::{
    finalizers::Finalizers,
    namespace::{NAMESPACES, Namespace},
    pod::{Pod, PodOwner},
    served::{Crd, Discovery, Served},
    webhook::{Address, Operation, Service, WEBHOOK_CONFIGURATIONS, Webhook, WebhookConfiguration},
};
