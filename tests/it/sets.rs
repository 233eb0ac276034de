//! Characters in a set: its light, the camera in it, and stuck poses on its floor.

use crate::support::*;
use glam::Vec3;
use sweatbox::Shot;

const ROOM: &str = "[output]\nsize = [320, 180]\n[actor.room]\nmodel = 'builtin:room'\n";
const HERO: &str = "[actor.hero]\nmodel = 'builtin:mannequin'\nclip = false\ncolor = '#ff0000'\n";
const CAMERA: &str = "[camera]\nposition = [0, 2.2, 4.2]\ntarget = [0, 0.8, 0]\nfocal_length = 16\n";
const CRANE: &str = "[shot]\nframes = '1-16'\n[camera]\nfocal_length = 30\n\
    position = { 1 = [-3.6, 3.0, 0], 16 = [-3.6, 0.5, 2.5], ease = 'linear' }\n\
    target = { 1 = [0, 0.9, 0], 16 = [0, 0.9, 1], ease = 'linear' }\n";
const WALK: [&str; 2] = ["actor.hero.clip={name='walk',loop=true}", "actor.hero.holds={on=4,stick='camera'}"];

fn shot_of(tables: &[&str], overrides: &[&str]) -> Shot {
    let folder = Folder::new();
    shot(folder.write("a.toml", tables.concat()), overrides)
}

/// The green of the picture at each point, on the first frame.
fn tones<const N: usize>(shot: &Shot, points: [[f32; 3]; N]) -> [i32; N] {
    let number = shot.frames().as_slice()[0];
    let (frame, picture) = (shot.frame(number).unwrap(), render(shot, number));
    points.map(|point| pixel(&picture, frame.project(point).unwrap())[1].into())
}

fn is_hero(&[red, green, _, _]: &[u8; 4]) -> bool {
    i32::from(red) > 2 * i32::from(green) + 20
}

fn hero_pixels(shot: &Shot, frame: i32) -> usize {
    render(shot, frame).pixels().iter().filter(|pixel| is_hero(pixel)).count()
}

/// The number of pixels that an actor's shadow darkens.
fn shadow_pixels(tables: &[&str], overrides: &[&str], actor: &str) -> usize {
    let switched_off = format!("actor.{actor}.shadow=false");
    let with = render(&shot_of(tables, overrides), 1);
    let without = render(&shot_of(tables, &[overrides, &[switched_off.as_str()]].concat()), 1);
    with.pixels().iter().zip(without.pixels()).filter(|(with, without)| without[1].saturating_sub(with[1]) > 15).count()
}

#[test]
fn a_closed_room_is_lit_as_one_without_a_shell_and_its_walls_differ() {
    let points = [[-1.0, 0.0, 1.5], [-4.5, 1.5, -2.0], [-1.5, 1.5, -4.5], [4.5, 1.5, -1.0]];
    let [floor, left, back, right] = tones(&shot_of(&[ROOM, HERO, CAMERA], &[]), points);
    let [open_floor] = tones(&shot_of(&[ROOM, HERO, CAMERA], &["actor.room.hide=ceiling,wall*"]), [points[0]]);
    let [dark_floor] = tones(&shot_of(&[ROOM, HERO, CAMERA], &["actor.room.shadow=true"]), [points[0]]);
    let [empty_floor] = tones(&shot_of(&[ROOM, CAMERA], &[]), [points[0]]);
    assert!(floor.abs_diff(open_floor) <= 1 && floor.abs_diff(empty_floor) <= 1 && floor > dark_floor + 20);
    assert!([left - back, back - right, right - left].iter().all(|step| step.abs() > 5), "{left} {back} {right}");
    assert!(shadow_pixels(&[ROOM, HERO, CAMERA], &[], "hero") > 30);
    assert!(shadow_pixels(&[ROOM, HERO, CAMERA], &[], "room") > 30, "the table and the pillar cast");
}

#[test]
fn a_lamp_under_the_ceiling_is_not_shadowed_by_it_but_a_sun_is() {
    let lamp = "[light.key]\nposition = [1, 2.9, 2]\ntarget = [0, 0, 0]\ncone = 120\n";
    let floor = |tables: &[&str], keys: &[&str]| tones(&shot_of(tables, keys), [[0.8, 0.0, 1.2]])[0];
    let tables = [ROOM, HERO, CAMERA, lamp];
    assert!(floor(&tables, &[]).abs_diff(floor(&tables, &["light.key.shadow=false"])) <= 1);
    assert!(shadow_pixels(&tables, &[], "hero") > 30);
    assert_eq!(shadow_pixels(&tables, &["light.key.shadow=false"], "hero"), 0);
    let tables = [ROOM, HERO, CAMERA, "[light.sun]\n"];
    assert!(floor(&tables, &[]) + 20 < floor(&tables, &["light.sun.shadow=false"]));
}

