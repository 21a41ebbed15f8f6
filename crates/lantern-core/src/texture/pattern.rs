//! x
/// x
pub enum Pattern {}
