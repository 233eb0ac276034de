//! Convex polygons in a plane. Their corners run anticlockwise.

use glam::Vec2;

/// The convex hull of some points, by Andrew's monotone chain.
pub fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    [half_hull(points.iter()), half_hull(points.iter().rev())].concat()
}

/// One side of the hull of sorted points. The last point is left out, because the other side starts with it.
fn half_hull<'a>(points: impl Iterator<Item = &'a Vec2>) -> Vec<Vec2> {
    let mut chain: Vec<Vec2> = Vec::new();
    for &point in points {
        while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

/// The nearest point inside a convex polygon or on its edge.
pub fn nearest_in_polygon(polygon: &[Vec2], point: Vec2) -> Vec2 {
    let edges = || polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| (from, to - from));
    if polygon.len() > 2 && edges().all(|(from, edge)| edge.perp_dot(point - from) >= 0.0) {
        return point;
    }
    let on_edges = edges().map(|(from, edge)| {
        let share = (point - from).dot(edge) / edge.length_squared().max(1e-20);
        from + edge * share.clamp(0.0, 1.0)
    });
    on_edges.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
}
