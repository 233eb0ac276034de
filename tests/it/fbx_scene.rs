//! Builds FBX files with nodes, keys and skins, in metres at 24 fps.

use crate::fbx::{FRAME, METRES, array, file, object, properties, square};
use crate::support::*;
use glam::{Mat4, Vec3};
use sweatbox::Shot;

pub const LINEAR: u32 = 4;
pub const STEPPED: u32 = 2;
/// The id of the one geometry, which is a 1 m square that stands on the origin and faces +Z.
const SQUARE: u32 = 1;
pub const TAKE: u32 = 2;
const BASE_LAYER: u32 = 3;

pub type Properties<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Fbx {
    pub objects: Vec<String>,
    pub links: Vec<String>,
    pub settings: Vec<(&'static str, &'static str)>,
    /// The program that the file names as its writer.
    pub application: &'static str,
    /// The layer that gets new keys.
    pub layer: u32,
}

impl Fbx {
    /// `range` is the take's first and last frame, if it states them.
    pub fn new(range: Option<[u64; 2]>) -> Self {
        let times = range.map(|range| range.map(|frame| (frame * FRAME).to_string()));
        let stated = times.as_ref().map(|[start, stop]| properties(&[("LocalStart", start), ("LocalStop", stop)]));
        let objects = vec![
            square(1.0, 1),
            object("AnimationStack", TAKE, "take", "", &stated.unwrap_or_default()),
            object("AnimationLayer", BASE_LAYER, "base", "", ""),
        ];
        let links = vec![format!("{BASE_LAYER},{TAKE}")];
        Self { objects, links, settings: METRES.to_vec(), application: "Maya", layer: BASE_LAYER }
    }

    pub fn add(&mut self, kind: &str, name: &str, class: &str, body: &str) -> u32 {
        let id = self.objects.len() as u32 + 1;
        self.objects.push(object(kind, id, name, class, body));
        id
    }

    pub fn link(&mut self, child: u32, parent: u32) {
        self.links.push(format!("{child},{parent}"));
    }

    pub fn link_to(&mut self, child: u32, parent: u32, property: &str) {
        self.links.push(format!("{child},{parent},\"{property}\""));
    }

    /// The parent 0 is the scene's root.
    pub fn node(&mut self, name: &str, parent: u32, list: Properties) -> u32 {
        let node = self.add("Model", name, "Null", &properties(list));
        self.link(node, parent);
        node
    }

    pub fn attribute(&mut self, node: u32, class: &str, list: Properties) -> u32 {
        let attribute = self.add("NodeAttribute", "", class, &properties(list));
        self.link(attribute, node);
        attribute
    }

    /// Adds a joint with Maya's segment scale compensation.
    pub fn joint(&mut self, name: &str, parent: u32, [x, y, z]: [f32; 3]) -> u32 {
        let joint = self.node(name, parent, &[("Lcl Translation", &format!("{x},{y},{z}")), ("InheritType", "2")]);
        self.attribute(joint, "LimbNode", &[]);
        joint
    }

    pub fn mesh(&mut self, name: &str, parent: u32, list: Properties) -> u32 {
        let node = self.node(name, parent, list);
        self.link(SQUARE, node);
        node
    }

    /// Binds the square evenly to joints. Each is given with its place at that time, and `mesh_at` is the mesh's.
    pub fn skin(&mut self, method: &str, mesh_at: Vec3, joints: &[(u32, Vec3)]) {
        let skin = self.add("Deformer", "", "Skin", &format!("SkinningType: \"{method}\"\n"));
        self.link(skin, SQUARE);
        for &(joint, joint_at) in joints {
            let matrix = |name: &str, offset: Vec3| array(name, Mat4::from_translation(offset).to_cols_array());
            let weights = array("Indexes", 0..4) + &array("Weights", [1.0 / joints.len() as f32; 4]);
            let body = weights + &matrix("Transform", mesh_at - joint_at) + &matrix("TransformLink", joint_at);
            let cluster = self.add("Deformer", "", "Cluster", &body);
            self.link(cluster, skin);
            self.link(joint, cluster);
        }
    }

