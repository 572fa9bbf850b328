//! The tests that belong to no one controller, and need a control plane.

mod arm64;
mod chart;
mod guides;
mod kustomizations;
mod leftovers;