#[test]
fn an_automatic_camera_stays_inside_the_room_and_goes_round_a_pillar() {
    let walk = ["actor.hero.clip={name='walk',loop=2}", "actor.hero.position=0,0,-1.5"];
    let small = ["actor.room.scale=0.55,1,0.55"];
    let behind_pillar = ["actor.hero.position=1.75,0,-3"];
    for keys in [&[][..], &walk, &small, &behind_pillar] {
        let in_room = shot_of(&[ROOM, HERO], keys);
        let frames = in_room.frames();
        for frame in [frames.as_slice()[0], *frames.as_slice().last().unwrap()] {
            let picture = render(&in_room, frame);
            let shown = in_room.frame(frame).unwrap();
            let chest = shown.project(shown.joint("hero", "spine_02").unwrap()).unwrap();
            assert!(is_hero(&pixel(&picture, chest)) && hero_pixels(&in_room, frame) > 500, "{keys:?}, frame {frame}");
        }
    }
}

#[test]
fn a_silhouette_leaves_the_set_light() {
    let shot = shot_of(&[ROOM, HERO, CAMERA], &["stage.look=silhouette"]);
    let [chest, wall, floor] = tones(&shot, [[0.0, 1.3, 0.0], [-1.5, 1.5, -4.5], [-1.0, 0.0, 1.5]]);
    assert!(chest == 0 && wall > 200 && floor > 200, "{chest} {wall} {floor}");
}

#[test]
fn a_set_is_not_weighed_or_listed_unless_the_scene_says_that_it_is_none() {
    let folder = Folder::new();
    folder.write("a.toml", [ROOM, HERO].concat());
    assert!(!folder.run("analyze a.toml").contains("room"));
    assert_contains(&folder.run("analyze a.toml --set actor.room.set=false"), &["room", "hero"]);
    assert!(
        !folder.run("analyze a.toml --set actor.room.model=builtin:box --set actor.room.set=true").contains("room")
    );
}

#[test]
fn the_set_of_a_published_shot_is_left_out_of_its_characters_mass() {
    let cube = |points: &str| {
        format!(
            "def Mesh \"body\" {{\nint[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\n{points}\n\
             int[] faceVertexIndices = [0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6]\n}}\n"
        )
    };
    let corners = |x: i32| format!("{:?}", (0..8).map(|at| (x + at % 2, at / 2 % 2, at / 4)).collect::<Vec<_>>());
    let body = cube(&format!("point3f[] points.timeSamples = {{ 1: {}, 8: {} }}", corners(0), corners(1)));
    let ground = "def Cube \"ground\" {\nfloat3 xformOp:translate = (0, -10, 0)\ndouble size = 20\n\
                  uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}\n";
    let folder = Folder::new();
    folder
        .write("a.usda", format!("#usda 1.0\n(metersPerUnit = 1\nstartTimeCode = 1\nendTimeCode = 8)\n{body}{ground}"));
    assert_within(number(&folder.analyze("a.usda")["volume_m3"]), 1.0, 0.02);
}

#[test]
fn a_stuck_pose_keeps_its_feet_and_their_shadow_on_the_floor_of_a_set() {
    let in_room = shot_of(&[ROOM, HERO, CRANE], &WALK);
    let on_stage = shot_of(&["[output]\nsize = [320, 180]\n", HERO, CRANE], &WALK);
    let lowest = |frame: i32| {
        let points = in_room.frame(frame).unwrap().vertices("hero").unwrap().into_iter().map(Vec3::from);
        points.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap()
    };
    assert!(lowest(4).y < -0.05, "sticking drags the foot to {}", lowest(4));
    let unshadowed = shot_of(&[ROOM, HERO, CRANE], &[WALK[0], WALK[1], "actor.hero.shadow=false"]);
    for frame in [4, 8, 12] {
        assert_within(hero_pixels(&in_room, frame) as f32, hero_pixels(&on_stage, frame) as f32, 0.03);
        let [x, y] = in_room.frame(frame).unwrap().project(lowest(frame).into()).unwrap();
        let (with, without) = (render(&in_room, frame), render(&unshadowed, frame));
        let mut near_foot = (-6..=6).flat_map(|right| (-6..=6).map(move |down| [x + right as f32, y + down as f32]));
        assert!(near_foot.any(|at| !is_hero(&pixel(&with, at)) && pixel(&with, at)[1] + 15 < pixel(&without, at)[1]));
    }
    let wall = "[actor.wall]\nmodel = 'builtin:box'\nposition = [-1.5, 0, 0.4]\nscale = [0.1, 3, 3]\n";
    assert_eq!(hero_pixels(&shot_of(&[ROOM, HERO, CRANE, wall], &WALK), 4), 0);
}
