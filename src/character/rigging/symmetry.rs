//! Finds a skeleton's plane of symmetry, and pairs its left and right joints by their places.

use crate::base::math::median;
use crate::character::anim::{Humanoid, side_of_name};
use crate::model::Skeleton;
use glam::Vec3;

/// A joint may miss its partner's mirror image by this share of the model's size, since joints are placed by hand.
const MAX_JOINT_OFFSET: f32 = 0.04;
/// For the same reason, a plane within this share of the size from the origin is taken to pass through it.
const MAX_PLANE_OFFSET: f32 = 0.01;
/// Among joints in one place, each differing letter of a name counts as this share of the size.
const LETTER_COST: f32 = 1e-4;
/// A foot points to the front if the cosine between its last bone and that direction is above this.
const MIN_FOOT_COSINE: f32 = 0.5;

#[derive(Clone, Debug)]
pub struct Symmetry {
    /// The plane's unit normal, which points to the body's left.
    pub left: Vec3,
    /// The plane's distance from the origin along `left`.
    offset: f32,
    /// For each node, the joint on the other side. A joint in the middle is its own partner.
    pub partners: Vec<Option<usize>>,
}

impl Symmetry {
    /// `places` holds each node's position at rest. Gives `None` if no joint has a partner on another side.
    pub fn new(skeleton: &Skeleton, places: &[Vec3], size: f32) -> Option<Self> {
        let human_left = Humanoid::recognise(skeleton).map(|human| human.facing(places) * Vec3::X);
        let normals = [Vec3::NEG_Z, Vec3::X].into_iter().chain(human_left);
        let candidates = normals.map(|left| Self::about(left, skeleton, places, size));
        let mut symmetry = candidates.max_by_key(|symmetry| symmetry.paired().count())?;
        if symmetry.is_reversed(skeleton, places)? {
            symmetry.left = -symmetry.left;
            symmetry.offset = -symmetry.offset;
        }
        Some(symmetry)
    }

    fn about(left: Vec3, skeleton: &Skeleton, places: &[Vec3], size: f32) -> Self {
        let middle = median(skeleton.joints().map(|joint| places[joint].dot(left))).unwrap_or(0.0);
        let offset = if middle.abs() < MAX_PLANE_OFFSET * size { 0.0 } else { middle };
        let mut symmetry = Self { left, offset, partners: vec![None; places.len()] };
        let parents: Vec<Option<usize>> = (0..places.len()).map(|node| skeleton.parent_joint(node)).collect();
        // Both clavicles may start in one place, so the branches below two joints are compared too.
        let branches = branch_centers(skeleton, places);
        for joint in skeleton.joints() {
            let parent = parents[joint].map(|parent| symmetry.partners[parent]);
            if symmetry.partners[joint].is_some() || parent == Some(None) {
                continue;
            }
            let miss = |other: usize| symmetry.mirrored(places[joint]).distance(places[other]);
            let cost = |other: usize| {
                let letters = strsim::levenshtein(&skeleton.nodes()[joint].name, &skeleton.nodes()[other].name);
                let branch_miss = symmetry.mirrored(branches[joint]).distance(branches[other]);
                miss(other) + branch_miss + LETTER_COST * size * letters as f32
            };
            let free = skeleton.joints().filter(|&other| symmetry.partners[other].is_none());
            let near =
                free.filter(|&other| parents[other] == parent.flatten() && miss(other) < MAX_JOINT_OFFSET * size);
            if let Some(partner) = near.min_by(|&a, &b| cost(a).total_cmp(&cost(b))) {
                symmetry.partners[joint] = Some(partner);
                symmetry.partners[partner] = Some(joint);
            }
        }
        symmetry
    }

    /// Whether `left` points to the right, judged by the joints' names, or else by a foot. It is `None` without pairs.
    fn is_reversed(&self, skeleton: &Skeleton, places: &[Vec3]) -> Option<bool> {
        let lowest = self.paired().min_by(|&a, &b| places[a].y.total_cmp(&places[b].y))?;
        let named = self.paired().filter_map(|joint| Some((joint, side_of_name(&skeleton.nodes()[joint].name)?)));
        let votes: f32 = named.map(|(joint, side)| [1.0, -1.0][side] * self.leftness(places[joint])).sum();
        if votes != 0.0 {
            return Some(votes < 0.0);
        }
        let foot = skeleton.parent_joint(lowest).map_or(Vec3::ZERO, |ankle| places[lowest] - places[ankle]);
        Some(foot.normalize_or_zero().dot(self.left.cross(Vec3::Y)) < -MIN_FOOT_COSINE)
    }

    /// The joints that have a partner other than themselves.
    pub fn paired(&self) -> impl Iterator<Item = usize> {
        (0..self.partners.len()).filter(|&joint| self.partners[joint].is_some_and(|partner| partner != joint))
    }

    pub fn is_central(&self, joint: usize) -> bool {
        self.partners[joint] == Some(joint)
    }

    /// How far a position is to the left of the plane, in metres.
    pub fn leftness(&self, position: Vec3) -> f32 {
        position.dot(self.left) - self.offset
    }

    pub fn mirrored(&self, position: Vec3) -> Vec3 {
        position - 2.0 * self.leftness(position) * self.left
    }
}

/// For each joint, the mean position of itself and the joints below it.
fn branch_centers(skeleton: &Skeleton, places: &[Vec3]) -> Vec<Vec3> {
    let mut sums: Vec<_> = places.iter().map(|place| place.extend(1.0)).collect();
    for node in (0..places.len()).rev().filter(|&node| skeleton.nodes()[node].is_joint) {
        if let Some(parent) = skeleton.parent_joint(node) {
            sums[parent] = sums[parent] + sums[node];
        }
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w).collect()
}
