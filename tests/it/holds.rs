//! Held poses, and sticking them to the camera.

use crate::support::*;
use glam::Vec2;
use sweatbox::Shot;

const HELD: [&str; 6] = [
    "shot.frames=2-20",
    "actor.main.holds.on=3",
    "actor.main.holds.stick=camera",
    "camera.position={ 1 = [0, 0.5, 2], 20 = [2, 1, 1], ease = 'linear' }",
    "camera.target={ 1 = [0, 0, 0], 20 = [0.3, 0.3, 0], ease = 'linear' }",
    "output.size=480x270",
];

fn held(changes: &[&str]) -> Shot {
    shot("builtin:arm", &[&HELD[..], changes].concat())
}

/// The farthest that any vertex moves on screen between two frames, in pixels.
fn slip(shot: &Shot, frames: [i32; 2]) -> f32 {
    let [from, to] = frames.map(|number| {
        let frame = shot.frame(number).unwrap();
        frame
            .vertices("main")
            .unwrap()
            .into_iter()
            .map(|point| Vec2::from(frame.project(point).unwrap()))
            .collect::<Vec<_>>()
    });
    from.into_iter().zip(to).map(|(from, to)| from.distance(to)).fold(0.0, f32::max)
}

fn pose_frames(shot: &Shot, frames: std::ops::RangeInclusive<i32>) -> Vec<i32> {
    frames.map(|frame| shot.frame(frame).unwrap().pose_frame("main").unwrap()).collect()
}

#[test]
fn holds_count_from_the_shots_first_frame_and_a_cut_starts_a_new_pose() {
    assert_eq!(pose_frames(&held(&[]), 2..=9), [2, 2, 2, 5, 5, 5, 8, 8]);
    assert_eq!(pose_frames(&held(&["cameras.close.azimuth=90", "shot.cuts.6=close"]), 2..=8)[..6], [2, 2, 2, 5, 6, 6]);
}

#[test]
fn a_stuck_pose_keeps_its_pixels_and_an_unstuck_one_its_place_in_the_world() {
    let (stuck, loose) = (held(&[]), held(&["actor.main.holds.stick=none"]));
    assert!(slip(&stuck, [5, 7]) < 0.01 && slip(&loose, [5, 7]) > 5.0);
    assert_eq!(vertices(&loose, 7), vertices(&held(&["actor.main.holds.on=1"]), 5));
    assert_eq!(vertices(&stuck, 8), vertices(&loose, 8));
}

#[test]
fn sticking_stops_outside_its_frames() {
    let shot = held(&["actor.main.holds.stick_frames=2-7"]);
    assert!(slip(&shot, [5, 7]) < 0.01 && slip(&shot, [8, 10]) > 5.0);
}

#[test]
fn the_floor_does_not_hide_an_actor_that_is_dragged_under_it() {
    let shot =
        held(&["stage.floor=true", "camera.position=0,1,3", "camera.target={ 2 = [0, 0.2, 0], 3 = [0, -0.4, 0] }"]);
    let elbow = joint(&shot, 3, "forearm");
    assert!(elbow.y < -0.2);
    let at = shot.frame(3).unwrap().project(elbow.into()).unwrap();
    assert!(pixel(&render(&shot, 3), at)[0] > 130);
}
