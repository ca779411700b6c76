//! Wrappers that join contracts to the traits of other crates, and to stored values.

mod checked;
#[cfg(feature = "garde")]
pub(crate) mod garde;
#[cfg(feature = "checked-schema")]
mod json_schema;
#[cfg(feature = "schemars")]
mod schemars;
mod stored;

pub use self::checked::Checked;
#[cfg(all(feature = "garde", feature = "schemars"))]
pub use self::schemars::Garde;
#[cfg(feature = "schemars")]
pub use self::schemars::Schemars;
