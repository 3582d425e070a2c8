//! What two optional services add to a reminder: Open-Meteo's weather, and a local model's wording.
//! No hook call sends a request.

pub mod draft;
pub mod filter;
pub mod http;
pub mod ollama;
pub mod places;
pub mod weather;
