//! Checks the shader variants that the passes list, without a device.

use super::layout::FrameUniforms;
use super::passes::all_pipelines;
use std::collections::HashSet;
use wgpu::naga;

#[test]
fn every_shader_is_valid_and_agrees_on_the_size_of_the_uniforms() {
    let shaders: HashSet<_> = all_pipelines().into_iter().map(|pipeline| pipeline.shader).collect();
    for shader in shaders {
        let source = shader.source();
        let module =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let (_, frame) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Frame")).unwrap();
        assert_eq!(frame.inner.size(module.to_ctx()) as usize, size_of::<FrameUniforms>());
    }
}
