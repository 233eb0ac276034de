//! Handles on joints: of an actor that is held, stuck or retimed, and of the handle's own actor.

use crate::support::*;
use glam::Vec3;
use sweatbox::Shot;

/// Under a fast crane, `back` holds the shoulder of `front`, who is on 4s and stuck to the camera.
const CRANE: &str = "
shot = { frames = '1-16', fps = 24 }
camera.position = { 1 = [-4, 2.5, 0], 16 = [-4, 1, 1.5], ease = 'linear' }
camera.target = { 1 = [0, 1, 0], 16 = [0, 1, 0.9], ease = 'linear' }
[actor.back]
model = 'builtin:mannequin'
clip = { name = 'walk', loop = true }
position = [0, 0, -0.4]
ik.hand = { joint = 'hand_r', target = 'front.upperarm_r' }
[actor.front]
model = 'builtin:mannequin'
clip = { name = 'walk', loop = true }
holds = { on = 4, stick = 'camera' }
";

fn crane(changes: &[&str]) -> Shot {
    shot(Folder::new().write("a.toml", CRANE), changes)
}

#[track_caller]
fn assert_in_contact(shot: &Shot) {
    for &frame in shot.frames().as_slice() {
        let gap = point(shot, frame, "back.hand_r").distance(point(shot, frame, "front.upperarm_r"));
        assert!(gap < 2e-3, "the hand is {gap} m off on frame {frame}");
    }
    assert_eq!(warnings(shot), "");
}

#[test]
fn a_hand_stays_on_a_shoulder_however_either_actor_is_held() {
    let cases: [&[&str]; 6] = [
        &[],
        &["actor.front.holds={ on = 3, stick = 'none' }"],
        &["actor.back.holds={ on = 3, stick = 'translation' }"],
        &["actor.back.holds.on=3", "actor.front.holds={ on = 1 }"],
        &["actor.back.ik.feet.pin_feet=true", "actor.back.holds.on=2"],
        &["camera.follow=back", "camera.position=-4,1,0", "camera.target=0,0,0"],
    ];
    for case in cases {
        assert_in_contact(&crane(case));
    }
}

#[test]
fn only_the_limb_that_touches_moves_during_a_hold() {
    let look = "actor.back.ik.look={ joint = 'head', look_at = 'front.head' }";
    let shot = crane(&["actor.back.holds.on=3", look]);
    for name in ["back.hand_l", "back.head", "back.foot_r", "back.upperarm_r"] {
        assert_eq!(point(&shot, 6, name), point(&shot, 4, name), "{name}");
    }
    assert!(point(&shot, 6, "back.hand_r").distance(point(&shot, 4, "back.hand_r")) > 0.05);

    // A hand that is only on its way has no contact to keep.
    let reaching = crane(&["actor.back.holds.on=3", "actor.back.ik.hand.weight=0.8"]);
    assert_eq!(point(&reaching, 6, "back.hand_r"), point(&reaching, 4, "back.hand_r"));
}

#[test]
fn a_hand_follows_an_actor_whose_flight_is_corrected() {
    let jump = |name: &str| format!("actor.{name}.clip={{ name = 'jump', loop = false }}");
    let keys = [&jump("back")[..], &jump("front"), "shot.frames=1-50", "actor.front.holds.on=1"];
    let faster = ["actor.front.clip.speed=0.97", "actor.front.correct={ path = 'retime' }"];
    let plain = crane(&[&keys[..], &faster[..1]].concat());
    let corrected = crane(&[&keys[..], &faster].concat());
    let shift = |frame: i32| point(&plain, frame, "front.head").distance(point(&corrected, frame, "front.head"));
    assert!((1..=50).any(|frame| shift(frame) > 0.01));
    assert_in_contact(&corrected);
}

#[test]
fn a_contact_that_sticking_pulls_out_of_reach_is_reported() {
    let keys = ["actor.back.position=0,0,-0.5", "camera.target.16=0,1,6"];
    assert_eq!(warnings(&crane(&[keys[0], keys[1], "actor.front.holds.on=1"])), "");
    assert_contains(&warnings(&crane(&keys)), &["ik.hand` is not reached on frames"]);
    assert_contains(&warnings(&crane(&["actor.back.puppet=true"])), &["ik.hand` drifts by up to", "holds.like"]);
}

