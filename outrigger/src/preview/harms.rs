//! What the rules find.

use outrigger_common::Diagnosis;

use super::graph::{Id, Obstacles};

#[derive(Default)]
pub struct Harms {
    pub hangs: Vec<(Id, Diagnosis)>,
    pub stranded: Vec<Diagnosis>,
    pub obstacles: Obstacles,
}

impl Harms {
    /// The object stays terminating.
    pub fn hold(&mut self, id: Id, diagnosis: Diagnosis) {
        self.obstacles.held.insert(id);
        self.hangs.push((id, diagnosis));
    }

    /// The request to delete the object fails.
    pub fn refuse(&mut self, id: Id, diagnosis: Diagnosis) {
        self.obstacles.refused.insert(id);
        self.hangs.push((id, diagnosis));
    }
}
