//! Sends the writes of the steps with `dryRun=All`.

use outrigger_common::Fatal;

use super::{
    options::Options,
    plan::{self, Step, listed},
    readers::Readers,
    write::Writes,
};
use crate::output::say;

pub async fn rehearse(readers: &mut Readers, steps: &[Step], options: &Options) -> Result<(), Fatal> {
    if !steps.is_empty() {
        say(&format!("\nSteps:{}\n", listed(steps)))?;
    }
    for step in steps {
        let mut writes = Writes::new(readers, options);
        for object in &step.objects {
            let write = plan::describe(&step.remedy.write, object);
            say(&if step.is_ready {
                let answer = writes.make(&step.remedy.write, object).await;
                answer.map_or_else(|error| format!("Would fail to {write}: {error}"), |_| format!("Would {write}."))
            } else {
                format!("Would then {write}. This step can't be tested until the earlier steps have been applied.")
            })?;
        }
    }
    Ok(())
}
