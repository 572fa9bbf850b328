//! Reads the annotation `operatorframework.io/properties` of a CSV.

use serde::Deserialize;
use serde_json::value::RawValue;

pub fn package_in(properties: &str) -> serde_json::Result<Option<Box<str>>> {
    #[derive(Deserialize)]
    struct Properties<'a> {
        #[serde(borrow)]
        properties: Option<Vec<Property<'a>>>,
    }

    #[derive(Deserialize)]
    struct Property<'a> {
        #[serde(rename = "type")]
        type_: String,
        #[serde(borrow)]
        value: &'a RawValue,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Package {
        package_name: Box<str>,
    }

    let Properties { properties } = serde_json::from_str(properties)?;
    let package = properties.into_iter().flatten().find(|property| property.type_ == "olm.package");
    package.map(|property| Ok(serde_json::from_str::<Package>(property.value.get())?.package_name)).transpose()
}
