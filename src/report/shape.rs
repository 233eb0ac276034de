//! An actor's body shape, as text and as JSON.

use crate::scene::Shape;
use serde_json::{Map, Value, json};

/// Lists named lengths on one line. The lengths are in metres.
pub fn measurements(measurements: &[(String, f32)]) -> String {
    measurements.iter().map(|(name, metres)| format!("{name} {metres:.3} m")).collect::<Vec<_>>().join(", ")
}

pub fn shape_json(shape: &Shape) -> Value {
    let measurements: Map<_, _> =
        shape.measurements.iter().map(|(name, metres)| (name.clone(), json!(metres))).collect();
    json!({ "coefficients": shape.coefficients, "measurements_m": measurements })
}
