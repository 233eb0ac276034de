//! Tests of flights, findings, corrections and the reports of `analyze`.

use crate::support::*;
use glam::{DQuat, DVec3, Vec3};
use serde_json::Value;

/// Writes `a.toml`, with a built-in prop whose position is keyed on every frame. `path` takes the time in seconds.
fn keyed(model: &str, frames: i32, path: impl Fn(f32) -> [f32; 3]) -> Folder {
    let keys: String = (0..=frames).map(|frame| format!("{frame} = {:?}\n", path(frame as f32 / 24.0))).collect();
    let folder = Folder::new();
    folder
        .write("a.toml", format!("[actor.a]\nmodel = 'builtin:{model}'\n[actor.a.position]\nease = 'linear'\n{keys}"));
    folder
}

/// The first and the last frame of each flight.
fn flight_ranges(actor: &Value) -> Vec<[f32; 2]> {
    list(&actor["flights"]).iter().map(|flight| [number(&flight["first"]), number(&flight["last"])]).collect()
}

/// Checks that the only flight is within a millimetre of its arc, and that its angular momentum varies by under 2%.
#[track_caller]
pub fn assert_obeys_physics(actor: &Value) {
    let [flight] = list(&actor["flights"]) else { panic!("{:?}", flight_ranges(actor)) };
    assert!(number(&flight["arc_error_m"]) < 1e-3, "{flight}");
    let spins: Vec<Vec3> = list(&actor["frames"])
        .iter()
        .filter(|frame| frame["airborne"] == true)
        .map(|frame| vector(&frame["angular_momentum"]))
        .collect();
    assert!(spins.iter().all(|a| spins.iter().all(|b| a.distance(*b) < 0.02 * spins[0].length())), "{spins:?}");
}

