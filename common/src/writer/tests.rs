//! What the writer decides before it sends. It holds no lease here, so nothing leaves the process.

use std::time::Duration;

use super::*;
use crate::{Name, Resource, leader::Leadership};

static WIDGETS: Resource = Resource::new("example.com", "v1", "Widget", "widgets");

fn standby() -> Writer {
    let config = kube::Config::new("http://127.0.0.1:1".parse().unwrap());
    let connection = Connection::new(config, crate::program!(), 0, Duration::from_secs(1)).unwrap();
    Writer::new(connection, Rc::new(WriteLimiter::new(Leadership::new(true))))
}

async fn each_update(object: &ObjectRef, before: &Value, after: &Value) -> [Result<Written, Cause>; 3] {
    let writer = standby();
    [
        writer.patch(object, before, after).await,
        writer.patch_status(object, before, after).await,
        writer.record_status(object, before, after).await,
    ]
    .map(|answer| answer.map_err(|error| error.cause))
}

fn stored() -> ObjectRef {
    ObjectRef::stored(WIDGETS.clone(), Name::namespaced("shop", "widget"), "uid", "7")
}

#[tokio::test]
async fn an_update_that_changes_nothing_is_not_sent() {
    let view = json!({"size": 1});
    assert_eq!(each_update(&stored(), &view, &view).await, [Ok(Written::Unchanged); 3]);
}

#[tokio::test]
async fn a_write_waits_for_the_lease() {
    assert_eq!(each_update(&stored(), &json!({"size": 1}), &json!({"size": 2})).await, [Err(Cause::Postponed); 3]);
    assert_eq!(standby().delete(&stored()).await.unwrap_err().cause, Cause::Postponed);
}

#[tokio::test]
async fn a_write_with_no_version_to_hold_it_to_is_refused() {
    let named = ObjectRef::named(WIDGETS.clone(), Name::namespaced("shop", "widget"));
    assert_eq!(each_update(&named, &json!({"size": 1}), &json!({"size": 2})).await, [Err(Cause::Refused); 3]);
    assert_eq!(standby().delete(&named).await.unwrap_err().cause, Cause::Refused);
}
