//! Plants faults in the weights of a rig, by way of its exported `.glb`.

use crate::support::*;
use glam::Vec3;
use serde_json::{Value, json};
use std::path::Path;

/// A vertex's joints, by their index in the skin, with their weights.
type Weights = Vec<(u16, f32)>;

/// A rig whose first primitive can be edited.
#[derive(Clone)]
pub struct Rig {
    json: Value,
    binary: Vec<u8>,
    /// The positions of the first primitive and of the joints are in the world, at rest.
    pub positions: Vec<Vec3>,
    pub weights: Vec<Weights>,
    joints: Vec<(String, Vec3)>,
    size: f32,
}

/// A knee or an elbow.
pub struct Hinge {
    joints: [u16; 2],
    pivot: Vec3,
    along: Vec3,
    /// The direction in which the knee or the elbow points.
    outer: Vec3,
    radius: f32,
}

fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Rig {
    pub fn of(model: &Path) -> Self {
        let folder = Folder::new();
        folder.command("export --set actor.main.clip=false -o a.glb").arg(model).assert().success();
        let bytes = folder.read("a.glb");
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let json: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
        let shot = shot(folder.path("a.glb"), &[]);
        let frame = shot.frames().as_slice()[0];
        let name =
            |node: &Value| json["nodes"][node.as_u64().unwrap() as usize]["name"].as_str().unwrap_or("").to_owned();
        let place = |name: &str| shot.frame(frame).unwrap().joint("main", name).map_or(Vec3::NAN, Vec3::from);
        let joints =
            list(&json["skins"][0]["joints"]).iter().map(name).map(|name| (name.clone(), place(&name))).collect();
        let positions = vertices(&shot, frame);
        let size = positions.iter().map(|position| position.y).fold(0.0, f32::max);
        let mut rig =
            Self { json, binary: bytes[28 + length..].to_vec(), positions, weights: Vec::new(), joints, size };
        let slots: Vec<[u16; 4]> = rig.attribute("JOINTS_0");
        let shares: Vec<[f32; 4]> = rig.attribute("WEIGHTS_0");
        let pairs =
            |(slots, shares): ([u16; 4], [f32; 4])| slots.into_iter().zip(shares).filter(|pair| pair.1 > 0.0).collect();
        rig.weights = slots.into_iter().zip(shares).map(pairs).collect();
        rig.positions.truncate(rig.weights.len());
        rig
    }

    fn primitive(&self) -> &Value {
        &self.json["meshes"][0]["primitives"][0]
    }

    fn attribute<T: bytemuck::Pod>(&self, name: &str) -> Vec<T> {
        self.read(&self.primitive()["attributes"][name])
    }

    fn read<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let accessor = &self.json["accessors"][accessor.as_u64().unwrap() as usize];
        let view = &self.json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        bytemuck::pod_collect_to_vec(&self.binary[start..start + length])
    }

    fn add<T: bytemuck::Pod>(&mut self, items: &[T], component: u32, kind: &str) -> Value {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(items) });
        self.binary.extend(bytemuck::cast_slice(items));
        let mut push = |key: &str, value: Value| {
            let items = self.json[key].as_array_mut().unwrap();
            items.push(value);
            items.len() - 1
        };
        let view = push("bufferViews", view);
        push("accessors", json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": kind }))
            .into()
    }

    fn add_weights(&mut self, weights: &[Weights], attributes: &mut Value) {
        for set in 0..2 {
            let four =
                |weights: &Weights| [0, 1, 2, 3].map(|at| weights.get(4 * set + at).copied().unwrap_or_default());
            let slots: Vec<_> = weights.iter().map(|weights| four(weights).map(|pair| pair.0)).collect();
            let shares: Vec<_> = weights.iter().map(|weights| four(weights).map(|pair| pair.1)).collect();
            attributes[format!("JOINTS_{set}")] = self.add(&slots, 5123, "VEC4");
            attributes[format!("WEIGHTS_{set}")] = self.add(&shares, 5126, "VEC4");
        }
    }

    pub fn glb(mut self) -> Vec<u8> {
        let mut attributes = self.primitive()["attributes"].clone();
        self.add_weights(&self.weights.clone(), &mut attributes);
        self.json["meshes"][0]["primitives"][0]["attributes"] = attributes;
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        [
            &b"glTF"[..],
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    /// Lists the triangles in the opposite order, so that the mesh is no longer matched by its vertices' numbers.
    pub fn reverse_triangles(&mut self) {
        let mut triangles: Vec<[u32; 3]> = self.read(&self.primitive()["indices"]);
        triangles.reverse();
        self.json["meshes"][0]["primitives"][0]["indices"] = self.add(triangles.as_flattened(), 5125, "SCALAR");
    }

    /// `outer` is 1 for a knee, which points to the front, and -1 for an elbow.
    pub fn hinge(&self, names: [&str; 2], outer: f32) -> Hinge {
        let slots = names.map(|name| self.joints.iter().position(|joint| joint.0 == name).expect(name));
        let [top, pivot] = slots.map(|slot| self.joints[slot].1);
        let along = (pivot - top).normalize();
        let mut hinge = Hinge {
            joints: slots.map(|slot| slot as u16),
            pivot,
            along,
            outer: Vec3::Z * outer,
            radius: 0.05 * self.size,
        };
        let near = self.near(&hinge, 1.0);
        let across = near.iter().map(|&(vertex, _)| (self.positions[vertex] - pivot).reject_from(along).length());
        hinge.radius = across.sum::<f32>() / near.len() as f32;
        hinge
    }

    /// The limb's vertices within `reach` radii of the hinge, each with its distance down the limb in radii.
    fn near(&self, hinge: &Hinge, reach: f32) -> Vec<(usize, f32)> {
        let on_limb = (0..self.weights.len()).filter(|&vertex| {
            self.weights[vertex].iter().filter(|pair| hinge.joints.contains(&pair.0)).map(|pair| pair.1).sum::<f32>()
                > 0.7
        });
        let placed =
            on_limb.map(|vertex| (vertex, (self.positions[vertex] - hinge.pivot).dot(hinge.along) / hinge.radius));
        placed.filter(|(_, down)| down.abs() < reach).collect()
    }

    fn lower_weight(&self, hinge: &Hinge, vertex: usize) -> f32 {
        self.weights[vertex].iter().find(|pair| pair.0 == hinge.joints[1]).map_or(0.0, |pair| pair.1)
    }

    /// Sets the lower joint's weight. `weight` takes the distance down the limb, the direction from the bone and the
    /// old weight. Gives the vertices that changed.
    fn repaint(&mut self, hinge: &Hinge, weight: impl Fn(f32, Vec3, f32) -> f32) -> Vec<usize> {
        let mut changed = Vec::new();
        for (vertex, down) in self.near(hinge, 4.5) {
            let old = self.lower_weight(hinge, vertex);
            let new = weight(down, (self.positions[vertex] - hinge.pivot).reject_from(hinge.along).normalize(), old);
            if (new - old).abs() > 1e-4 {
                self.weights[vertex] = vec![(hinge.joints[0], 1.0 - new), (hinge.joints[1], new)];
                changed.push(vertex);
            }
        }
        changed
    }

    /// The vertices round a random one.
    fn patch(&self, random: &mut impl FnMut() -> f32) -> Vec<usize> {
        let center = self.positions[(random().abs() * (self.positions.len() - 1) as f32) as usize];
        (0..self.positions.len())
            .filter(|&vertex| self.positions[vertex].distance(center) < 0.022 * self.size)
            .collect()
    }

    /// Gives the vertices of the first primitive that have the fault.
    pub fn plant(&mut self, kind: &str, hinge: &Hinge, random: &mut impl FnMut() -> f32) -> Vec<usize> {
        let amount = 0.85 + 0.15 * random();
        // This is a soft tongue of the lower joint's weight, up one side of the upper limb.
        let tongue = |side: Vec3| {
            move |down: f32, out: Vec3, old: f32| {
                old.max(amount * smooth((down + 4.5) / 2.0) * smooth(out.dot(side) * 1.2))
            }
        };
        match kind {
            "stray" => {
                let patch = self.patch(random);
                let is_far =
                    |joint: &(usize, &(String, Vec3))| joint.1.1.distance(self.positions[patch[0]]) > 0.3 * self.size;
                let far: Vec<usize> = self.joints.iter().enumerate().filter(is_far).map(|joint| joint.0).collect();
                let joint = far[(random().abs() * (far.len() - 1) as f32) as usize] as u16;
                let share = if random() > 0.0 { 1.0 } else { 0.15 + 0.5 * random().abs() };
                for &vertex in &patch {
                    self.weights[vertex].iter_mut().for_each(|pair| pair.1 *= 1.0 - share);
                    self.weights[vertex].truncate(3);
                    self.weights[vertex].push((joint, share));
                }
                patch
            }
            "unweighted" => {
                let patch = self.patch(random);
                patch.iter().for_each(|&vertex| self.weights[vertex].clear());
                patch
            }
            "rigid" => self.repaint(hinge, |_, _, old| old.round()),
            "bulge" => self.repaint(hinge, tongue(hinge.outer)),
            "collapse" => self.repaint(hinge, tongue(-hinge.outer)),
            "stretch" => {
                let side = hinge.along.cross(hinge.outer);
                self.repaint(
                    hinge,
                    |down, out, old| if down > -3.5 * amount && out.dot(side) > 0.8 { 1.0 } else { old },
                )
            }
            "asymmetry" => self.repaint(hinge, |down, _, _| smooth(0.5 + (down - 0.8 * amount) / 3.0)),
            "influences" => {
                let mut nearest: Vec<u16> = (0..self.joints.len() as u16)
                    .filter(|&slot| self.joints[slot as usize].1.y > 0.2 * self.size)
                    .collect();
                let center = self.joints[hinge.joints[0] as usize].1;
                nearest.sort_by_key(|&slot| (1e4 * self.joints[slot as usize].1.distance(center)) as u32);
                let mut changed = Vec::new();
                for (vertex, position) in self.positions.iter().enumerate() {
                    let share = 0.04 * smooth(1.0 - position.distance(center) / (0.12 * self.size));
                    if share > 0.0 {
                        let added = nearest
                            .iter()
                            .take(6)
                            .filter(|slot| self.weights[vertex].iter().all(|pair| pair.0 != **slot));
                        let added: Vec<_> = added.map(|&slot| (slot, share)).collect();
                        self.weights[vertex].extend(added);
                        changed.push(vertex);
                    }
                }
                changed
            }
            _ => self.add_sleeve(hinge, amount),
        }
    }

    /// A second layer round the hinge, which blends over a longer way than the skin, and so sinks into it.
    fn add_sleeve(&mut self, hinge: &Hinge, amount: f32) -> Vec<usize> {
        let near = self.near(hinge, 3.0);
        let mut weights = self.weights.clone();
        let mut is_near = vec![false; weights.len()];
        for &(vertex, down) in &near {
            let lower = smooth(0.5 + down / (7.0 * amount));
            weights[vertex] = vec![(hinge.joints[0], 1.0 - lower), (hinge.joints[1], lower)];
            is_near[vertex] = true;
        }
        let own: Vec<Vec3> = self.attribute("POSITION");
        let units = own[0].distance(own[own.len() / 2]) / self.positions[0].distance(self.positions[own.len() / 2]);
        let mut normals = std::collections::HashMap::<_, Vec3>::new();
        let key = |position: Vec3| position.to_array().map(f32::to_bits);
        for (position, normal) in own.iter().zip(self.attribute::<Vec3>("NORMAL")) {
            *normals.entry(key(*position)).or_default() += normal;
        }
        let lifted: Vec<Vec3> =
            own.iter().map(|&at| at + normals[&key(at)].normalize_or_zero() * 0.002 * self.size * units).collect();
        let mut triangles: Vec<[u32; 3]> = self.read(&self.primitive()["indices"]);
        triangles.retain(|corners| corners.iter().all(|&corner| is_near[corner as usize]));
        let used: Vec<usize> = near.iter().map(|&(vertex, _)| vertex).collect();
        let corners: Vec<u32> = triangles
            .as_flattened()
            .iter()
            .map(|&corner| used.binary_search(&(corner as usize)).unwrap() as u32)
            .collect();
        let positions: Vec<Vec3> = used.iter().map(|&vertex| lifted[vertex]).collect();
        let mut attributes = json!({ "POSITION": self.add(&positions, 5126, "VEC3") });
        self.add_weights(&used.iter().map(|&vertex| weights[vertex].clone()).collect::<Vec<_>>(), &mut attributes);
        let sleeve = json!({ "attributes": attributes, "indices": self.add(&corners, 5125, "SCALAR") });
        self.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(sleeve);
        used
    }
}
