//! A tailor's measurements of a body that stands upright.

use crate::base::math::Aabb;
use crate::character::deform::Surface;
use crate::model::Measure;
use crate::physics::convex_hull;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::HashMap;

/// A place on the edge between two points.
#[derive(Clone, Copy)]
pub struct OnEdge([u32; 2], f32);

impl OnEdge {
    fn of_point(point: u32) -> Self {
        Self([point; 2], 0.0)
    }

    pub fn at(self, places: &[Vec3]) -> Vec3 {
        places[self.0[0] as usize].lerp(places[self.0[1] as usize], self.1)
    }
}

/// A measurement as it lies on one body: the sum over its spans of each one's extent along its direction.
pub struct Reading(Vec<([OnEdge; 2], Vec3)>);

impl Reading {
    /// Of the body that it was taken on, the measurement. Of offsets from that body, its change.
    pub fn value(&self, places: &[Vec3]) -> f32 {
        self.0.iter().map(|([from, to], along)| (to.at(places) - from.at(places)).dot(*along)).sum()
    }
}

pub struct Tape {
    /// With seams closed.
    surface: Surface,
}

impl Tape {
    pub fn new(places: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Self { surface: Surface::new(places, triangles.iter().copied()) }
    }

    /// The separate outlines in which a level plane cuts the body.
    fn section(&self, places: &[Vec3], height: f32) -> Vec<Vec<OnEdge>> {
        let is_above = |point: u32| places[point as usize].y > height;
        let mut neighbours: HashMap<[u32; 2], Vec<[u32; 2]>> = HashMap::new();
        let mut order = Vec::new();
        for &[a, b, c] in
            self.surface.triangles.iter().filter(|&&[a, b, c]| is_above(a) != is_above(b) || is_above(a) != is_above(c))
        {
            let cut: Vec<[u32; 2]> = [[a, b], [b, c], [c, a]]
                .into_iter()
                .filter(|&[from, to]| is_above(from) != is_above(to))
                .map(|[from, to]| [from.min(to), from.max(to)])
                .collect();
            (0..2).for_each(|end| neighbours.entry(cut[end]).or_default().push(cut[1 - end]));
            order.push(cut[0]);
        }
        let outline = |start: [u32; 2]| {
            let (mut waiting, mut outline) = (vec![start], Vec::new());
            while let Some(edge) = waiting.pop() {
                let Some(next) = neighbours.remove(&edge) else { continue };
                let [from, to] = edge.map(|point| places[point as usize].y);
                outline.push(OnEdge(edge, (height - from) / (to - from)));
                waiting.extend(next);
            }
            outline
        };
        order.into_iter().map(outline).filter(|outline| !outline.is_empty()).collect()
    }

    /// A tape bridges hollows, so it follows the convex hull.
    fn round(outline: &[OnEdge], places: &[Vec3]) -> Reading {
        let flat: Vec<Vec2> = outline.iter().map(|on| on.at(places).xz()).collect();
        let hull = convex_hull(flat.clone());
        let corners: Vec<(OnEdge, Vec2)> = hull
            .iter()
            .filter_map(|corner| Some((outline[flat.iter().position(|place| place == corner)?], *corner)))
            .collect();
        let spans = corners.iter().zip(corners.iter().cycle().skip(1));
        Reading(
            spans.map(|(from, to)| ([from.0, to.0], (to.1 - from.1).normalize_or_zero().extend(0.0).xzy())).collect(),
        )
    }

    pub fn read(&self, measure: Measure, places: &[Vec3]) -> Reading {
        let by_height = |a: &u32, b: &u32| places[*a as usize].y.total_cmp(&places[*b as usize].y);
        let [lowest, highest] =
            [(0..places.len() as u32).min_by(by_height), (0..places.len() as u32).max_by(by_height)]
                .map(Option::unwrap_or_default);
        let span = |from: u32, to: u32, along: Vec3| Reading(vec![([from, to].map(OnEdge::of_point), along)]);
        match measure {
            Measure::Height => span(lowest, highest, Vec3::Y),
            Measure::Rise(point) => span(lowest, point, Vec3::Y),
            Measure::Length(from, to) => {
                span(from, to, (places[to as usize] - places[from as usize]).normalize_or_zero())
            }
            Measure::Girth(point) => {
                let mark = places[point as usize];
                let gap = |outline: &Vec<OnEdge>| {
                    outline.iter().map(|on| on.at(places).distance(mark)).fold(f32::MAX, f32::min)
                };
                Self::round(
                    &self
                        .section(places, mark.y)
                        .into_iter()
                        .min_by(|a, b| gap(a).total_cmp(&gap(b)))
                        .unwrap_or_default(),
                    places,
                )
            }
        }
    }

    /// Height; and for something that stands on two legs, inseam, hip, waist and chest.
    pub fn usual_measures(&self, places: &[Vec3]) -> Vec<(String, Measure)> {
        let named = ["inseam", "hip", "waist", "chest"].into_iter().zip(self.landmarks(places).into_iter().flatten());
        [("height", Measure::Height)]
            .into_iter()
            .chain(named)
            .map(|(name, measure)| (name.to_owned(), measure))
            .collect()
    }

    fn landmarks(&self, places: &[Vec3]) -> Option<[Measure; 4]> {
        let bounds = Aabb::of(places.iter().copied());
        let (height, across) = (bounds.size().y, if bounds.size().x >= bounds.size().z { 0 } else { 2 });
        let middle = bounds.center()[across];
        // At each half percent of the height, the largest outline that lies across the body's middle, with its girth.
        let trunk = |level: usize| {
            let outlines = self.section(places, bounds.min.y + height * level as f32 / 200.0).into_iter();
            let straddles = |outline: &Vec<OnEdge>| {
                [-1.0, 1.0]
                    .iter()
                    .all(|side| outline.iter().any(|on| side * (on.at(places)[across] - middle) > 0.03 * height))
            };
            outlines
                .filter(straddles)
                .map(|outline| (Self::round(&outline, places).value(places), outline))
                .max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let crotch = (40..120).find(|&level| trunk(level).is_some()).filter(|&level| level > 40)?;
        let trunks: Vec<(f32, Vec<OnEdge>)> = (crotch..crotch + 60).map(trunk).collect::<Option<_>>()?;
        // Where an arm joins, the girth leaps.
        let armpit = (40..60).find(|&level| trunks[level].0 > 1.05 * trunks[level - 1].0).unwrap_or(60);
        let by_girth = |a: &usize, b: &usize| trunks[*a].0.total_cmp(&trunks[*b].0);
        let levels = [(4..20).max_by(by_girth)?, (22..40).min_by(by_girth)?, (36..armpit - 3).max_by(by_girth)?];
        let nearest = |level: usize, cost: &dyn Fn(Vec3) -> f32| {
            trunks[level]
                .1
                .iter()
                .flat_map(|on| on.0)
                .min_by(|&a, &b| cost(places[a as usize]).total_cmp(&cost(places[b as usize])))
        };
        let fork = nearest(0, &|place| (place[across] - middle).abs() + place.y)?;
        let girth = |level: usize| {
            nearest(level, &|place| (place.y - bounds.min.y - height * (crotch + level) as f32 / 200.0).abs())
                .map(Measure::Girth)
        };
        Some([Measure::Rise(fork), girth(levels[0])?, girth(levels[1])?, girth(levels[2])?])
    }
}
