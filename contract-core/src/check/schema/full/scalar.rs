//! Reads numbers, strings that have a format, the values of enums, and values of any kind.

use super::{FullReader, Origin};
use crate::json::key::RESERVED;
use crate::json::number::{self, Exact};
use crate::json::path::Path;
use crate::json::{self, Item, quote};
use crate::shape::{Choice, Form, Ints, Node};
use crate::verdict::Violation;

impl<'a> FullReader<'a, '_> {
    /// Reads an integer. serde takes only plain digits, so `3.0` becomes `3`.
    pub(super) fn integer(
        &mut self,
        node: &Node,
        ints: Option<Ints>,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        // The answer to a run-time schema keeps each number as it was written.
        let mut digits = None;
        if self.shape.is_derived() {
            digits = number::integer(item.raw());
        }
        if let Some(ints) = ints
            && !digits.as_ref().is_some_and(|digits| ints.holds(digits))
        {
            return self.reject(item, || {
                let message = format!("expected {}", node.integers_in_words(ints));
                Violation::of(path, "number_range", message).quoting(item.raw())
            });
        }
        self.out.push_str(digits.as_deref().unwrap_or(item.raw()));
    }

    /// Whether another parser made a float of this number, and may have lost digits of it.
    pub(super) fn may_be_rounded(&self, item: Item<'_>) -> bool {
        if self.origin != Origin::Parsed || !item.raw().contains(['.', 'e']) {
            return false;
        }
        let plain = Exact::new(item.raw()).plain().unwrap_or_default();
        let digits = plain.trim_start_matches(['-', '0', '.']).replace('.', "");
        digits.len() > f64::DIGITS as usize
    }

    /// Reads a number for an `f32`, which serde would let become infinite.
    pub(super) fn single_float(&mut self, item: Item<'_>, path: &Path<'_>) {
        if self.shape.is_derived() && !item.raw().parse().is_ok_and(f32::is_finite) {
            return self.reject(item, || {
                Violation::of(path, "number_range", "is beyond a 32-bit float").quoting(item.raw())
            });
        }
        self.out.push_str(item.raw());
    }

    /// Reads a number as the digits of a decimal, so that it never passes through an `f64`.
    pub(super) fn decimal_number(&mut self, form: Form, item: Item<'_>, path: &Path<'_>) {
        let raw = item.raw();
        if raw.contains(['e', 'E'])
            && let Some(digits) = Exact::new(raw).plain()
        {
            return self.form(form, &digits, item, path);
        }
        self.form(form, raw, item, path);
    }

    /// Writes `text` as a string, if it has the format's spelling and the type parses it.
    pub(super) fn form(&mut self, form: Form, text: &str, item: Item<'_>, path: &Path<'_>) {
        if (form.fits)(text) && (form.parses)(text) {
            return quote(text, &mut self.out);
        }
        self.reject(item, || {
            Violation::of(path, "format", format!("expected {}", form.what)).quoting(item.raw())
        });
    }

    /// Reads a value of an enum. An alias is written as the name that it stands for.
    pub(super) fn choice(&mut self, choices: &'a [Choice], item: Item<'_>, path: &Path<'_>) {
        let Some(choice) = self.lookup.choice(choices, item) else {
            // A trial's violations are only counted, and a long enum is costly to word.
            let worded = if self.open_trials > 0 { &[] } else { choices };
            return self.reject(item, || {
                let options: Vec<_> = worded.iter().map(|choice| &choice.value).collect();
                Violation::not_one_of(path, &options, item)
            });
        };
        match choice.value.as_str() {
            Some(name) => quote(name, &mut self.out),
            None => self.out.push_str(item.raw()),
        }
    }

    /// Reads a value that may be anything.
    pub(super) fn any(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        self.copy(item, path);
        self.report_losses_of_derived(node, item, path);
    }

    pub(super) fn report_losses_of_derived(
        &mut self,
        node: &Node,
        item: Item<'_>,
        path: &Path<'_>,
    ) {
        if self.shape.is_derived() {
            self.report_losses(node, item, path);
        }
    }

    /// Reports all that a `serde_json::Value` would round or misread.
    fn report_losses(&mut self, node: &Node, item: Item<'_>, path: &Path<'_>) {
        if item.kind() == json::Kind::Number {
            if number::is_past_64_bits(item.raw()) {
                self.report(path, "number_range", "the integer is beyond 64 bits");
            } else if node.keeps_digits && self.is_buffered && is_rounded(item.raw()) {
                // A `Json` promises its digits, and serde's buffer carries only an `f64`.
                self.report(path, "number_range", "has more digits than a 64-bit float");
            }
        }
        for (index, element) in item.items().enumerate() {
            self.report_losses(node, element, &path.index(index));
        }
        for (key, value) in item.members() {
            self.report_if_reserved(&key, path);
            self.report_losses(node, value, &path.key(&key));
        }
    }

    pub(super) fn report_if_reserved(&mut self, key: &str, object: &Path<'_>) {
        if key.starts_with(RESERVED) {
            self.report(&object.key(key), "key", "serde_json reserves this key");
        }
    }
}

/// Whether a number changes its value on the way through an `f64`.
fn is_rounded(raw: &str) -> bool {
    let exact = |raw: &str| Exact::new(raw).to_string();
    number::nearest(raw).is_none_or(|nearest| exact(&nearest.to_string()) != exact(raw))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_rounded_if_its_float_prints_as_another_value() {
        let table = [
            ("0.1", false),
            ("19.90", false),
            ("18446744073709551615", false),
            ("0.10000000000000000001", true),
            ("1e-400", true),
            ("1e400", true),
        ];
        for (raw, expected) in table {
            assert_eq!(is_rounded(raw), expected, "{raw}");
        }
    }
}
