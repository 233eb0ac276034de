//! The implicit shapes (cube, sphere, cylinder, cone, capsule and plane) as polygons.

use super::stage::{Attribute, Prim, list_at};
use crate::base::diagnostic::Result;
use crate::model::{Polygons, Primvar, Scope, Smoothing, SubdivisionTags};
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// Enough that an outline is within 0.5% of the radius. A multiple of 4 puts points at the exact bounds.
const SEGMENTS: u32 = 32;
/// Rings from a sphere's equator to its pole.
const RINGS: u32 = SEGMENTS / 4;

/// A shape whose sizes may be animated. Its faces never change.
#[derive(Clone)]
pub struct ImplicitShape {
    kind: ShapeKind,
    /// Each size with its fallback.
    sizes: Vec<(Option<Attribute>, f32)>,
    /// The index of the axis that the shape is built around.
    axis: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum ShapeKind {
    Cube,
    Plane,
    Sphere,
    Cylinder,
    Cone,
    Capsule,
}

/// Polygons with a normal for each corner.
#[derive(Default)]
struct ShapeFaces {
    points: Vec<Vec3>,
    counts: Vec<u32>,
    indices: Vec<u32>,
    normals: Vec<Vec3>,
}

impl ImplicitShape {
    /// Gives `None` for a prim of another type.
    pub fn read(prim: &Prim) -> Result<Option<Self>> {
        let (kind, sizes): (_, &[(&str, f32)]) = match prim.type_name() {
            "Cube" => (ShapeKind::Cube, &[("size", 2.0)]),
            "Plane" => (ShapeKind::Plane, &[("width", 2.0), ("length", 2.0)]),
            "Sphere" => (ShapeKind::Sphere, &[("radius", 1.0)]),
            "Cone" => (ShapeKind::Cone, &[("height", 2.0), ("radius", 1.0)]),
            "Cylinder" => (ShapeKind::Cylinder, &[("height", 2.0), ("radius", 1.0), ("radius", 1.0)]),
            "Cylinder_1" => (ShapeKind::Cylinder, &[("height", 2.0), ("radiusBottom", 1.0), ("radiusTop", 1.0)]),
            "Capsule" => (ShapeKind::Capsule, &[("height", 1.0), ("radius", 0.5), ("radius", 0.5)]),
            "Capsule_1" => (ShapeKind::Capsule, &[("height", 1.0), ("radiusBottom", 0.5), ("radiusTop", 0.5)]),
            _ => return Ok(None),
        };
        let sizes =
            sizes.iter().map(|&(name, fallback)| Ok((prim.attribute(name)?, fallback))).collect::<Result<_>>()?;
        let axis = match prim.token("axis")?.as_deref() {
            Some("X") => 0,
            Some("Y") => 1,
            _ => 2,
        };
        Ok(Some(Self { kind, sizes, axis }))
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.sizes.iter().filter_map(|(attribute, _)| attribute.as_ref())
    }

