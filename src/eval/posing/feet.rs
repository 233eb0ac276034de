//! Where the handles that concern the ground want things: feet that do not slide, and weight over the feet.

use super::Setting;
use crate::base::diagnostic::{Result, Warnings};
use crate::base::math::smoothstep;
use crate::character::anim::Humanoid;
use crate::eval::{Motion, physics, tracking};
use crate::physics::{Balance, Dynamics, Masses};
use crate::scene::{Place, Plan};
use glam::{Vec3, Vec3Swizzles};

/// Seconds: over which a lifted foot goes back to the clip, and over which a shift of weight is smoothed.
const RELEASE: f32 = 0.3;
const SHIFT: f32 = 0.12;
/// The centre of mass is kept within the support shrunk to this share.
const SAFE: f32 = 0.5;

fn dynamics(setting: &Setting, motion: &Motion) -> Result<Dynamics> {
    physics::dynamics(
        &Plan { frames: setting.frames, ..setting.plan.clone() },
        motion,
        setting.scales,
        motion.flights.as_deref(),
    )
}

/// For each foot and frame, the move that cancels its slip. A foot still rolls and pivots, about whatever part is stillest.
pub fn pins(setting: &Setting, motion: &Motion, place: &Place, warnings: &mut Warnings) -> Result<[Vec<Vec3>; 2]> {
    let (dynamics, frames) = (dynamics(setting, motion)?, setting.frames);
    if dynamics.is_in_place {
        warnings.push(place.warning(format!(
            "`{}` is an in-place cycle, whose feet must slide, so they are not pinned",
            motion.actor.name
        )));
    }
    let release = RELEASE * setting.plan.rate.fps() as f32;
    Ok([0, 1].map(|foot| {
        let mut held: Vec<(i32, Vec3)> = Vec::new();
        for contact in dynamics.foot_contacts(foot).into_iter().filter(|_| !dynamics.is_in_place) {
            // A foot that is down from the start stays where the shot finds it.
            let kept = contact[if contact[0].0 == frames.first { 0 } else { contact.len() / 2 }].1;
            held.extend(contact.into_iter().map(|(frame, slid)| (frame, kept - slid)));
        }
        let at = |frame: i32| {
            let next = held.partition_point(|entry| entry.0 <= frame);
            let [before, after] = [next.checked_sub(1), Some(next)].map(|index| held.get(index?));
            let gap = before.zip(after).map_or(release, |(before, after)| release.min((after.0 - before.0) as f32));
            [before, after]
                .into_iter()
                .flatten()
                .map(|&(at, offset)| offset * (1.0 - smoothstep(0.0, gap, at.abs_diff(frame) as f32)))
                .sum()
        };
        frames.iter().map(at).collect()
    }))
}

/// For each frame, where the centre of mass should be for `motion` to stand. In the air it stays where it is.
pub fn balanced_centers(
    setting: &Setting,
    motion: &Motion,
    masses: &Masses,
    human: Option<&Humanoid>,
) -> Result<Vec<Vec3>> {
    let (dynamics, skeleton, size) =
        (dynamics(setting, motion)?, &motion.actor.model.skeleton, motion.size(setting.frames.first));
    let is_foot =
        |node: usize| human.is_none_or(|human| human.legs.iter().any(|leg| skeleton.is_within(node, leg.chain[2])));
    let of_frame = |frame: i32| {
        let matrices = motion.posed(frame.into()).world_from_nodes();
        let soles = motion
            .hull
            .groups
            .iter()
            .filter(|group| is_foot(group.node))
            .flat_map(|group| group.points.iter().map(|&point| matrices[group.node].transform_point3(point)));
        let (center, lowest) = (masses.center(&matrices), soles.clone().map(|point| point.y).fold(f32::MAX, f32::min));
        let polygon =
            Balance::outline(soles.filter(|point| point.y < lowest + 0.015 * size).map(|point| point.xz()).collect());
        if polygon.is_empty() || !dynamics.is_supported(frame) {
            return (center, Vec3::ZERO);
        }
        let middle = polygon.iter().sum::<glam::Vec2>() / polygon.len() as f32;
        let safe: Vec<_> = polygon.iter().map(|corner| middle.lerp(*corner, SAFE)).collect();
        (center, (Balance::nearest(&safe, center.xz()) - center.xz()).extend(0.0).xzy())
    };
    let (centers, shifts): (Vec<Vec3>, Vec<Vec3>) = setting.frames.iter().map(of_frame).unzip();
    Ok(centers
        .into_iter()
        .zip(tracking::smoothed(setting.plan, &shifts, SHIFT))
        .map(|(center, shift)| center + shift)
        .collect())
}
