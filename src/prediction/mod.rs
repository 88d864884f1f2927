//! A client's copy of an entity, which predicts its own calls and follows a server's packets.

mod error;
mod history;
mod matching;
mod packet;
mod predicted_set;
mod replay;

pub use error::PredictionError;
pub use packet::Packet;
pub use predicted_set::PredictedSet;