#[test]
fn a_prop_thrown_150_feet_up_is_on_its_arc_for_six_seconds() {
    let speed = (2.0 * 9.81 * 45.72_f32).sqrt();
    let actor = keyed("ball", 146, |t| [3.0 * t, 1.5 + speed * t - 4.905 * t * t, 0.0]).analyze("a.toml");
    let flight = &actor["flights"][0];
    assert_within(number(&flight["gravity"]), 9.81, 1e-3);
    assert_within(number(&flight["true_duration_s"]), 6.1, 0.01);
    assert!(number(&flight["arc_error_m"]) < 1e-3 && kinds(&actor).is_empty());
    assert_near(
        vector(&actor["frames"][24]["linear_momentum"]) / number(&actor["mass_kg"]),
        [3.0, speed - 9.81, 0.0],
        1e-2,
    );

    let folder = Folder::new();
    folder.write("a.toml", format!("arc.up = {{ from = [0, 0, 0], velocity = [0, {speed}, 0] }}\narc.back = {{ to = [0, 0, 0], velocity = [2, -4.905, 0] }}"));
    let arcs = &folder.json("check a.toml --json")["arcs"];
    assert_within(number(&arcs[0]["duration_s"]), 6.1, 0.01);
    assert_near(vector(&arcs[1]["from"]), [-2.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_freely_tumbling_box_keeps_its_angular_momentum() {
    // This integrates Euler's equations for a 0.2 x 0.4 x 0.6 m box of 48 kg, with 100 midpoint steps a frame.
    let inertia = DVec3::new(0.52, 0.4, 0.2) * 4.0;
    let momentum = DVec3::new(2.0, 7.0, 1.5);
    let rate = |turn: DQuat| turn * (turn.inverse() * momentum / inertia);
    let step = |turn: DQuat, _| {
        DQuat::from_scaled_axis(rate(DQuat::from_scaled_axis(rate(turn) / 4800.0) * turn) / 2400.0) * turn
    };
    let turns: Vec<DQuat> =
        std::iter::successors(Some(DQuat::IDENTITY), |&turn| Some((0..100).fold(turn, step))).take(37).collect();
    let mut gltf = crate::builder::Gltf::new(serde_json::json!([{ "mesh": 0 }]));
    let corner = |bits: u8| [0, 1, 2].map(|axis| (f32::from(bits >> axis & 1) - 0.5) * 0.2 * (axis + 1) as f32);
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    gltf.mesh(&faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d].map(corner)).collect::<Vec<_>>());
    let times: Vec<f32> = (0..37).map(|frame| frame as f32 / 24.0).collect();
    gltf.animate(
        0,
        "rotation",
        "LINEAR",
        &times,
        &turns.iter().map(|turn| turn.as_quat().to_array()).collect::<Vec<_>>(),
    );
    let folder = Folder::new();
    folder.write("a.glb", gltf.glb());
    for frame in list(&folder.analyze("a.glb")["frames"]) {
        assert_near(vector(&frame["angular_momentum"]), momentum.as_vec3(), 0.01 * momentum.length() as f32);
    }
}

#[test]
fn flights_are_found_onto_platforms_off_raised_floors_and_between_bounces() {
    let hop = |t: f32, speed: f32, seconds: f32| t.clamp(0.0, seconds) * (speed - 4.905 * t.clamp(0.0, seconds));
    let onto = keyed("box", 60, |t| [t.clamp(0.5, 1.25), 3.0 + hop(t - 0.5, 5.0, 0.75), 0.0]).analyze("a.toml");
    assert_eq!((flight_ranges(&onto), kinds(&onto)), (vec![[13.0, 29.0]], vec![]));
    let bounces =
        keyed("ball", 36, |t| [t, 0.11 + hop(t, 4.905, 1.0) + hop(t - 1.0, 2.4525, 0.5), 0.0]).analyze("a.toml");
    assert_eq!((flight_ranges(&bounces).len(), kinds(&bounces)), (2, vec![]));
    let rolled = keyed("ball", 48, |t| [t, 2.0, 0.0]).analyze("a.toml");
    assert!(flight_ranges(&rolled).is_empty());
    let raised = Folder::new().analyze("builtin:mannequin --clip jump --set actor.main.position=0,2.5,0");
    assert_eq!(flight_ranges(&raised), flight_ranges(&Folder::new().analyze("builtin:mannequin --clip jump")));
}

#[test]
fn the_mannequins_clips_are_sound_and_each_fault_is_found() {
    let cases: [(&str, &[&str]); 12] = [
        ("--clip walk", &[]),
        ("--clip run", &[]),
        ("--clip jump", &[]),
        ("--clip backflip --set actor.main.holds.on=3", &[]),
        ("--clip jump --set actor.main.clip.speed=0.5", &["floaty"]),
        ("--clip jump --set actor.main.clip.speed=0.5 --set physics.gravity=2.45", &[]),
        ("--clip jump --set actor.main.clip.speed=0.5 --set physics.thresholds.floaty=0.2", &[]),
        ("--clip backflip --set actor.main.clip.speed=1.5", &["heavy"]),
        ("--clip jump --set actor.main.position={22=[0,0,0],28=[0.3,0,0],33=[0,0,0]}", &["off-arc"]),
        ("--clip false --set shot.frames=1-30 --set actor.main.rotation=25,0,0", &["off-balance"]),
        ("--clip false --set actor.main.position={1=[0,0,0],25=[0,0,1],ease='linear'}", &["foot-slide", "foot-slide"]),
        ("--clip walk --set actor.main.position={1=[0,0,0],49=[0,0,-2.5],ease='linear'}", &[]),
    ];
    let folder = Folder::new();
    for (flags, wanted) in cases {
        assert_eq!(kinds(&folder.analyze(&format!("builtin:mannequin {flags}"))), wanted, "{flags}");
    }
    folder.write("a.toml", std::fs::read(project("scenes/spin_reversal.toml")).unwrap());
    assert!(kinds(&folder.analyze("a.toml")).contains(&"spin-reversal"));
    let spun_up = keyed("box", 24, |t| [0.0, 1.0 + 4.905 * t * (1.0 - t), 0.0])
        .analyze("a.toml --set actor.a.rotation={0=[0,0,0],12=[0,20,0],24=[0,220,0],ease='linear'}");
    assert_eq!(kinds(&spun_up), ["spin-change"]);
}

#[test]
fn a_stepped_clip_is_judged_by_its_poses_alone() {
    let folder = Folder::new();
    folder.run("export builtin:mannequin --clip backflip --set actor.main.holds.on=2 -o stepped.glb");
    let actor = folder.analyze("stepped.glb");
    assert_within(number(&actor["flights"][0]["gravity"]), 9.81, 0.02);
    assert!(kinds(&actor).is_empty(), "{:?}", kinds(&actor));
}

#[test]
fn a_giant_with_a_mans_timing_reads_as_a_man_until_it_is_retimed() {
    let folder = Folder::new();
    let giant = "builtin:mannequin --clip jump --set actor.main.scale=6.74";
    let scale = &folder.analyze(giant)["scale"];
    assert_within(number(&scale["reads_as_m"]), 1.78, 0.02);
    assert_within(number(&scale["retime"]), 6.74_f32.sqrt(), 0.01);
    assert_contains(&folder.run(&format!("analyze {giant}")), &["12.00 m but moves like 1.7"]);
    let retimed = folder.analyze(&format!("{giant} --set actor.main.correct.tempo=true"));
    assert_within(number(&retimed["flights"][0]["gravity"]), 9.81, 0.02);
    assert_within(list(&retimed["frames"]).len() as f32, 56.0 * 6.74_f32.sqrt(), 0.02);
}

#[test]
fn corrections_obey_physics_and_leave_poses_and_the_ground_alone() {
    let folder = Folder::new();
    let slow = "builtin:mannequin --clip backflip --set actor.main.clip.speed=0.7 \
                --set actor.main.rotation={30=[0,0,0],40=[0,15,0],50=[0,0,0]}";
    let corrected = |keys: &str| folder.analyze(&format!("{slow} --set actor.main.correct={{{keys}}}"));
    let before = corrected("");
    let on_arc = corrected("path='arc',spin=true");
    let retimed = corrected("path='retime',spin=true");
    assert_obeys_physics(&on_arc);
    assert_obeys_physics(&retimed);
    let of = |actor: &Value, field: &str| number(&actor["flights"][0][field]);
    assert_eq!(flight_ranges(&on_arc), flight_ranges(&before));
    assert!(of(&on_arc, "apex_m") > of(&before, "apex_m") + 0.3);
    assert!((of(&retimed, "apex_m") - of(&before, "apex_m")).abs() < 0.04);
    assert!(of(&retimed, "duration_s") < 0.75 * of(&before, "duration_s"));
    assert_within(of(&corrected("path='arc',strength=0.5"), "arc_error_m"), of(&before, "arc_error_m") / 2.0, 1e-3);
    assert_eq!(corrected("path='arc',ghost=true")["flights"], before["flights"]);

    let [plain, fixed] = ["{}", "{path='arc',spin=true}"].map(|keys| {
        shot("builtin:mannequin", &["actor.main.clip={name='jump',speed=0.5}", &format!("actor.main.correct={keys}")])
    });
    let reach = |shot| joint(shot, 55, "hand_l").distance(joint(shot, 55, "foot_r"));
    assert!((reach(&plain) - reach(&fixed)).abs() < 1e-5);
    for on_the_ground in [20, 100] {
        assert!(vertices(&plain, on_the_ground) == vertices(&fixed, on_the_ground));
    }
}

#[test]
fn reports_come_in_three_forms_compare_shots_and_keep_names_as_text() {
    let folder = Folder::new();
    for (file, speed) in [("a", 1.0), ("b", 0.5)] {
        folder.write(
            &format!("{file}.toml"),
            format!("shot.name = '{file}</title><b>'\n[actor.'=<b>&']\nmodel = 'builtin:mannequin'\nclip = {{ name = 'jump', speed = {speed} }}"),
        );
    }
    folder.run("analyze a.toml --fail-on floaty,heavy -o a.csv");
    let (_, log) = folder.exits(1, "analyze a.toml b.toml --fail-on heavy,floaty -o all.csv -o all.html -o all.json");
    assert_contains(&log, &["found floaty"]);
    assert_contains(&folder.text("a.csv"), &["frame,actor,pose_frame,center_of_mass_x,", "\n57,'=<b>&,57,"]);
    let table = folder.text("all.csv");
    assert_eq!(table.lines().count(), 3, "{table}");
    assert!(table.lines().last().unwrap().starts_with("'=<b>&,b</title><b>,"), "{table}");
    assert!(table.ends_with("floaty\n"), "{table}");
    let page = folder.text("all.html");
    let escaped_names = ["<title>Physics of a&lt;/title&gt;&lt;b&gt;, ", "<h3>=&lt;b&gt;&amp;", "<td>=&lt;b&gt;&amp;"];
    assert_contains(&page, &escaped_names);
    assert_contains(&page, &["data:image/jpeg;base64,", "<polyline", "floats"]);
    assert!(!page.contains("<b>") && !page.contains("http:") && !page.contains("https:"));
    assert_contains(&folder.text("all.json"), &["\"comparison\"", "\"shots\""]);
    folder.refuses("analyze a.toml --fail-on floty", &["did you mean `floaty`?"]);
}
