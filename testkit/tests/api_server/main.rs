//! The tests that belong to no one controller, and need a control plane.

mod kustomizations;
mod leftovers;
