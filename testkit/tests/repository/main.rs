//! Checks of the repository as a whole. None needs a control plane.

mod chart;
mod docs;
mod kustomizations;
mod layers;
mod modules;
mod mutants;
mod source;
mod stored;
mod tools_script;
