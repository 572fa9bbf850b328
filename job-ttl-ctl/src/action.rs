//! The one write that a plan can ask for.

use jiff::Timestamp;
use outrigger_common::ObjectRef;

use crate::objects::job::Ending;

#[derive(Debug, PartialEq)]
pub struct Delete {
    pub job: ObjectRef,
    pub ending: Ending,
    pub due: Timestamp,
    /// The Job's own preconditions don't cover an annotation that its Namespace has just been given.
    pub rests_on_namespace: bool,
    /// The Job did not fall due in the normal course, so it counts towards `--bulk-threshold`.
    pub is_sudden: bool,
}
