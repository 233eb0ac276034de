//! `BasisCurves` and `NurbsCurves` as polylines.

use super::stage::{Attribute, Prim, list_at};
use crate::base::diagnostic::{Result, bail, ensure};
use crate::import::curves::{CurveBasis, CurveWrap, STEPS, polylines};
use crate::model::Polygons;
use glam::{DVec4, Vec3};

/// Far above the orders that modellers use. The work for one point grows with the square of the order.
const MAX_ORDER: usize = 32;

pub struct UsdCurves {
    pub points: Option<Attribute>,
    pub counts: Option<Attribute>,
    basis: CurveBasis,
    wrap: CurveWrap,
    nurbs: Option<NurbsShape>,
}

struct NurbsShape {
    orders: Vec<u32>,
    knots: Vec<f64>,
    weights: Vec<f64>,
}

impl UsdCurves {
    pub fn read(prim: &Prim) -> Result<Self> {
        let is_nurbs = prim.type_name() == "NurbsCurves";
        let basis = match prim.token("basis")?.as_deref() {
            _ if is_nurbs || prim.token("type")?.as_deref() == Some("linear") => CurveBasis::Linear,
            Some("bspline") => CurveBasis::BSpline,
            Some("catmullRom") => CurveBasis::CatmullRom,
            _ => CurveBasis::Bezier,
        };
        let wrap = match prim.token("wrap")?.as_deref() {
            Some("periodic") => CurveWrap::Periodic,
            Some("pinned") => CurveWrap::Pinned,
            _ => CurveWrap::Open,
        };
        let nurbs = NurbsShape {
            orders: prim.list("order")?.into_indices(),
            knots: prim.list("knots")?.into_doubles(),
            weights: prim.list("pointWeights")?.into_doubles(),
        };
        Ok(Self {
            points: prim.attribute("points")?,
            counts: prim.attribute("curveVertexCounts")?,
            basis,
            wrap,
            nurbs: is_nurbs.then_some(nurbs),
        })
    }

    /// Draws the curves straight through their control points, which are what skin weights and offsets are given for.
    pub fn straighten(&mut self) {
        self.basis = CurveBasis::Linear;
        self.wrap = CurveWrap::Open;
        self.nurbs = None;
    }

    pub fn at(&self, time: f64) -> Result<Polygons> {
        self.through(&list_at(&self.points, time)?.into_vectors(), time)
    }

    /// The curves through any values that there are one of for each control point, such as positions or colours.
    pub fn through(&self, controls: &[Vec3], time: f64) -> Result<Polygons> {
        let counts = if controls.is_empty() { Vec::new() } else { list_at(&self.counts, time)?.into_indices() };
        match &self.nurbs {
            Some(nurbs) => nurbs.polylines(controls, &counts),
            None => polylines(controls, &counts, self.basis, self.wrap),
        }
    }

    /// For each point of the polylines, the index of the nearest value of a `varying` primvar.
    pub fn varying_indices(&self, lines: &Polygons) -> Vec<u32> {
        let steps = if self.basis == CurveBasis::Linear && self.nurbs.is_none() { 1 } else { STEPS as u32 };
        let mut indices = Vec::new();
        let mut start = 0;
        for &size in &lines.face_sizes {
            let count = (size.saturating_sub(1) / steps + u32::from(self.wrap != CurveWrap::Periodic)).max(1);
            indices.extend((0..size).map(|point| start + (point + steps / 2) / steps % count));
            start += count;
        }
        indices
    }
}

impl NurbsShape {
    fn polylines(&self, controls: &[Vec3], counts: &[u32]) -> Result<Polygons> {
        let weight = |index: usize| self.weights.get(index).copied().unwrap_or(1.0);
        let weighted: Vec<DVec4> =
            controls.iter().enumerate().map(|(index, point)| point.as_dvec3().extend(1.0) * weight(index)).collect();
        let mut controls = &weighted[..];
        let mut knots = &self.knots[..];
        let mut points = Vec::new();
        let mut sizes = Vec::new();
        for (curve, &count) in counts.iter().enumerate() {
            let count = count as usize;
            let order = self.orders.get(curve).map_or(0, |&order| order as usize);
            ensure!((2..=count.min(MAX_ORDER)).contains(&order), "a curve of {count} points has the order {order}");
            let (Some(controls), Some(knots)) = (controls.split_off(..count), knots.split_off(..count + order)) else {
                bail!("the curves have too few points or knots");
            };
            let start = points.len();
            for span in (order - 1..count).filter(|&span| knots[span] < knots[span + 1]) {
                for step in usize::from(points.len() > start)..=STEPS {
                    let t = knots[span] + (knots[span + 1] - knots[span]) * step as f64 / STEPS as f64;
                    points.push(de_boor(&controls[span + 1 - order..=span], &knots[span + 1 - order..], t));
                }
            }
            sizes.push((points.len() - start) as u32);
        }
        polylines(&points, &sizes, CurveBasis::Linear, CurveWrap::Open)
    }
}

/// De Boor's algorithm on one span. `knots` starts at the knot of the span's first control point.
fn de_boor(controls: &[DVec4], knots: &[f64], t: f64) -> Vec3 {
    let mut points = controls.to_vec();
    let order = points.len();
    for level in 1..order {
        for index in (level..order).rev() {
            let share = (t - knots[index]) / (knots[index + order - level] - knots[index]);
            points[index] = points[index - 1].lerp(points[index], share);
        }
    }
    (points[order - 1].truncate() / points[order - 1].w).as_vec3()
}
