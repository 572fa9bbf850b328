//! What is left for the user at the end of a run.

use outrigger_common::{Command, Diagnosis, Fatal, ObjectRef};

use crate::{
    deletion::guard,
    label::label,
    output::say,
    reader::{self, Origin, Reader},
};

pub async fn print(origin: &Origin, created_namespaces: &[ObjectRef], freed: &[Diagnosis]) -> Result<(), Fatal> {
    for namespace in created_namespaces {
        let reader = Reader::open(origin).await?;
        let inventory = reader.inventory(Some(namespace.name())).await;
        let left = inventory.objects.iter().map(|object| label(&object.id)).chain(
            inventory.gaps.iter().cloned().chain(reader::skipped(&inventory.skipped)).map(|gap| format!("({gap})")),
        );
        let left = left.reduce(|all, one| format!("{all}\n  {one}")).unwrap_or_else(|| "nothing".to_owned());
        let delete = Command::on("delete", namespace).args(&origin.cluster_flags);
        say(&format!(
            "\n{} exists again, and contains:\n  {left}\nOnce nothing in it is needed:\n  {delete}",
            label(namespace)
        ))?;
    }
    match guard::manifests(freed)? {
        Some(guards) => say(&format!(
            "\nWith finalizer-guard installed, this guard would have prevented the problem:\n\n{}",
            guards.trim_end()
        )),
        None => Ok(()),
    }
}
