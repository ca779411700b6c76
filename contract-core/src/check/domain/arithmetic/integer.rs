//! Checked operations on the primitive integers, by their type or behind a type parameter.

use std::any::{Any, type_name};

/// An operation that can overflow.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is named as in `std::ops`")]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Neg,
    Abs,
    Pow,
}

/// A primitive integer.
pub trait Primitive: Copy + Any + TryFrom<i128> + TryFrom<u128> {
    /// Gives the same number as a `T`, if that can hold it.
    fn to<T: Primitive>(self) -> Option<T>;

    /// Gives the exact result, if there is one of this type. `Neg` and `Abs` do not read `right`.
    fn apply(self, op: Op, right: impl Primitive) -> Option<Self>;
}

/// A primitive integer, or a reference to one.
pub trait Integer {
    /// The integer's own type.
    type Primitive: Primitive;

    /// Gives the integer.
    fn get(&self) -> Self::Primitive;
}

impl<T: Integer> Integer for &T {
    type Primitive = T::Primitive;

    #[inline]
    fn get(&self) -> T::Primitive {
        T::get(self)
    }
}

/// A cast of a `char` can narrow, as that of an integer can.
impl Integer for char {
    type Primitive = u32;

    #[inline]
    fn get(&self) -> u32 {
        u32::from(*self)
    }
}

macro_rules! integers {
    ($($int:ident)*) => {
        $(impl Integer for $int {
            type Primitive = Self;

            #[inline]
            fn get(&self) -> Self {
                *self
            }
        }

        impl Primitive for $int {
            #[inline]
            fn to<T: Primitive>(self) -> Option<T> {
                match i128::try_from(self).ok() {
                    Some(signed) => T::try_from(signed).ok(),
                    None => T::try_from(u128::try_from(self).ok()?).ok(),
                }
            }

            #[inline]
            fn apply(self, op: Op, right: impl Primitive) -> Option<Self> {
                match op {
                    Op::Add => self.checked_add(right.to()?),
                    Op::Sub => self.checked_sub(right.to()?),
                    Op::Mul => self.checked_mul(right.to()?),
                    Op::Div => self.checked_div(right.to()?),
                    Op::Rem => self.checked_rem(right.to()?),
                    Op::Pow => self.checked_pow(right.to()?),
                    Op::Shr => self.checked_shr(right.to()?),
                    // `checked_shl` tests the distance, and not whether bits fall off the end.
                    Op::Shl => {
                        let distance = right.to()?;
                        self.checked_shl(distance).filter(|shifted| shifted >> distance == self)
                    }
                    Op::Abs if self >= Self::default() => Some(self),
                    Op::Abs | Op::Neg => self.checked_neg(),
                }
            }
        })*

        /// Gives zero, if `T` is a primitive integer.
        #[inline]
        pub(super) fn zero<T: Any>() -> Option<T> {
            None$(.or_else(|| same::<$int, T>(0)))*
        }

        /// Gives the exact result, if `T` is a primitive integer that can hold it.
        #[inline]
        pub(super) fn apply<T: Any>(op: Op, left: &T, right: &T) -> Option<T> {
            let (left, right): (&dyn Any, &dyn Any) = (left, right);
            $(if let Some(left) = left.downcast_ref::<$int>() {
                return same(left.apply(op, *right.downcast_ref::<$int>()?)?);
            })*
            None
        }

        /// Whether `T` is a primitive integer that cannot hold `number`.
        #[inline]
        pub(super) fn is_too_narrow<T: Any>(number: impl Primitive) -> bool {
            $((same::<$int, T>(0).is_some() && number.to::<$int>().is_none()))||*
        }

        /// Whether `T` is an integer or a reference to one. A type that may borrow has no
        /// `TypeId`, so its name is all there is to ask.
        pub(super) fn is_named_as_integer<T>() -> bool {
            [$(stringify!($int)),*].contains(&type_name::<T>().trim_start_matches('&'))
        }
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Gives `value` back, if `T` is its type.
#[inline]
pub(super) fn same<V: Any, T: Any>(value: V) -> Option<T> {
    let slot: &mut dyn Any = &mut Some(value);
    slot.downcast_mut::<Option<T>>()?.take()
}
