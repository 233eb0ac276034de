//! A function from colours to colours.

use glam::Vec4;
use std::sync::Arc;

type Function = dyn Fn(&mut [[f32; 4]]) + Send + Sync;

/// It takes many colours at once, because each call has a cost of its own.
#[derive(Clone)]
pub struct ColorTransform(Arc<Function>);

impl ColorTransform {
    pub fn new(function: impl Fn(&mut [[f32; 4]]) + Send + Sync + 'static) -> Self {
        Self(Arc::new(function))
    }

    /// The colours must have straight alpha, which stays as it is.
    pub fn apply(&self, colors: &mut [Vec4]) {
        /// This many colours stay in the processor's first cache through all steps of a transform.
        const BATCH: usize = 256;
        for batch in colors.chunks_mut(BATCH) {
            let mut opaque = [[0.0; 4]; BATCH];
            let opaque = &mut opaque[..batch.len()];
            for (copy, color) in opaque.iter_mut().zip(&*batch) {
                *copy = color.with_w(1.0).into();
            }
            self.0(opaque);
            for (color, &changed) in batch.iter_mut().zip(&*opaque) {
                *color = Vec4::from(changed).with_w(color.w);
            }
        }
    }
}

impl std::fmt::Debug for ColorTransform {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("ColorTransform")
    }
}
