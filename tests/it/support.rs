//! Helpers that run the command in a scratch folder, bake scenes through the library, and check the results.

use glam::Vec3;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use sweatbox::{Picture, Renderer, Scene, Shot};

/// The path of a file in the repository.
pub fn project(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

/// The path of a file in the corpus of other people's models.
pub fn corpus(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("SWEATBOX_CORPUS").expect("SWEATBOX_CORPUS to be set")).join("corpus").join(file)
}

/// Gives a source of random numbers from -1 to 1, which are the same on every run.
pub fn seeded(seed: u64) -> impl FnMut() -> f32 {
    let mut count = 0_u64;
    move || {
        count += 1;
        (xxhash_rust::xxh3::xxh3_64_with_seed(&count.to_le_bytes(), seed) >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}

/// The bend at the middle one of three joints, in degrees. It is 0 for a straight limb.
pub fn bend(shot: &Shot, frame: i32, joints: [&str; 3]) -> f32 {
    let [a, b, c] = joints.map(|name| joint(shot, frame, name).as_dvec3());
    (b - a).cross(c - b).length().atan2((b - a).dot(c - b)).to_degrees() as f32
}

/// Bakes a scene or model with `key=value` overrides.
pub fn shot(input: impl AsRef<Path>, overrides: &[&str]) -> Shot {
    let mut scene = Scene::open(input).unwrap_or_else(|error| panic!("{error}"));
    for (key, value) in overrides.iter().map(|text| text.split_once('=').unwrap()) {
        scene.set(key, value).unwrap();
    }
    Shot::new(&scene).unwrap_or_else(|error| panic!("{error}"))
}

/// Renders on lavapipe, unless `SWEATBOX_TEST_ADAPTER` names another adapter. A missing adapter fails the test.
pub fn render(shot: &Shot, frame: i32) -> Picture {
    static RENDERER: LazyLock<Mutex<Renderer>> = LazyLock::new(|| {
        let adapter = std::env::var("SWEATBOX_TEST_ADAPTER")
            .unwrap_or(if cfg!(target_os = "linux") { "cpu" } else { "auto" }.into());
        Mutex::new(Renderer::new(Some(&adapter)).unwrap_or_else(|error| panic!("{error}")))
    });
    RENDERER
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .render(shot, frame)
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn pixel(picture: &Picture, [x, y]: [f32; 2]) -> [u8; 4] {
    picture.pixels()[y as usize * picture.size()[0] as usize + x as usize]
}

/// The deformed vertices of the actor `main`, in world space.
pub fn vertices(shot: &Shot, frame: i32) -> Vec<Vec3> {
    shot.frame(frame).unwrap().vertices("main").unwrap().into_iter().map(Vec3::from).collect()
}

/// The position of a joint of the actor `main`, in world space.
pub fn joint(shot: &Shot, frame: i32, name: &str) -> Vec3 {
    point(shot, frame, &format!("main.{name}"))
}

/// The position of `actor.joint`, in world space.
pub fn point(shot: &Shot, frame: i32, name: &str) -> Vec3 {
    let (actor, joint) = name.split_once('.').unwrap();
    shot.frame(frame).unwrap().joint(actor, joint).unwrap_or_else(|| panic!("no joint {name}")).into()
}

/// The shot's warnings as text, one to a line.
pub fn warnings(shot: &Shot) -> String {
    shot.warnings().iter().map(|warning| format!("{warning}\n")).collect()
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: impl Into<Vec3>, tolerance: f32) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) <= tolerance, "{found} is not within {tolerance} of {wanted}");
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

pub fn number(value: &serde_json::Value) -> f32 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number")) as f32
}

pub fn vector(value: &serde_json::Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| number(&value[axis])))
}

pub fn list(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// The kinds of an analysed actor's findings.
pub fn kinds(actor: &serde_json::Value) -> Vec<&str> {
    list(&actor["findings"]).iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

/// `share` is the tolerance, as a share of `wanted`.
#[track_caller]
pub fn assert_within(found: f32, wanted: f32, share: f32) {
    assert!((found - wanted).abs() <= share * wanted.abs(), "{found} is not within {share} of {wanted}");
}

/// A scratch folder in which commands run. It is deleted when it is dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Lists the names in a subfolder in sorted order, with hidden files.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Builds a `sweatbox` command. The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_sweatbox"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// Runs a command that must exit with `status`, and gives its standard output and standard error.
    #[track_caller]
    pub fn exits(&self, status: i32, arguments: &str) -> (String, String) {
        let output = self.command(arguments).assert().code(status).get_output().clone();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// Runs a command that must succeed, and gives its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.exits(0, arguments).0
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// Runs a command, and gives the summary at the end of its JSON log.
    #[track_caller]
    pub fn summary(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(self.run(&format!("{arguments} --progress json")).lines().last().unwrap()).unwrap()
    }

    /// Runs `analyze`, and gives the JSON of the first actor.
    #[track_caller]
    pub fn analyze(&self, arguments: &str) -> serde_json::Value {
        self.run(&format!("analyze {arguments} -o report.json"));
        let report: serde_json::Value = serde_json::from_slice(&self.read("report.json")).unwrap();
        report["actors"].as_object().unwrap().values().next().unwrap().clone()
    }

    /// Runs a command that must be refused as bad input, with all of `parts` in its message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        assert_contains(&self.exits(2, arguments).1, parts);
    }
}
