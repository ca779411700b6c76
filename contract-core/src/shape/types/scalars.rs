//! Numbers, strings and other single values of the standard library and serde_json.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

use super::Shaped;
use super::context::fits;
use super::parts::{Growth, Segment, grow_string};
use crate::json::de::DeError;
use crate::json::key::Key;
use crate::json::path::Path;
use crate::shape::build::Builder;
use crate::shape::keyword::Keyword;
use crate::shape::walk::Walk;
use crate::shape::{Form, Ints, Kind, Node};
use crate::verdict::Violation;

/// Implements the trait for types with nothing inside. `key` is for those whose `Display` is their
/// key in a map.
macro_rules! scalars {
    ($($type:ty $(as $key:ident)? => $shape:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::shape::types::Shaped for $type {
            $crate::shape::types::parts::appears_whole!();

            fn __shape(_: &mut $crate::shape::build::Builder) -> $crate::shape::Node {
                $shape
            }

            $(fn __key(&self) -> Option<String> {
                let $key = self.to_string();
                Some($key)
            })?
        }

        $crate::shape::types::context::fits!([] $type);
    )*};
}
pub(super) use scalars;

/// Gives the form of a string that `fits` takes and that `T` parses. `what` names it in a message.
pub(super) fn form<T: DeserializeOwned>(what: &'static str, fits: fn(&str) -> bool) -> Form {
    Form {
        what,
        fits,
        parses: |text| T::deserialize(Key::<DeError>::new(text)).is_ok(),
    }
}

/// A string that `T` parses, in the one spelling that `fits` takes.
pub(super) fn text<T: DeserializeOwned>(what: &'static str, fits: fn(&str) -> bool) -> Node {
    Node::of(Kind::String(Some(form::<T>(what, fits))))
}

fn told(mut node: Node, rule: &str) -> Node {
    node.tell(rule);
    node
}

fn non_zero(min: i128, max: u128) -> Node {
    let node = Node::of(Kind::Integer(Some(Ints {
        min: if min == 0 { 1 } else { min },
        max,
        zero: false,
    })));
    if min == 0 {
        node
    } else {
        told(node, "must not be 0")
    }
}

/// Implements the trait for each integer type and its `NonZero`, with the bounds of the second type.
macro_rules! integers {
    ($($type:ty: $bounds:ty),* $(,)?) => {$(
        scalars! {
            $type as key => Node::of(Kind::Integer(Some(Ints { min: <$bounds>::MIN as i128, max: <$bounds>::MAX as u128, zero: true })));
            NonZero<$type> as key => non_zero(<$bounds>::MIN as i128, <$bounds>::MAX as u128);
        }
    )*};
}

macro_rules! floats {
    ($($type:ty, single: $single:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Shaped for $type {
            super::parts::appears_whole!();

            fn __shape(_: &mut Builder) -> Node {
                Node::of(Kind::Number { single: $single })
            }

            #[inline]
            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                require_finite((*self).into(), path, walk);
            }
        }

        fits!([] $type);
    )*};
}

floats! {
    f32, single: true;
    f64, single: false;
}

integers! {
    i8: i8, i16: i16, i32: i32, i64: i64, i128: i128,
    u8: u8, u16: u16, u32: u32, u64: u64, u128: u128,
    // The bounds enter the schema's hash, which must be the same on every target. A number that a
    // narrower target cannot hold is rejected when serde reads it.
    isize: i64, usize: u64,
}

scalars! {
    () => Node::null();
    bool => Node::of(Kind::Boolean);
    char as key => text::<Self>("one character", |_| true).hinted(Keyword::MinLength, 1).hinted(Keyword::MaxLength, 1);
    IpAddr as key => told(text::<Self>("an IP address", |_| true), "must be an IPv4 or IPv6 address");
    Ipv4Addr as key => text::<Self>("an IPv4 address", |_| true).hinted(Keyword::Format, "ipv4");
    Ipv6Addr as key => text::<Self>("an IPv6 address", |_| true).hinted(Keyword::Format, "ipv6");
    SocketAddr as key => told(text::<Self>("an IP address and port", |_| true), "must be an IP address, a colon and a port");
    Number => Node { unsure: true, ..Node::of(Kind::Number { single: false }) }.holding(fits_a_number);
    Value => Node::default();
    Map<String, Value> => Node::map(Node::of(Kind::String(None)), Node::default());
}

/// A `Number` would round such an integer.
fn fits_a_number(json: &str) -> Result<(), DeError> {
    if crate::json::number::is_past_64_bits(json) {
        return Err(serde::de::Error::custom("the integer is beyond 64 bits"));
    }
    Ok(())
}

/// Implements the trait for a type that holds any string.
macro_rules! string {
    ($type:ty) => {
        #[diagnostic::do_not_recommend]
        impl Shaped for $type {
            type __Partial = String;

            fn __grow(slot: &mut Option<String>, _: &[Segment], growth: Growth<'_>) {
                grow_string(slot, growth);
            }

            fn __shape(_: &mut Builder) -> Node {
                Node::of(Kind::String(None))
            }

            fn __key(&self) -> Option<String> {
                Some(self.as_str().to_owned())
            }
        }

        fits!([] $type);
    };
}

string!(String);
#[cfg(feature = "compact_str")]
string!(compact_str::CompactString);
#[cfg(feature = "smol_str")]
string!(smol_str::SmolStr);

#[diagnostic::do_not_recommend]
impl Shaped for PathBuf {
    super::parts::appears_whole!();

    // Any string is a path, but the shape has a form all the same, since `a//b` and `a/b` are one
    // key.
    fn __shape(_: &mut Builder) -> Node {
        text::<Self>("a path", |_| true)
    }

    fn __key(&self) -> Option<String> {
        Some(self.display().to_string())
    }
}

fits!([] PathBuf);

/// Reports a float that JSON has no way to write. Only a value built in code can hold one.
#[inline]
fn require_finite(value: f64, path: &Path<'_>, walk: &mut Walk<'_>) {
    if walk.is_built() && !value.is_finite() {
        report_not_finite(path, walk);
    }
}

#[cold]
fn report_not_finite(path: &Path<'_>, walk: &mut Walk<'_>) {
    // A `range` on the same field has just failed too, and one violation is enough.
    let last = walk.findings.kept.last();
    if last.is_some_and(|last| last.path() == path.to_string()) {
        return;
    }
    walk.findings
        .add(|| Violation::of(path, "number_range", "must be a finite number"));
}
