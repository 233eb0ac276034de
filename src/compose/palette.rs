//! The colours that several overlays share.

use crate::base::color::Color;

/// What was animated is blue, and is marked with discs.
pub const ANIMATED: Color = Color::hex(0x4D_A8FF);
/// What physics demands is red, and is marked with diamonds. Faults are red too.
pub const PHYSICAL: Color = Color::hex(0xFF_5A4A);
pub const TEXT: Color = Color::hex(0xEC_EEF0);
pub const GREEN: Color = Color::hex(0x7B_E08A);
pub const YELLOW: Color = Color::hex(0xFF_D23F);
pub const PALE_YELLOW: Color = Color::hex(0xFF_D966);
pub const ORANGE: Color = Color::hex(0xFF_B340);
pub const VIOLET: Color = Color::hex(0xE0_8AE8);
pub const TEAL: Color = Color::hex(0x5F_E0C8);
