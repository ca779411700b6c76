//! The types of the standard library that serde writes as small objects.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};
use std::time::{Duration, SystemTime};

use super::Shaped;
use super::context::fits;
use super::scalars::scalars;
use crate::json::path::Path;
use crate::shape::build::Builder;
use crate::shape::walk::Walk;
use crate::shape::{Ints, Kind, Node, Presence, Prop};

/// Whole seconds and the nanoseconds beyond them. serde would carry a larger number of those over.
fn seconds_and_nanos(seconds: &str, nanos: &str) -> Node {
    let up_to = |name, max| {
        let ints = Ints {
            min: 0,
            max,
            zero: true,
        };
        Prop::new(
            name,
            &[],
            Presence::Required,
            Node::of(Kind::Integer(Some(ints))),
        )
    };
    let node = Node::object(vec![
        up_to(seconds, u64::MAX.into()),
        up_to(nanos, 999_999_999),
    ]);
    // serde's own reading is wider than this shape.
    Node {
        unsure: true,
        ..node
    }
}

scalars! {
    Duration => seconds_and_nanos("secs", "nanos");
    SystemTime => seconds_and_nanos("secs_since_epoch", "nanos_since_epoch").held_by::<Self>();
}

macro_rules! ranges {
    ($($range:ident, $about:literal, $($key:literal => $end:expr),+;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Shaped> Shaped for $range<T> {
            super::parts::appears_whole!();

            fn __shape(builder: &mut Builder) -> Node {
                let ends = vec![$(Prop::new($key, &[], Presence::Required, T::__shape(builder))),+];
                Node { unsure: true, ..Node::object(ends).doc($about) }
            }

            fn __walk(&self, path: &Path<'_>, walk: &mut Walk<'_>) {
                $(
                    let end: fn(&Self) -> &T = $end;
                    end(self).__walk(&path.key($key), walk);
                )+
            }
        }

        fits!([T] $range<T>: T);
    )*};
}

ranges! {
    Range, "The end is not included.", "start" => |range| &range.start, "end" => |range| &range.end;
    RangeInclusive, "The end is included.", "start" => Self::start, "end" => Self::end;
    RangeFrom, "There is no end.", "start" => |range| &range.start;
    RangeTo, "The end is not included.", "end" => |range| &range.end;
}