#[test]
fn like_shares_poses_and_the_very_same_sticking() {
    let cases = [
        "{ on = [2, 3], stick = 'camera' }",
        "{ auto = 4, stick = 'auto' }",
        "{ on = 4, stick = 'translation', stick_strength = 0.6 }",
        "{ on = 4, root_on_ones = true }",
    ];
    for holds in cases {
        let holds = format!("actor.front.holds={holds}");
        let cape = "actor.cape={ model = 'builtin:ball', position = [0, 1, -1], holds.like = 'back' }";
        let shot = crane(&[&holds, "actor.back.holds.on=2", "actor.back.holds.like=front", cape]);
        assert_in_contact(&shot);
        for frame in 1..=16 {
            let shown = shot.frame(frame).unwrap();
            let pose_frame = shown.pose_frame("front").unwrap();
            assert!(["back", "cape"].iter().all(|actor| shown.pose_frame(actor) == Some(pose_frame)));
            for name in ["back.lowerarm_r", "back.foot_l", "cape.ball"] {
                let apart = |frame: i32| point(&shot, frame, name).distance(point(&shot, frame, "front.head"));
                assert_within(apart(frame), apart(pose_frame), 1e-4);
            }
        }
    }
}

#[test]
fn a_bad_like_is_located() {
    let folder = Folder::new();
    folder.write("a.toml", CRANE);
    folder.refuses("check a.toml --set actor.back.holds.like=frnt", &["did you mean `front`?"]);
    folder.refuses("check a.toml --set actor.back.holds={like='front',on=2}", &["must be the only key"]);
    folder.refuses("check a.toml --set actor.back.holds.like=front --set actor.front.holds.like=back", &["circle"]);
}

/// The hand goes before the chest, over the head, and then behind the back, where the head cannot follow.
const REACH: &str = "actor.main.ik.reach={ joint = 'hand_r', target = { 1 = [-0.2, 1.3, 0.4], 12 = [-0.1, 1.7, 0.35], \
                     20 = [0.1, 1.45, 0.35], 32 = [-0.3, 1.1, -0.25] } }";

fn standing(changes: &[&str]) -> Shot {
    shot("builtin:mannequin", &[&["actor.main.clip=false", REACH], changes].concat())
}

#[test]
fn an_actor_looks_at_its_own_hand_as_at_any_other_point() {
    // The ball shows where the face points, 10 cm ahead of the head's joint.
    let nose = "actor.nose={ model = 'builtin:ball', attach = 'main.head', position = [0, 0, 0.1] }";
    let held = "actor.held={ model = 'builtin:ball', attach = 'main.hand_r' }";
    for look in ["look_at = 'main.hand_r'", "look_at = 'held'", "look_at = 'main.hand_r', from = 'spine_03'"] {
        let handle = format!("actor.main.ik.look={{ joint = 'head', {look} }}");
        let shot = standing(&[&handle, nose, held, "shot.frames=1-20"]);
        assert_eq!(warnings(&shot), "", "{look}");
        for frame in 1..=20 {
            let [nose, hand]: [Vec3; 2] =
                ["nose.ball", "main.hand_r"].map(|name| point(&shot, frame, name) - joint(&shot, frame, "head"));
            assert!(nose.angle_between(hand).to_degrees() < 1.0, "{look} on frame {frame}");
        }
    }
}

#[test]
fn a_look_that_is_missed_leaves_the_reach_alone() {
    for other in
        ["actor.main.ik.reach.from=upperarm_r", "actor.main.ik.reach.from=spine_01", "actor.main.ik.b.pin_feet=true"]
    {
        let alone = standing(&[other]);
        let looking = standing(&[other, "actor.main.ik.look={ joint = 'head', look_at = 'main.hand_r' }"]);
        assert_contains(&warnings(&looking), &["ik.look` is not reached"]);
        for frame in 1..=32 {
            for name in ["lowerarm_r", "hand_r"] {
                assert_eq!(joint(&looking, frame, name), joint(&alone, frame, name), "{other} on frame {frame}");
            }
        }
    }
}

#[test]
fn a_handle_on_its_own_joint_is_an_offset_from_the_clip() {
    let handle = "actor.main.ik.a={ joint = 'hand_l', target = 'main.hand_l', offset = [-0.1, 0.1, 0] }";
    let [plain, moved] = [standing(&[]), standing(&[handle])];
    assert_near(joint(&moved, 5, "hand_l"), joint(&plain, 5, "hand_l") + Vec3::new(-0.1, 0.1, 0.0), 1e-3);
}

#[test]
fn hands_that_chase_each_other_warn() {
    let handles = "actor.main.ik={ a = { joint = 'hand_l', target = 'main.hand_r' }, b = { joint = 'hand_r', target = 'main.hand_l' } }";
    let shot = shot("builtin:mannequin", &["actor.main.clip=walk", "shot.frames=1-2", handles]);
    assert_contains(&warnings(&shot), &["keeps moving its own target"]);
}
