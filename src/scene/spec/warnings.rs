//! `[warnings]`.

use super::declare::schema;
use super::values::Named;
use crate::base::choice::name_of;
use crate::base::diagnostic::{Level, WarningKind};
use schemars::json_schema;

/// The key for all warnings that the table does not name.
pub const OTHER_WARNINGS: &str = "others";

/// `name = level`. The names are checked with the rest of the scene.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct WarningsSpec(pub Named<Level>);

impl WarningsSpec {
    pub fn keys() -> impl Iterator<Item = String> {
        WarningKind::ALL.iter().map(name_of).chain([OTHER_WARNINGS.to_owned()])
    }
}

schema!(for WarningsSpec, |generator| {
    let level = generator.subschema_for::<Level>().to_value();
    let properties: serde_json::Map<_, _> = WarningsSpec::keys().map(|key| (key, level.clone())).collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
});
