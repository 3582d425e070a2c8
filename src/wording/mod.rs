//! Everything that people read in their own language, rendered from `templates/`.

mod breaks;
pub mod chart;
mod effects;
pub mod messages;
pub mod preview;
pub mod reminder;
mod render;
mod settings;
mod stats;
pub mod template_check;

pub use render::{Fault, Renderer};
