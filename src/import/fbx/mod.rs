//! FBX and OBJ, through `ufbx`. Pivots and pre-rotations come baked into plain transforms, and the
//! inheritance of scale that a matrix product cannot express comes as helper nodes.

mod animation;
mod camera;
mod material;
mod mesh;

use crate::base::diagnostic::{Error, Result, Warning, Warnings, ensure};
use crate::base::files;
use crate::base::limits::{self, check_numbers};
use crate::base::math::{Transform, unit_quat};
use crate::base::time::Rate;
use crate::import::Purpose;
use crate::import::texture;
use crate::model::{Basis, Model, Morph, Node, Part, Skeleton};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::path::Path;

/// ufbx may use this many bytes for each of the file's, so that a small file cannot claim all memory.
const MEMORY_PER_BYTE: usize = 400;
const LEAST_MEMORY: usize = 256 << 20;

fn allocator(file_bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: file_bytes.saturating_mul(MEMORY_PER_BYTE).clamp(LEAST_MEMORY, 16 << 30),
        ..Default::default()
    }
}

fn load(purpose: Purpose, bytes: &[u8], file_format: ufbx::FileFormat, materials: &[u8]) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        file_format,
        temp_allocator: allocator(bytes.len()),
        result_allocator: allocator(bytes.len()),
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        generate_missing_normals: purpose == Purpose::Showing,
        use_blender_pbr_material: true,
        node_depth_limit: limits::NESTING.max as u32,
        obj_mtl_data: if materials.is_empty() { Default::default() } else { materials.into() },
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| failure(&error))
}

fn failure(error: &ufbx::Error) -> Error {
    let cause = match error.type_ {
        ufbx::ErrorType::TruncatedFile => "the file is cut off".to_owned(),
        ufbx::ErrorType::MemoryLimit => "the file claims far more data than it holds".to_owned(),
        ufbx::ErrorType::NodeDepthLimit => format!("its nodes nest deeper than the limit of {}", limits::NESTING.max),
        _ => format!("the file is damaged or cut off ({})", format!("{} {}", error.description, error.info()).trim()),
    };
    Error::input(cause)
}

pub fn read_fbx(purpose: Purpose, bytes: Vec<u8>, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let is_binary = bytes.starts_with(b"Kaydara FBX");
    let bytes = if is_binary { bytes } else { files::decode_legacy_text(bytes)?.into_bytes() };
    let scene = load(purpose, &bytes, ufbx::FileFormat::Fbx, &[])?;
    ensure!(scene.nodes.len() > 1, "the file holds no nodes: it is empty, cut off or not FBX");
    // ufbx reads text up to wherever it stops, which would pass half a rig as whole.
    ensure!(
        is_binary || bytes.iter().rposition(|&byte| byte == b'}') > bytes.iter().rposition(|&byte| byte == b'{'),
        "the file is cut off"
    );
    let rate = Rate::from_fps(scene.settings.frames_per_second).ok();
    let mut model = Model { rate, basis: basis(&scene.settings)?, ..Model::default() };
    let node_index = convert(&scene, path, &mut model, warnings)?;
    model.cameras = camera::read_all(&scene, &node_index)?;
    animation::read_all(&scene, &node_index, &mut model, allocator(bytes.len()).memory_limit)?;
    Ok(model)
}

pub fn read_obj(purpose: Purpose, bytes: Vec<u8>, path: &Path, warnings: &mut Warnings) -> Result<Model> {
    let text = files::decode_legacy_text(bytes)?;
    let (mut model, mut materials) = (Model::default(), String::new());
    for name in text.lines().filter_map(|line| line.trim_start().strip_prefix("mtllib")).map(str::trim) {
        // One name with spaces in it, or several names.
        let whole = texture::locate(path, name).map(|file| vec![file]);
        match whole.or_else(|| name.split_whitespace().map(|name| texture::locate(path, name)).collect()) {
            Some(found) => {
                for file in found {
                    materials += &(files::decode_legacy_text(files::read_bytes(&file)?)? + "\n");
                    model.files.push(file);
                }
            }
            None => warnings
                .push(Warning::new(format!("the material file `{name}` does not exist, so the model is plain grey"))),
        }
    }
    let scene = load(purpose, text.as_bytes(), ufbx::FileFormat::Obj, materials.as_bytes())?;
    convert(&scene, path, &mut model, warnings)?;
    ensure!(!model.parts.is_empty(), "the file holds no faces");
    Ok(model)
}

