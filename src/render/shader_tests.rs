//! Checks the shader variants that the passes list, without a device.

use super::device::{PipelineSpec, Shader};
use super::layout::FrameUniforms;
use super::passes::all_pipelines;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use wgpu::naga::valid::{ModuleInfo, ValidationFlags, Validator};
use wgpu::naga::{self, Module, ShaderStage};

/// Parses and validates each distinct shader of the pipelines.
fn parse_shaders(pipelines: &[PipelineSpec]) -> HashMap<&Shader, (Module, ModuleInfo)> {
    let parse = |source: String| {
        let module =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let validated = Validator::new(ValidationFlags::all(), Default::default()).validate(&module);
        let info = validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        (module, info)
    };
    let shaders: HashSet<&Shader> = pipelines.iter().map(|pipeline| &pipeline.shader).collect();
    shaders.into_iter().map(|shader| (shader, parse(shader.source()))).collect()
}

fn entry_points(pipeline: &PipelineSpec) -> impl Iterator<Item = (ShaderStage, &'static str)> {
    let fragment = pipeline.fragment_entry.map(|name| (ShaderStage::Fragment, name));
    [(ShaderStage::Vertex, pipeline.vertex_entry)].into_iter().chain(fragment)
}

#[test]
fn every_shader_is_valid_and_agrees_on_the_size_of_the_uniforms() {
    for (module, _) in parse_shaders(&all_pipelines()).values() {
        let (_, frame) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Frame")).unwrap();
        assert_eq!(frame.inner.size(module.to_ctx()) as usize, size_of::<FrameUniforms>());
    }
}

/// This fails for a new pass, entry point or override until the pass lists variants that use it.
#[test]
fn the_variants_use_every_pass_entry_point_and_override() {
    let pipelines = all_pipelines();
    let modules = parse_shaders(&pipelines);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/render/passes");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for pass in files.filter(|path| !path.ends_with("mod.rs")) {
        let text = std::fs::read_to_string(pass.with_extension("wgsl")).unwrap();
        let variants: Vec<_> = pipelines.iter().filter(|pipeline| pipeline.shader.source().contains(&text)).collect();
        assert!(!variants.is_empty(), "{pass:?} is missing from `all_pipelines`");
        let used_entries: HashSet<_> = variants.iter().flat_map(|pipeline| entry_points(pipeline)).collect();
        let used_values: HashSet<_> = variants
            .iter()
            .flat_map(|pipeline| &pipeline.overrides)
            .map(|&(name, value)| (name, value.to_bits()))
            .collect();
        for (module, _) in variants.iter().map(|pipeline| &modules[&pipeline.shader]) {
            for entry in &module.entry_points {
                assert!(
                    used_entries.contains(&(entry.stage, &entry.name)),
                    "no variant of {pass:?} uses {}",
                    entry.name
                );
            }
            for name in module.overrides.iter().filter_map(|(_, declared)| declared.name.as_deref()) {
                let values = used_values.iter().filter(|(used, _)| *used == name).count();
                assert!(values >= 2, "the variants of {pass:?} do not vary {name}");
            }
        }
    }
}

/// Lavapipe accepts some SPIR-V that the Vulkan specification forbids, so Khronos's `spirv-val` is the judge here.
#[cfg(target_os = "linux")]
mod vulkan {
    use super::*;
    use naga::back::{pipeline_constants, spv};
    use rayon::prelude::*;
    use std::io::Write;
    use std::process::Command;

    /// These are the oldest and the newest Vulkan, with the version of SPIR-V that wgpu writes for each.
    const TARGETS: [(&str, (u8, u8)); 2] = [("vulkan1.0", (1, 0)), ("vulkan1.3", (1, 6))];

    /// One stage of a pipeline.
    #[derive(PartialEq, Eq, Hash)]
    struct StageVariant<'a> {
        shader: &'a Shader,
        entry: (ShaderStage, &'static str),
        /// The values are the bits of their `f64`s.
        overrides: Vec<(&'static str, u64)>,
    }

    impl StageVariant<'_> {
        /// Compiles as wgpu's Vulkan backend does for a module without run-time checks, once for each target.
        fn compile(&self, (module, info): &(Module, ModuleInfo)) -> [(&'static str, Vec<u32>); 2] {
            let overrides =
                self.overrides.iter().map(|&(name, bits)| (name.to_owned(), f64::from_bits(bits))).collect();
            let (module, info) =
                pipeline_constants::process_overrides(module, info, Some(self.entry), &overrides).unwrap();
            let stage = spv::PipelineOptions { shader_stage: self.entry.0, entry_point: self.entry.1.to_owned() };
            TARGETS.map(|(target, lang_version)| {
                let options = spv::Options {
                    lang_version,
                    flags: spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::FORCE_POINT_SIZE,
                    force_loop_bounding: false,
                    emit_int_div_checks: false,
                    ..Default::default()
                };
                (target, spv::write_vec(&module, &info, &options, Some(&stage)).unwrap())
            })
        }
    }

    /// Gives `spirv-val`'s complaint, if it has one.
    fn spirv_val(target: &str, words: &[u32]) -> Option<String> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytemuck::cast_slice(words)).unwrap();
        let output = Command::new("spirv-val").args(["--target-env", target]).arg(file.path()).output();
        let output = output.expect("spirv-val is needed: `scripts/setup spirv-tools` installs it");
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    }

    #[test]
    fn every_variant_compiles_to_valid_spirv() {
        let pipelines = all_pipelines();
        let modules = parse_shaders(&pipelines);
        let mut variants = HashSet::new();
        for pipeline in &pipelines {
            for entry in entry_points(pipeline) {
                let overrides = pipeline.overrides.iter().map(|&(name, value)| (name, value.to_bits())).collect();
                variants.insert(StageVariant { shader: &pipeline.shader, entry, overrides });
            }
        }
        // Many variants compile to the same words, and those are validated once.
        let binaries: HashMap<_, _> = variants
            .par_iter()
            .flat_map_iter(|variant| variant.compile(&modules[variant.shader]).map(|binary| (binary, variant)))
            .collect();
        let complaint = binaries.par_iter().find_map_any(|((target, words), variant)| {
            let complaint = spirv_val(target, words)?;
            Some(format!("{:?} with {:?} is not valid for {target}:\n{complaint}", variant.entry, variant.overrides))
        });
        if let Some(complaint) = complaint {
            panic!("{complaint}");
        }
    }
}
