//! Projections of the other kinds that a guard reads.

mod finalizers;
mod namespace;
mod pod;
mod served;

pub use self::{
    finalizers::Finalizers,
    namespace::{NAMESPACES, Namespace},
    pod::{Pod, PodOwner},
    served::{Crd, Discovery, Served},
};