/// Fills in the nodes, morphs and parts, and gives each ufbx node's index in the skeleton.
fn convert(scene: &ufbx::Scene, path: &Path, model: &mut Model, warnings: &mut Warnings) -> Result<Vec<usize>> {
    let mut nodes = Vec::new();
    for node in &scene.nodes {
        let rest = transform(&node.local_transform)
            .map_err(|error| error.context(format!("the transform of `{}`", node.element.name)))?;
        let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
        nodes.push(Node {
            is_joint: node.bone.is_some(),
            visible: node.visible,
            ..Node::new(&*node.element.name, parent, rest)
        });
    }
    for bone in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        let owner = bone.parent.as_ref().filter(|_| bone.is_scale_helper).unwrap_or(bone);
        nodes[owner.element.typed_id as usize].is_joint = true;
    }
    // Some exporters write a clip's joints as plain nulls.
    if scene.meshes.is_empty() && !nodes.iter().any(|node| node.is_joint) {
        let is_null =
            |node: &ufbx::Node| !node.is_root && !node.is_scale_helper && node.camera.is_none() && node.light.is_none();
        nodes
            .iter_mut()
            .zip(&scene.nodes)
            .for_each(|(node, source)| node.is_joint = is_null(source) && scene.cameras.is_empty());
    }
    let (skeleton, node_index) = Skeleton::build(nodes)?;
    model.skeleton = skeleton;
    model.morphs = scene
        .blend_channels
        .iter()
        .map(|channel| Morph { name: channel.element.name.to_string(), rest: channel.weight as f32 })
        .collect();
    check_numbers(&model.morphs.iter().map(|morph| morph.rest).collect::<Vec<_>>())?;

    let mut materials = material::Materials::new(path, &mut model.files, warnings);
    let mut meshes = mesh::Meshes::default();
    let mut vertex_count = 0;
    for node in &scene.nodes {
        let Some(source) = &node.mesh else { continue };
        let name = Some(&*node.element.name).filter(|name| !name.is_empty()).unwrap_or("mesh");
        let in_mesh = |error: Error| error.context(format!("the mesh of `{name}`"));
        let (index, node_from_mesh) =
            (node_index[node.element.typed_id as usize], affine(&node.geometry_to_node).map_err(in_mesh)?);
        let skin = mesh::read_skin(source, &node_index, (index, node_from_mesh)).map_err(in_mesh)?;
        for mesh in meshes.read(source, node, &mut materials).map_err(in_mesh)? {
            vertex_count = limits::VERTICES.check(vertex_count + mesh.vertices.positions.len())?;
            model.parts.push(Part { skin: skin.clone(), node_from_mesh, ..Part::rigid(name, index, mesh) });
        }
    }
    let skipped = [
        ("NURBS surfaces", scene.nurbs_surfaces.len()),
        ("geometry caches", scene.cache_deformers.len()),
        ("lines and points", scene.meshes.iter().map(|mesh| mesh.num_line_faces + mesh.num_point_faces).sum()),
        (
            "skins after a mesh's first",
            scene.meshes.iter().map(|mesh| mesh.skin_deformers.len().saturating_sub(1)).sum(),
        ),
    ];
    for (what, count) in skipped.into_iter().filter(|(_, count)| *count > 0) {
        warnings.push(Warning::new(format!("{what} are ignored ({count} here)")));
    }
    Ok(node_index)
}

fn basis(settings: &ufbx::SceneSettings) -> Result<Basis> {
    let unit = settings.unit_meters as f32;
    ensure!((1e-9..=1e6).contains(&unit), "a unit of {unit} m makes no sense");
    // The axes are numbered +X, -X, +Y, and so on.
    let direction = |axis: ufbx::CoordinateAxis| {
        Vec3::AXES
            .get(axis as usize / 2)
            .map(|direction| *direction * if (axis as usize).is_multiple_of(2) { 1.0 } else { -1.0 })
    };
    let axes =
        direction(settings.axes.up).zip(direction(settings.axes.front)).filter(|(up, front)| up.dot(*front) == 0.0);
    let upright = axes.map_or(Quat::IDENTITY, |(up, front)| {
        Quat::from_mat3(&Mat3::from_cols(up.cross(front), up, front).transpose())
    });
    Ok(Basis { unit, upright, guessed: false })
}

fn vector(value: ufbx::Vec3) -> Vec3 {
    glam::dvec3(value.x, value.y, value.z).as_vec3()
}

fn quaternion(value: ufbx::Quat) -> Quat {
    glam::dquat(value.x, value.y, value.z, value.w).as_quat()
}

fn transform(source: &ufbx::Transform) -> Result<Transform> {
    let (translation, rotation, scale) =
        (vector(source.translation), quaternion(source.rotation), vector(source.scale));
    [translation.as_ref().as_slice(), rotation.as_ref(), scale.as_ref()].into_iter().try_for_each(check_numbers)?;
    Ok(Transform { translation, rotation: unit_quat(rotation), scale })
}

fn affine(m: &ufbx::Matrix) -> Result<Affine3A> {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23].map(|value| value as f32);
    check_numbers(&columns).map(|()| Affine3A::from_cols_array(&columns))
}
