//! Links between a laptop and its servers, over a command's standard input and output. `docs/links.md` has the protocol.

mod channel;
pub mod client;
mod session;
mod ssh;

pub use session::serve;