    /// Keys a number, or one axis of a vector as in `Lcl Scaling.X`. Its other axes are then 1 for a scale, else 0.
    pub fn keys(&mut self, target: u32, property: &str, keys: &[(u64, f32)]) {
        self.curve(target, property, keys, LINEAR, "");
    }

    /// `infinity` is the file's letter for what the curve does before and after its keys.
    pub fn curve(&mut self, target: u32, property: &str, keys: &[(u64, f32)], flags: u32, infinity: &str) {
        let (property, axes) = property.split_once('.').unwrap_or((property, "X"));
        let others = if property == "Lcl Scaling" { "1" } else { "0" };
        let holder =
            self.add("AnimationCurveNode", "", "", &properties(&["d|X", "d|Y", "d|Z"].map(|axis| (axis, others))));
        self.link(holder, self.layer);
        self.link_to(holder, target, property);
        let mut body = array("KeyTime", keys.iter().map(|key| key.0 * FRAME))
            + &array("KeyValueFloat", keys.iter().map(|key| key.1))
            + &array("KeyAttrFlags", [flags])
            + &array("KeyAttrDataFloat", [0; 4])
            + &array("KeyAttrRefCount", [keys.len()]);
        if !infinity.is_empty() {
            body += &["Pre", "Post"]
                .map(|end| format!("{end}-Extrapolation: {{\nType: {infinity}\nRepetition: -1\n}}\n"))
                .concat();
        }
        for axis in axes.chars() {
            let curve = self.add("AnimationCurve", "", "", &body);
            self.link_to(curve, holder, &format!("d|{axis}"));
        }
    }

    /// Adds a person in a T-pose with Mixamo's names after `prefix`. Gives the hips, then the other joints.
    pub fn person(&mut self, prefix: &str, parent: u32) -> Vec<u32> {
        let hips = self.joint(&format!("{prefix}Hips"), parent, [0.0, 0.95, 0.0]);
        let spine = self.joint(&format!("{prefix}Spine"), hips, [0.0, 0.35, 0.0]);
        let mut joints = vec![hips, spine, self.joint(&format!("{prefix}Head"), spine, [0.0, 0.3, 0.0])];
        let arm = [("Arm", [0.18, 0.15, 0.0]), ("ForeArm", [0.28, 0.0, 0.0]), ("Hand", [0.26, 0.0, 0.0])];
        let leg = [("UpLeg", [0.09, -0.03, 0.0]), ("Leg", [0.0, -0.43, 0.0]), ("Foot", [0.0, -0.41, 0.0])];
        for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
            for (mut parent, limb) in [(spine, arm), (hips, leg)] {
                for (name, [x, y, z]) in limb {
                    parent = self.joint(&format!("{prefix}{side}{name}"), parent, [x * sign, y, z]);
                    joints.push(parent);
                }
            }
        }
        joints
    }

    pub fn text(&self) -> String {
        let links: Vec<&str> = self.links.iter().map(String::as_str).collect();
        let writer = properties(&[("Original|ApplicationName", &format!("\"{}\"", self.application))]);
        let header = format!("FBXVersion: 7500\nSceneInfo: \"SceneInfo::GlobalInfo\", \"UserData\" {{\n{writer}}}\n");
        file(&self.settings, &self.objects, &links).replacen("FBXVersion: 7500\n", &header, 1)
    }

    pub fn bake(&self, overrides: &[&str]) -> Shot {
        shot(Folder::new().write("a.fbx", self.text()), overrides)
    }

    pub fn inspect(&self, arguments: &str) -> serde_json::Value {
        let folder = Folder::new();
        folder.write("a.fbx", self.text());
        folder.json(&format!("inspect a.fbx --json {arguments}"))
    }
}

/// The index of the left upper arm in what `Fbx::person` gives.
pub const LEFT_ARM: usize = 3;
