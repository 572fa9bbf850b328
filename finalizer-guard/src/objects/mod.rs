//! Projections of the other kinds that a guard reads.

mod finalizers;
mod pod;
mod served;

pub use self::{
    finalizers::Finalizers,
    pod::{Pod, PodOwner},
    served::{Crd, Discovery, Served},
};
