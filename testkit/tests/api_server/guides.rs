//! The commands in the guides print what the guides show.

use testkit::{Cluster, guide};

#[test]
fn install_upgrade_and_monitoring() {
    let cluster = Cluster::fresh();
    for page in ["install", "upgrade", "monitoring"] {
        guide::follow(&cluster, &format!("docs/guides/{page}.md"));
    }
}
