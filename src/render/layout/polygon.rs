//! Clips convex polygons (Sutherland and Hodgman 1974).

use std::ops::{Add, Mul, Sub};

/// Keeps the part of a convex polygon in which `distance`, a linear function, is not negative.
pub fn clip<T>(polygon: &mut Vec<T>, distance: impl Fn(T) -> f32)
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    if polygon.iter().all(|&corner| distance(corner) >= 0.0) {
        return;
    }
    // Cutting from the inside outwards gives two polygons that share an edge the very same corner.
    let cut = |inside: T, outside: T| {
        inside + (outside - inside) * (distance(inside) / (distance(inside) - distance(outside)))
    };
    let count = polygon.len();
    for index in 0..count {
        let from = polygon[index];
        let to = polygon[(index + 1) % count];
        match (distance(from) >= 0.0, distance(to) >= 0.0) {
            (true, true) => polygon.push(from),
            (true, false) => polygon.extend([from, cut(from, to)]),
            (false, true) => polygon.push(cut(to, from)),
            (false, false) => {}
        }
    }
    polygon.drain(..count);
}

/// Gives the triangles of a convex polygon.
pub fn fan<T: Copy>(polygon: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..polygon.len()).map(|index| [polygon[0], polygon[index - 1], polygon[index]])
}
