//! Curves, such as hair guides, as polylines.

use crate::base::diagnostic::{Result, ensure};
use crate::model::{FaceKind, Polygons};
use glam::{Vec3, Vec4};

/// Straight pieces for each cubic span. Curves are drawn as thin guides, so a few are enough.
pub const STEPS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveBasis {
    Linear,
    Bezier,
    /// A uniform cubic B-spline.
    BSpline,
    CatmullRom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveWrap {
    #[allow(dead_code, reason = "only USD has them")]
    Open,
    /// The curve is closed.
    Periodic,
    /// The curve is open, and reaches its first and last control points in every basis.
    Pinned,
}

/// One polyline for each curve. `counts` gives each curve's number of control points.
pub fn polylines(controls: &[Vec3], counts: &[u32], basis: CurveBasis, wrap: CurveWrap) -> Result<Polygons> {
    let needed: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    ensure!(needed <= controls.len() as u64, "the curves need {needed} points, but there are {}", controls.len());
    let mut polygons = Polygons { kind: FaceKind::Polyline, ..Polygons::default() };
    let mut rest = controls;
    for &count in counts {
        let (curve, others) = rest.split_at(count as usize);
        rest = others;
        let line = polyline(curve, basis, wrap);
        polygons.face_sizes.push(line.len() as u32);
        polygons.points.extend(line);
    }
    polygons.corner_points = (0..polygons.points.len() as u32).collect();
    Ok(polygons)
}

fn polyline(curve: &[Vec3], basis: CurveBasis, wrap: CurveWrap) -> Vec<Vec3> {
    let is_local = matches!(basis, CurveBasis::BSpline | CurveBasis::CatmullRom);
    let mut controls = curve.to_vec();
    match (wrap, curve) {
        (CurveWrap::Periodic, _) => controls.extend(curve.iter().cycle().take(if is_local { 3 } else { 1 })),
        // Each end gets a control point that mirrors its neighbour, as USD specifies.
        (CurveWrap::Pinned, [first, second, ..]) if is_local => {
            controls.insert(0, 2.0 * first - second);
            controls.push(2.0 * curve[curve.len() - 1] - curve[curve.len() - 2]);
        }
        _ => {}
    }
    if basis == CurveBasis::Linear || controls.len() < 4 {
        return controls;
    }
    let mut line = Vec::new();
    for span in controls.windows(4).step_by(if is_local { 1 } else { 3 }) {
        let first_step = usize::from(!line.is_empty());
        for step in first_step..=STEPS {
            let weights = cubic_weights(basis, step as f32 / STEPS as f32).to_array();
            line.push(span.iter().zip(weights).map(|(point, weight)| point * weight).sum());
        }
    }
    line
}

/// The weights of a span's four control points, at `t` from 0 to 1 along it.
fn cubic_weights(basis: CurveBasis, t: f32) -> Vec4 {
    let s = 1.0 - t;
    match basis {
        CurveBasis::BSpline => {
            Vec4::new(s.powi(3), 4.0 - 3.0 * t * t * (1.0 + s), 4.0 - 3.0 * s * s * (1.0 + t), t.powi(3)) / 6.0
        }
        CurveBasis::CatmullRom => {
            Vec4::new(-t * s * s, 2.0 - t * t * (2.0 + 3.0 * s), 2.0 - s * s * (2.0 + 3.0 * t), -s * t * t) / 2.0
        }
        CurveBasis::Bezier | CurveBasis::Linear => Vec4::new(s.powi(3), 3.0 * s * s * t, 3.0 * s * t * t, t.powi(3)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_basis_starts_and_passes_where_its_definition_says() {
        let controls = [0.0, 6.0, 6.0, 0.0].map(Vec3::splat);
        let line = |basis, wrap| polyline(&controls, basis, wrap).iter().map(|point| point.x).collect::<Vec<_>>();
        for (basis, start, middle) in
            [(CurveBasis::Bezier, 0.0, 4.5), (CurveBasis::BSpline, 5.0, 5.75), (CurveBasis::CatmullRom, 6.0, 6.75)]
        {
            let line = line(basis, CurveWrap::Open);
            assert!((line[0] - start).abs() < 1e-5 && (line[STEPS / 2] - middle).abs() < 1e-5, "{basis:?}: {line:?}");
        }
        assert!(line(CurveBasis::BSpline, CurveWrap::Pinned)[0].abs() < 1e-5);
        let closed = line(CurveBasis::BSpline, CurveWrap::Periodic);
        assert!((closed[0] - closed[closed.len() - 1]).abs() < 1e-5);
    }
}
