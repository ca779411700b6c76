//! The values that a mention can have.

/// A number as `digits` times ten to the `exponent`, with no zero at the end of the digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Number {
    /// The halves of a `u128`, whose own alignment would make each key larger.
    digits: [u64; 2],
    exponent: i32,
    pub(super) is_negative: bool,
    /// Whether it has more digits than are kept. Only a float can be known to equal it.
    pub(super) is_cut: bool,
}

impl Number {
    pub(super) fn whole(digits: u128) -> Self {
        Self::new(digits, 0).unwrap_or_default()
    }

    fn new(mut digits: u128, mut exponent: i64) -> Option<Self> {
        if digits == 0 {
            return Some(Self::default());
        }
        while digits.is_multiple_of(10) {
            digits /= 10;
            exponent = exponent.checked_add(1)?;
        }
        Some(Self {
            digits: [(digits >> 64) as u64, digits as u64],
            exponent: exponent.try_into().ok()?,
            ..Self::default()
        })
    }

    /// Reads the digits before and after a decimal mark, and skips all else.
    pub(super) fn of_digits(whole: &str, fraction: &str) -> Option<Self> {
        let (mut digits, mut is_cut) = (0_u128, false);
        let (mut exponent, mut is_full) = (0, false);
        for (part, place) in [(whole, 0), (fraction, -1)] {
            for digit in part.bytes().filter(u8::is_ascii_digit) {
                let longer = digits.checked_mul(10);
                match longer.and_then(|longer| longer.checked_add((digit - b'0').into())) {
                    Some(longer) if !is_full => (digits, exponent) = (longer, exponent + place),
                    _ => {
                        (is_full, exponent) = (true, exponent + place + 1);
                        is_cut |= digit != b'0';
                    }
                }
            }
        }
        Self::new(digits, exponent).map(|number| Self { is_cut, ..number })
    }

    /// Reads a number as JSON or Rust prints it. Gives `None` for `NaN`, or a boundless exponent.
    pub(super) fn parse(printed: &str) -> Option<Self> {
        let (mantissa, power) = printed.split_once(['e', 'E']).unwrap_or((printed, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if !whole.ends_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let number = Self::of_digits(whole, fraction)?.shifted(power.parse().ok()?)?;
        Some(number.signed(whole.starts_with('-')))
    }

    fn digits(self) -> u128 {
        u128::from(self.digits[0]) << 64 | u128::from(self.digits[1])
    }

    /// Zero has no sign.
    pub(super) fn signed(self, is_negative: bool) -> Self {
        Self {
            is_negative: is_negative && self.digits() != 0,
            ..self
        }
    }

    /// Multiplies by ten to the `power`.
    pub(super) fn shifted(mut self, power: i32) -> Option<Self> {
        if self.digits() != 0 {
            self.exponent = self.exponent.checked_add(power)?;
        }
        Some(self)
    }

    /// Adds two numbers that are not negative.
    pub(super) fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |number: Self| {
            let factor = 10_u128.checked_pow(number.exponent.abs_diff(exponent))?;
            number
                .digits()
                .checked_mul(factor)
                .filter(|_| !number.is_cut)
        };
        Self::new(
            aligned(self)?.checked_add(aligned(other)?)?,
            exponent.into(),
        )
    }

    pub(super) fn times(self, factor: u128) -> Option<Self> {
        Self::new(self.digits().checked_mul(factor)?, self.exponent.into())
    }

    /// Whether it is whole and has at most two digits but for its zeros, as most numbers in words do.
    pub(super) fn is_round(self) -> bool {
        self.exponent >= 0 && self.digits() < 100
    }

    pub(super) fn to_float<F: std::str::FromStr>(self) -> Option<F> {
        let sign = if self.is_negative { "-" } else { "" };
        let printed = format!("{sign}{}e{}", self.digits(), self.exponent);
        printed.parse().ok()
    }

    /// Gives what a field of that precision holds for this number, unless it is out of its range.
    pub(super) fn held_as(self, precision: Precision) -> Option<Self> {
        let (safe_digits, safe_exponents) = match precision {
            Precision::Exact => return Some(self),
            Precision::Double => (10_u128.pow(15), -290..290),
            Precision::Single => (10_u128.pow(6), -30..30),
        };
        if self.digits() < safe_digits && safe_exponents.contains(&self.exponent) && !self.is_cut {
            return Some(self);
        }
        let printed = match precision {
            Precision::Single => format!("{:e}", self.to_float::<f32>()?),
            _ => format!("{:e}", self.to_float::<f64>()?),
        };
        Self::parse(&printed).filter(|held| held.digits() != 0)
    }
}

/// How many digits of a number its field keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Precision {
    /// All of them.
    Exact,
    /// Those of an `f64`.
    Double,
    /// Those of an `f32`.
    Single,
}

/// Adds up a number that is written in parts, such as `1億2000万` or `two hundred thousand`.
#[derive(Default)]
pub(super) struct Sum {
    /// Each part, with the power of the last scale that applied to it.
    parts: Vec<(Number, i32)>,
}

impl Sum {
    pub(super) fn add(&mut self, number: Number) {
        self.parts.push((number, 0));
    }

    /// Applies a scale to all since the last larger one, or to one if there is nothing.
    pub(super) fn scale(&mut self, power: i32) -> Option<()> {
        let larger = self.parts.iter().rposition(|&(_, scale)| scale > power);
        let parts = self.parts.split_off(larger.map_or(0, |index| index + 1));
        let factor = Self { parts }.total().unwrap_or(Number::whole(1));
        self.parts.push((factor.shifted(power)?, power));
        Some(())
    }

    pub(super) fn total(&self) -> Option<Number> {
        let mut parts = self.parts.iter().map(|&(number, _)| number);
        let first = parts.next()?;
        parts.try_fold(first, Number::plus)
    }
}

/// A day of the calendar. In a mention, a part that the source does not give is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Date {
    pub(super) year: i32,
    pub(super) month: u32,
    pub(super) day: u32,
}

impl Date {
    pub(crate) fn new(year: i32, month: u32, day: u32) -> Self {
        Self { year, month, day }
    }

    /// Reads `YYYY-MM-DD`, if there is such a day.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (year, rest) = text.split_once('-')?;
        let (month, day) = rest.split_once('-')?;
        let is_plain = text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-');
        let date = Self::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
        let has_form = is_plain && [year.len(), month.len(), day.len()] == [4, 2, 2];
        (has_form && date.is_real()).then_some(date)
    }

    pub(super) fn is_real(self) -> bool {
        let is_leap = self.year % 4 == 0 && (self.year % 100 != 0 || self.year % 400 == 0);
        let days = match self.month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        (1..=days).contains(&self.day)
    }
}

impl std::fmt::Display for Date {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}
