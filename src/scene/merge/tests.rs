//! Each case is laid over its scene in every way: by include, by `--set` and by a view.

use super::apply_view;
use crate::base::diagnostic::Result;
use crate::scene::Scene;
use serde_json::{Value as Schema, json};

fn open(text: &str) -> Scene {
    Scene::from_toml(text, "").unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Prints what the view `x` of the scene shows.
fn print_view(text: &str) -> Result<String> {
    let mut scene = open(text);
    scene.spec()?;
    scene.document = apply_view(&scene.document, "x")?;
    scene.to_toml()
}

/// Lays `key = value` over the scene `earlier` in each way, and prints the results.
fn lay_over(earlier: &str, key: &str, value: &str) -> Vec<(&'static str, Result<String>)> {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first.toml", "second.toml"].map(|name| folder.path().join(name));
    std::fs::write(&first, earlier).unwrap();
    std::fs::write(&second, format!("{key} = {value}")).unwrap();
    let print = |text: String| Scene::from_toml(&text, "")?.to_toml();
    let mut scene = open(earlier);
    let mut results = vec![
        ("include", print(format!("include = {}\n{key} = {value}", json!(first)))),
        ("two includes", print(format!("include = {}", json!([first, second])))),
        ("--set", scene.set(key, value).and_then(|()| scene.to_toml())),
    ];
    // An orthographic view starts from a new camera, which is a rule of views and not of the merge.
    let is_in_views = ["camera", "stage", "actor"].contains(&key.split('.').next().unwrap());
    if is_in_views && !key.contains("orthographic") && !value.contains("orthographic") {
        let text = format!("{earlier}\nview.x.{key} = {value}");
        results.push(("view", print_view(&text)));
        results.push(("printed view", open(&text).to_toml().and_then(|printed| print_view(&printed))));
    }
    results
}

/// Each case is a table's earlier keys, a later key with its value, and the keys that result.
/// `table` is tried as it is and, where a view can hold it, inside a view.
#[track_caller]
fn assert_merges(table: &str, cases: &[[&str; 3]]) {
    let in_view = format!("view.v.{table}");
    let can_be_in_view = table == "camera" || table.starts_with("actor");
    for table in [table].into_iter().chain(can_be_in_view.then_some(in_view.as_str())) {
        for [earlier, later, wanted] in cases {
            let (key, value) = later.split_once(" = ").unwrap();
            let wanted = open(&format!("{table} = {{ {wanted} }}")).to_toml().unwrap();
            for (way, found) in lay_over(&format!("{table} = {{ {earlier} }}"), &format!("{table}.{key}"), value) {
                let found = found.unwrap_or_else(|error| error.to_string());
                assert_eq!(found, wanted, "{table}: `{later}` over `{earlier}` by {way}");
            }
        }
    }
}

#[test]
fn named_tables_merge_whatever_their_names_look_like() {
    let tables = [
        ("actor", "{ start = 1 }"),
        ("cameras", "{}"),
        ("light", "{}"),
        ("arc", "{}"),
        ("outputs", "{ crf = 1 }"),
        ("view", "{}"),
        ("variables", "'text'"),
        ("slate.rows", "'text'"),
        ("actor.01.pose", "{ twist = 1 }"),
        ("actor.01.morph", "{ 1 = 0, 9 = 1 }"),
        ("actor.01.ik", "{ stay = 1 }"),
        ("actor.01.joints", "{ stiffness = 2 }"),
        ("actor.01.twist", "2"),
        ("actor.01.mass.joints", "500"),
        ("actor.01.clip.map", "'hips'"),
        ("actor.01.shape.measurements", "1.5"),
        ("actor.01.puppet.drag", "{ leash = 1 }"),
        ("actor.01.puppet.impulse", "{ frame = 1 }"),
    ];
    for (table, entry) in tables {
        for name in ["020", "7", "ease", "clip"] {
            let earlier = format!("010 = {entry}, set = {entry}");
            let later = format!("{name} = {entry}");
            assert_merges(table, &[[&earlier, &later, &format!("{earlier}, {later}")]]);
        }
    }
    assert_merges("actor", &[["01.start = 5", "01.skinning = 'dqs'", "01 = { start = 5, skinning = 'dqs' }"]]);
    assert_merges(
        "actor.a.holds.ranges",
        &[
            ["1-4 = 2", "7 = 3", "1-4 = 2, 7 = 3"],
            ["1-4 = 2, 9-12 = 2", "1-4 = [3, 1]", "1-4 = [3, 1], 9-12 = 2"],
            ["1-4 = 2, 9-12 = 2", "3-6 = 3", "9-12 = 2, 3-6 = 3"],
        ],
    );
}

#[test]
fn a_keyed_value_is_replaced_whole_unless_only_its_ease_is_given() {
    let keys = [
        ("camera", "azimuth", "5"),
        ("cameras.1", "position", "[1, 2, 3]"),
        ("light.a", "intensity", "0.5"),
        ("layout", "wipe", "0.5"),
        ("actor.a", "scale", "2"),
        ("actor.a.morph", "ease", "1"),
        ("actor.a.ik.1", "target", "[1, 2, 3]"),
        ("actor.a.shape", "coefficients", "[1, 2]"),
        ("actor.a.puppet.drag.1", "screen", "[0, 1]"),
    ];
    for (table, key, value) in keys {
        let earlier = format!("{key} = {{ 1 = {value}, 9 = {value}, ease = 'step' }}");
        let other_frames = format!("{key} = {{ 20 = {value} }}");
        let constant = format!("{key} = {value}");
        assert_merges(
            table,
            &[
                [&earlier, &format!("{key}.ease = 'linear'"), &earlier.replace("step", "linear")],
                [&earlier, &format!("{key} = {{ ease = 'linear' }}"), &earlier.replace("step", "linear")],
                [&earlier, &other_frames, &other_frames],
                [&earlier, &constant, &constant],
                [&constant, &other_frames, &other_frames],
            ],
        );
    }
    assert_merges("shot", &[["cuts = { 1 = 'a', 9 = 'b' }", "cuts = { 5 = 'c' }", "cuts = { 5 = 'c' }"]]);
}

#[test]
fn set_reaches_one_frame_or_item_of_a_value() {
    let mut scene = open("camera = { position = { 1 = [0, 0, 0] }, target = [0, 0, 0] }\nshot.cuts.1 = 'a'");
    for (key, value) in
        [("camera.position.9", "1,2,3"), ("camera.position.1.2", "4"), ("camera.target.1", "5"), ("shot.cuts.9", "b")]
    {
        scene.set(key, value).unwrap();
    }
    let wanted = "camera = { position = { 1 = [0, 0, 4], 9 = [1, 2, 3] }, target = [0, 5, 0] }
                  shot.cuts = { 1 = 'a', 9 = 'b' }";
    assert_eq!(scene.to_toml().unwrap(), open(wanted).to_toml().unwrap());
}

#[test]
fn a_clips_keys_change_the_earlier_clip_and_a_name_or_list_replaces_it() {
    assert_merges(
        "actor.a",
        &[
            ["clip = 'twist'", "clip = { loop = 2 }", "clip = { name = 'twist', loop = 2 }"],
            ["clip = 'twist'", "clip.speed = 2", "clip = { name = 'twist', speed = 2 }"],
            ["clip = 1.10", "clip.loop = 'yes'", "clip = { name = '1.10', loop = true }"],
            ["clip = ['twist']", "clip.speed = 2", "clip = [{ name = 'twist', speed = 2 }]"],
            ["clip = { name = 'a', loop = 2 }", "clip.name = 'b'", "clip = { name = 'b', loop = 2 }"],
            ["clip = { name = 'a', loop = 2 }", "clip = 'b'", "clip = 'b'"],
            ["clip = { name = 'a', loop = 2 }", "clip = [{ speed = 2 }]", "clip = [{ speed = 2 }]"],
            ["clip = 'a'", "clip = false", "clip = false"],
            ["clip = 'a'", "clip = 'on'", "clip = 'on'"],
            ["clip = ['a', 'b']", "clip.1.fade = 4", "clip = ['a', { name = 'b', fade = 4 }]"],
            ["clip = ['a', 'b']", "clip = { name = 'c', loop = 2 }", "clip = { name = 'c', loop = 2 }"],
        ],
    );
}

#[test]
fn switching_on_keeps_a_tables_keys() {
    for (table, key) in [("burn_in", "top_left = 'a'"), ("slate", "title = 'a'"), ("actor.a.puppet", "ragdoll = 5")] {
        let on = format!("{table}.{key}");
        let off = format!("{table} = false");
        let cases = [
            (&on, "true", on.clone()),
            (&on, "'Yes'", on.clone()),
            (&on, "{}", on.clone()),
            (&on, "'off'", off.clone()),
            (&off, "'on'", format!("{table} = true")),
            (&off, &format!("{{ {key} }}"), on.clone()),
        ];
        for (earlier, value, wanted) in cases {
            for (way, found) in lay_over(earlier, table, value) {
                assert_eq!(found.unwrap(), open(&wanted).to_toml().unwrap(), "{value} over {earlier} by {way}");
            }
        }
    }
}

#[test]
fn a_later_key_replaces_its_rivals() {
    // Each item of a group rules out each other item.
    let groups: &[(&str, &[&str])] = &[
        ("camera", &["position = [1, 2, 3]", "azimuth = 5", "from = 'a'"]),
        ("camera", &["position = [1, 2, 3]", "elevation = 5", "file = '/a.glb'"]),
        ("cameras.010", &["position = [1, 2, 3]", "distance = 5"]),
        ("camera", &["follow = 'a'", "focus = 'a.b'", "from = 'a'"]),
        ("camera", &["target = [1, 2, 3]", "file = '/a.glb'"]),
        ("cameras.a", &["orthographic = 'top'", "from = 'a'"]),
        ("light.a", &["position = [1, 2, 3]", "azimuth = 5"]),
        ("light.a", &["position = [1, 2, 3]", "elevation = 5"]),
        ("turntable", &["pose = 5", "animate = true"]),
        ("actor.a", &["skinning = 'dqs'", "method = 'lbs+twist'"]),
        (
            "actor.a.holds",
            &[
                "on = 2",
                "ranges.1-4 = 2",
                "per_second = 8",
                "poses = 1",
                "keys = 'a'",
                "detect = true",
                "auto = 3",
                "like = 'b'",
            ],
        ),
        ("actor.a.holds", &["root_on_ones = true", "stick = 'camera'", "like = 'b'"]),
        ("actor.a.shape", &["coefficients = 1", "mesh = '/a.obj'", "seed = 1"]),
        ("actor.a.shape", &["coefficients = 1", "mesh = '/a.obj'", "measurements.height = 2"]),
        ("actor.a.ik.a", &["target = 'b'", "stay = 1", "balance = true", "pin_feet = true"]),
        ("actor.a.ik.a", &["direction = [0, 1, 0]", "look_at = 'b'", "support = 'b'"]),
        ("actor.a.puppet.drag.a", &["target = 'b'", "screen = [0, 1]"]),
    ];
    for (table, group) in groups {
        for earlier in *group {
            for later in *group {
                assert_merges(table, &[[earlier, later, later]]);
            }
        }
    }
}

#[test]
fn a_replaced_key_takes_only_its_own_settings_with_it() {
    assert_merges(
        "camera",
        &[
            ["file = '/a.glb', start = 5, roll = 1", "azimuth = 5", "roll = 1, azimuth = 5"],
            ["file = '/a.glb', start = 5", "from = 'b'", "file = '/a.glb', start = 5, from = 'b'"],
            ["elevation = 5", "azimuth = 5", "elevation = 5, azimuth = 5"],
            ["orthographic = 'top', width = 2", "from = 'b'", "from = 'b'"],
        ],
    );
    assert_merges("light.a", &[["kind = 'spot', position = [1, 2, 3], cone = 9", "azimuth = 5", "azimuth = 5"]]);
    assert_merges(
        "actor.a",
        &[
            [
                "holds = { auto = 3, auto_pixels = 9, stick = 'auto' }",
                "holds.on = 2",
                "holds = { on = 2, stick = 'auto' }",
            ],
            ["holds.on = 2", "holds.detect = false", "holds = { on = 2, detect = false }"],
            ["holds.root_on_ones = true", "holds.stick = 'none'", "holds = { root_on_ones = true, stick = 'none' }"],
            ["shape = { seed = 1, spread = 2 }", "shape.coefficients = 1", "shape.coefficients = 1"],
            ["shape.seed = 1", "shape.spread = 2", "shape = { seed = 1, spread = 2 }"],
            ["ik.a = { target = 'b', offset = [0, 1, 0] }", "ik.a.stay = 1", "ik.a.stay = 1"],
            [
                "ik.a = { look_at = 'b', axis = [0, 1, 0] }",
                "ik.a.direction = [1, 0, 0]",
                "ik.a = { direction = [1, 0, 0], axis = [0, 1, 0] }",
            ],
        ],
    );
}

#[test]
fn what_has_no_clear_meaning_is_refused_in_every_way() {
    let cases = [
        ("actor.a.start = 1", "actor", "true", "expected a table"),
        ("camera.roll = 1", "camera", "true", "expected a table"),
        ("actor = true", "actor.a.start", "1", "expected a table"),
        ("camera.roll = 1", "camera.roll.ease", "'step'", "at least one `frame = value`"),
        ("actor.a.clip = ['a', 'b']", "actor.a.clip.speed", "2", "clip.0.speed"),
        ("actor.a.clip = ['a', 'b']", "actor.a.clip.2.speed", "2", "no item `2`"),
    ];
    for (earlier, key, value, cause) in cases {
        for (way, found) in lay_over(earlier, key, value) {
            let error = found.expect_err(way).to_string();
            assert!(error.contains(cause), "{key} by {way}: {error}");
        }
    }
}

/// Makes keys and values from the schema, so that a new key is tried without a change here.
struct Generator {
    root: Schema,
    draws: u64,
}

impl Generator {
    const NAMES: [&str; 3] = ["01", "7", "ease"];

    fn below(&mut self, count: usize) -> usize {
        self.draws += 1;
        (xxhash_rust::xxh3::xxh3_64(&self.draws.to_le_bytes()) % count as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Follows references, and picks one of a value's forms.
    fn form(&mut self, schema: &Schema) -> Schema {
        if let Some(reference) = schema["$ref"].as_str() {
            let target = self.root.pointer(&reference[1..]).unwrap().clone();
            // An absolute path is the same from every file.
            return if reference.ends_with("/Path") { json!({ "const": "/a b.glb" }) } else { self.form(&target) };
        }
        match ["anyOf", "oneOf", "allOf"].iter().find_map(|keyword| schema[keyword].as_array()) {
            Some(forms) => {
                let form = self.pick(forms);
                self.form(&form)
            }
            None => schema.clone(),
        }
    }

    /// The keys of a table, with their schemas. A keyed value counts as one value, and has none.
    fn keys(form: &Schema) -> Vec<(String, Schema)> {
        if form["additionalProperties"].is_object() {
            return Self::NAMES.map(|name| (name.to_owned(), form["additionalProperties"].clone())).into();
        }
        match form["properties"].as_object() {
            // `enabled` removes its own table, so it is not printed as other keys are.
            Some(properties) if form["patternProperties"].is_null() => {
                properties.clone().into_iter().filter(|(key, _)| key != "enabled").collect()
            }
            _ => Vec::new(),
        }
    }

    /// A value as TOML.
    fn value(&mut self, schema: &Schema) -> String {
        let form = self.form(schema);
        if let Some(examples) = form["examples"].as_array().or(form["enum"].as_array()) {
            return self.pick(examples).to_string();
        }
        if !form["const"].is_null() {
            return form["const"].to_string();
        }
        if let Some(patterns) = form["patternProperties"].as_object() {
            let value = patterns.values().next().unwrap();
            return format!("{{ {} = {}, 9 = {} }}", self.below(5), self.value(value), self.value(value));
        }
        let kind = form["type"].as_array().map_or(form["type"].clone(), |kinds| self.pick(kinds));
        match kind.as_str().unwrap() {
            "boolean" => self.pick(&["true", "false"]).into(),
            "integer" => self.pick(&["1", "2", "1_0"]).into(),
            "number" => self.pick(&["1", "0.1", "1.10", "-2.5e-3"]).into(),
            "string" if form["pattern"].is_string() => "'64x36'".into(),
            "string" => self.pick(&["'a, b'", "1.10", "'010'", r#""it's \"{x}\"\n""#]).into(),
            "array" => {
                let count = form["minItems"].as_u64().map_or(1 + self.below(2), |count| count as usize);
                format!("[{}]", (0..count).map(|_| self.value(&form["items"])).collect::<Vec<_>>().join(", "))
            }
            _ => {
                let mut entries = Vec::new();
                for (key, schema) in Self::keys(&form) {
                    if self.below(3) == 0 {
                        entries.push(format!("{key} = {}", self.value(&schema)));
                    }
                }
                format!("{{ {} }}", entries.join(", "))
            }
        }
    }

    /// Every dotted key under `path`, with its schema. It takes one name in each named table.
    fn walk(&mut self, path: &str, schema: &Schema, found: &mut Vec<(String, Schema)>) {
        let form = self.form(schema);
        let mut keys = Self::keys(&form);
        if form["additionalProperties"].is_object() {
            keys = vec![self.pick(&keys)];
        }
        for (key, schema) in keys {
            let path = if path.is_empty() { key } else { format!("{path}.{key}") };
            // Cuts are a keyed value, and the others are not settings.
            if !["version", "include", "unset", "shot.cuts"].contains(&path.as_str()) {
                self.walk(&path, &schema, found);
                found.push((path, schema));
            }
        }
    }
}

#[test]
fn a_key_means_the_same_by_file_include_view_and_set() {
    let root: Schema = serde_json::from_str(&Scene::json_schema()).unwrap();
    let mut generator = Generator { root: root.clone(), draws: 0 };
    let mut keys = Vec::new();
    for _ in 0..2 {
        generator.walk("", &root, &mut keys);
    }
    assert!(keys.len() > 600, "only {} keys were found", keys.len());
    for (key, schema) in &keys {
        let value = generator.value(schema);
        let by_file = open(&format!("{key} = {value}")).to_toml().unwrap_or_else(|error| panic!("{error}: {value}"));
        for (way, found) in lay_over("", key, &value) {
            assert_eq!(found.unwrap(), by_file, "{key} = {value} by {way}");
        }

        // Over other keys of the same table, the ways must still agree with each other.
        let parent = key.rsplit_once('.').map_or(key.as_str(), |(parent, _)| parent);
        let parent_schema = &keys.iter().find(|(other, _)| other == parent).unwrap().1;
        let earlier = format!("{parent} = {}", generator.value(parent_schema));
        let results = lay_over(&earlier, key, &value);
        let by_include = results[0].1.as_ref().ok();
        for (way, found) in &results {
            assert_eq!(found.as_ref().ok(), by_include, "{key} = {value} over {earlier} by {way}");
        }
    }
}
