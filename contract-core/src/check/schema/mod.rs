//! The `schema` layer as far as a shape decides it: reading an answer as a Rust type, and reading
//! strict spellings back.
//!
//! There are two readings, and they must agree.
//!
//! - [`full`] is the full reading. It takes any answer, and explains every fault.
//! - [`one_pass`] accepts the common replies quickly, and hands all others to the full reading.
//!
//! [`debris`] finds the strings that are valid JSON, and still not what the model meant.
//! [`effort`] and [`forecast`] bound the time of a reading, and [`load`] bounds its stack.
//!
//! A new kind of node needs an arm in the full reading's `read_kind` and one in the forecast. The
//! one pass gives up on a kind that its planner does not know, so it is right without one.

pub(crate) mod debris;
pub(crate) mod effort;
mod forecast;
pub(crate) mod full;
mod keywords;
mod load;
pub(crate) mod one_pass;