    pub fn at(&self, time: f64) -> Result<Polygons> {
        let mut sizes = [0.0; 3];
        for (size, (attribute, fallback)) in sizes.iter_mut().zip(&self.sizes) {
            *size = list_at(attribute, time)?.into_number().map_or(*fallback, |number| number as f32);
        }
        let half = sizes[0] / 2.0;
        let [_, bottom, top] = sizes;
        let mut faces = match self.kind {
            ShapeKind::Cube => cube(half),
            // The width of a plane that faces X or Y lies along Z or X.
            ShapeKind::Plane if self.axis == 2 => plane(half, sizes[1] / 2.0),
            ShapeKind::Plane => plane(sizes[1] / 2.0, half),
            ShapeKind::Sphere => revolve(&[arc(0.0, sizes[0], -FRAC_PI_2, FRAC_PI_2, 2 * RINGS)]),
            ShapeKind::Cone => revolve(&straight(&[[0.0, -half], [bottom, -half], [0.0, half]])),
            ShapeKind::Cylinder => revolve(&straight(&[[0.0, -half], [bottom, -half], [top, half], [0.0, half]])),
            ShapeKind::Capsule => {
                // The side touches both spheres at this latitude.
                let seam = if half > 0.0 { ((bottom - top) / sizes[0]).clamp(-1.0, 1.0).asin() } else { 0.0 };
                revolve(&[
                    [arc(-half, bottom, -FRAC_PI_2, seam, RINGS), arc(half, top, seam, FRAC_PI_2, RINGS)].concat()
                ])
            }
        };
        for vector in faces.points.iter_mut().chain(&mut faces.normals) {
            let mut coordinates = vector.to_array();
            coordinates.rotate_right((self.axis + 1) % 3);
            *vector = coordinates.into();
        }
        let normals = Primvar { scope: Scope::Corner, values: faces.normals, indices: Vec::new() };
        Ok(Polygons {
            points: faces.points,
            face_sizes: faces.counts,
            corner_points: faces.indices,
            normals: Some(normals),
            subdivision: SubdivisionTags { smoothing: Smoothing::Never, ..SubdivisionTags::default() },
            ..Polygons::default()
        })
    }
}

fn cube(half: f32) -> ShapeFaces {
    const FACES: [([u32; 4], Vec3); 6] = [
        ([0, 4, 6, 2], Vec3::NEG_X),
        ([1, 3, 7, 5], Vec3::X),
        ([0, 1, 5, 4], Vec3::NEG_Y),
        ([2, 6, 7, 3], Vec3::Y),
        ([0, 2, 3, 1], Vec3::NEG_Z),
        ([4, 5, 7, 6], Vec3::Z),
    ];
    let corner = |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -half } else { half }));
    ShapeFaces {
        points: (0..8).map(corner).collect(),
        counts: vec![4; 6],
        indices: FACES.iter().flat_map(|(corners, _)| *corners).collect(),
        normals: FACES.iter().flat_map(|&(_, normal)| [normal; 4]).collect(),
    }
}

fn plane(x: f32, y: f32) -> ShapeFaces {
    let points = [[x, y], [-x, y], [-x, -y], [x, -y]].map(|[x, y]| Vec3::new(x, y, 0.0)).to_vec();
    ShapeFaces { points, counts: vec![4], indices: vec![0, 1, 2, 3], normals: vec![Vec3::Z; 4] }
}

/// A point of a profile, as its radius and height, with its normal.
type Profile = Vec<[Vec2; 2]>;

fn arc(height: f32, radius: f32, from: f32, to: f32, steps: u32) -> Profile {
    let normals = (0..=steps).map(|step| Vec2::from_angle(from + (to - from) * step as f32 / steps as f32));
    normals.map(|normal| [Vec2::new(0.0, height) + normal * radius, normal]).collect()
}

fn straight(corners: &[[f32; 2]]) -> Vec<Profile> {
    let side = |&[from, to]: &[[f32; 2]; 2]| {
        let normal = -(Vec2::from(to) - Vec2::from(from)).perp().normalize_or_zero();
        vec![[from.into(), normal], [to.into(), normal]]
    };
    corners.array_windows().map(side).collect()
}

/// Turns smooth pieces of a profile about Z. They join end to end, from the bottom pole to the top one.
fn revolve(pieces: &[Profile]) -> ShapeFaces {
    let around =
        |flat: Vec2, segment: u32| (Vec2::from_angle(TAU * segment as f32 / SEGMENTS as f32) * flat.x).extend(flat.y);
    let bands: Vec<&[[Vec2; 2]; 2]> = pieces.iter().flat_map(|piece| piece.array_windows()).collect();
    let top = bands.len() as u32;
    let mut faces = ShapeFaces { points: vec![Vec3::Z * bands[0][0][0].y], ..ShapeFaces::default() };
    for (band, [lower, upper]) in (0..).zip(bands) {
        if band + 1 == top {
            faces.points.push(Vec3::Z * upper[0].y);
        } else {
            faces.points.extend((0..SEGMENTS).map(|segment| around(upper[0], segment)));
        }
        for segment in 0..SEGMENTS {
            let corners = [
                (band, segment, lower),
                (band, segment + 1, lower),
                (band + 1, segment + 1, upper),
                (band + 1, segment, upper),
            ];
            let start = faces.indices.len();
            for (ring, segment, [_, normal]) in corners {
                let index = match ring {
                    0 => 0,
                    _ if ring == top => 1 + (ring - 1) * SEGMENTS,
                    _ => 1 + (ring - 1) * SEGMENTS + segment % SEGMENTS,
                };
                // At a pole, two corners are one point.
                if !faces.indices[start..].contains(&index) {
                    faces.indices.push(index);
                    faces.normals.push(around(*normal, segment));
                }
            }
            faces.counts.push((faces.indices.len() - start) as u32);
        }
    }
    faces
}
