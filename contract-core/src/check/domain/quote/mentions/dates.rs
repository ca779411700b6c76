//! Reads dates, in digits or with the month in words.

use std::ops::Range;

use super::reader::Reader;
use super::table::Reading;
use super::value::{Date, Number};
use super::vocabulary::{
    self, JOINING_WORDS, RANGE_WORDS, is_among, is_currency_sign, is_digit, is_letter, split_start,
    unspaced,
};
use crate::shape::locale::DateOrder;

const ORDINAL_ENDINGS: &str = "st nd rd th er e º ª o";

/// The words that may stand between the parts of a date.
const FILLERS: &str = "of day the de del";

/// A year of two digits is kept below zero, since zero stands for no year.
pub(super) fn shortened(date: Date) -> Date {
    Date {
        year: date.year.rem_euclid(100) - 100,
        ..date
    }
}

/// Reads at most four digits.
fn part(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().take(5).take_while(u8::is_ascii_digit).count();
    (1..=4).contains(&length).then(|| text.split_at(length))
}

/// Whether digits before `rest` go on as a longer number, a time or an id.
fn goes_on(rest: &str) -> bool {
    (rest.strip_prefix(['.', ':'])).is_some_and(|it| it.starts_with(is_digit))
        || rest.starts_with('%')
}

/// Reads the three parts of `2026-03-14`, `14. 3. 2026` or `2026年3月14日`.
fn three_parts(text: &str) -> Option<([&str; 3], &str)> {
    let (first, rest) = part(text)?;
    let marks: [&str; 2] = match unspaced(rest).chars().next()? {
        '年' => ["年", "月"],
        '년' => ["년", "월"],
        '-' => ["-"; 2],
        '/' => ["/"; 2],
        '.' => ["."; 2],
        _ => return None,
    };
    let may_have_spaces = marks[0] != "-";
    let next = |rest, mark| {
        let skip = |text| {
            if may_have_spaces {
                unspaced(text)
            } else {
                text
            }
        };
        part(skip(skip(rest).strip_prefix(mark)?))
    };
    let (second, rest) = next(rest, marks[0])?;
    let (third, rest) = next(rest, marks[1])?;
    let has_spaces = text[..text.len() - rest.len()].contains(' ');
    let is_longer = rest
        .strip_prefix(marks[0])
        .is_some_and(|it| it.starts_with(is_digit));
    let has_form = match [first.len(), second.len(), third.len()] {
        [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4] => !is_longer || marks[0] != ".",
        [1 | 2, 1 | 2, 2] => !is_longer && !has_spaces && marks[0].is_ascii(),
        _ => false,
    };
    let rest = rest.strip_prefix(['日', '일', '号']).unwrap_or(rest);
    has_form.then_some(([first, second, third], rest))
}

/// Gives the length of a time such as `9:30` or `10:00:00.5+01:00`.
pub(super) fn time_length(text: &str) -> Option<usize> {
    fn sixtieths(text: &str) -> Option<&str> {
        let (digits, rest) = part(text.strip_prefix(':')?)?;
        (digits.len() == 2 && digits <= "60").then_some(rest)
    }
    let (_, rest) = part(text).filter(|(hour, _)| hour.len() <= 2)?;
    let mut rest = sixtieths(rest)?;
    if let Some(after_seconds) = sixtieths(rest) {
        let fraction = after_seconds
            .strip_prefix('.')
            .filter(|it| it.starts_with(is_digit));
        rest = fraction.map_or(after_seconds, |it| it.trim_start_matches(is_digit));
        if let Some((_, after_zone)) = rest.strip_prefix(['+', '-']).and_then(part) {
            rest = sixtieths(after_zone).unwrap_or(after_zone);
        }
    }
    Some(text.len() - rest.len())
}

pub(super) fn starts_with_date_or_time(text: &str) -> bool {
    three_parts(text).is_some() || time_length(text).is_some()
}

/// Skips the marks and small words between two parts of a date.
fn gap(text: &str) -> &str {
    let mut rest = text.strip_prefix(['.', '-', '/']).unwrap_or(text);
    rest = rest.strip_prefix(',').unwrap_or(rest);
    for _ in 0..3 {
        let (spaces, next) = split_start(rest, char::is_whitespace);
        rest = if spaces.len() <= 2 && !spaces.contains('\t') {
            next
        } else {
            rest
        };
        match split_start(rest, is_letter) {
            (word, next) if is_among(FILLERS, word) => rest = next,
            _ => break,
        }
    }
    rest
}

fn day(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = part(text).filter(|(digits, rest)| digits.len() <= 2 && !goes_on(rest))?;
    let (ending, beyond) = split_start(rest, |c| is_letter(c) || c == '°');
    let rest = if is_among(ORDINAL_ENDINGS, ending) || ending == "°" {
        beyond
    } else {
        rest
    };
    Some((
        digits.parse().ok().filter(|day| (1..=31).contains(day))?,
        rest,
    ))
}

/// Reads one day, or the two of `3-5` or `3rd and 5th`.
fn days(text: &str) -> Option<([u32; 2], &str)> {
    let (first, rest) = day(text)?;
    let next = unspaced(rest.strip_prefix('.').unwrap_or(rest));
    let (word, beyond) = split_start(next, is_letter);
    let is_link = is_among(RANGE_WORDS, word) || is_among(JOINING_WORDS, word);
    let second = (is_link.then_some(beyond).or(next.strip_prefix(['-', '&'])))
        .and_then(|it| day(unspaced(it)));
    match second {
        Some((second, rest)) if second > first => Some(([first, second], rest)),
        _ => Some(([first; 2], rest)),
    }
}

/// Reads the year that follows a day or a month.
fn year(text: &str) -> Option<(&str, &str)> {
    let next = gap(text);
    let (digits, rest) = part(next.strip_prefix('\'').unwrap_or(next))?;
    // In `3 March 12 guests`, the digits are a count.
    let is_count = text.len() > next.len()
        && !text.starts_with(['-', '/'])
        && next.starts_with(is_digit)
        && (unspaced(rest).starts_with(|c| is_letter(c) || is_currency_sign(c))
            || rest.starts_with(','));
    let is_year = is_full_year(digits) || digits.len() == 2 && !is_count;
    (is_year && !goes_on(rest)).then_some((digits, rest))
}

fn is_full_year(digits: &str) -> bool {
    digits.len() == 4 && digits.starts_with(['1', '2'])
}

impl Reader<'_> {
    /// Reads a date that starts with digits, and gives its end.
    pub(super) fn date_from_digits(&mut self, start: usize) -> Option<usize> {
        let before = &self.text[..start];
        let is_in_number = before
            .strip_suffix('.')
            .is_some_and(|it| it.ends_with(is_digit));
        if is_in_number || before.ends_with(is_currency_sign) {
            return None;
        }
        self.note_date_in_number(start);
        (self.numeric_date(start))
            .or_else(|| self.date_from_day(start))
            .or_else(|| self.date_from_year(start))
    }

    /// Notes the dates of `20260314`, `14.03.` and `3月14日`, whose digits are still read as numbers.
    fn note_date_in_number(&mut self, start: usize) -> Option<()> {
        let (digits, rest) = split_start(&self.text[start..], is_digit);
        let number: u32 = digits.parse().ok()?;
        let (date, is_sure, rest) = if digits.len() == 8 {
            let date = Date::new((number / 10_000) as i32, number / 100 % 100, number % 100);
            (
                date,
                !self.text[..start].ends_with(is_letter) && !goes_on(rest),
                rest,
            )
        } else if let Some(next) = rest.strip_prefix(['月', '월']) {
            let (day, rest) = day(unspaced(next))?;
            (Date::new(0, number, day), false, rest)
        } else {
            let (month, rest) = part(rest.strip_prefix('.')?)?;
            (
                Date::new(0, month.parse().ok()?, number),
                false,
                rest.strip_prefix('.')?,
            )
        };
        date.is_real()
            .then(|| self.add(Reading::date(date, is_sure), start..self.offset(rest)))
    }

    fn numeric_date(&mut self, start: usize) -> Option<usize> {
        let ([first, second, third], rest) = three_parts(&self.text[start..])?;
        let range = start..self.offset(rest);
        let real = |year: &str, month: &str, day: &str| {
            let century = if year.len() == 2 { 2000 } else { 0 };
            let date = Date::new(
                century + year.parse::<i32>().ok()?,
                month.parse().ok()?,
                day.parse().ok()?,
            );
            (year.len() > 1 && day.len() <= 2 && date.is_real()).then_some(date)
        };
        let (by_day, by_month) = (real(third, second, first), real(third, first, second));
        let by_year = real(first, second, third);
        let given = self.locale.and_then(|locale| locale.order);
        let order = match (by_day, by_month) {
            (None, None) => Some(by_year.map(|_| DateOrder::Year)?),
            _ if by_year.is_some() && given == Some(DateOrder::Year) => given,
            (Some(_), None) | (None, Some(_)) => {
                self.seen.day_first.cast(by_day.is_some());
                Some(if by_day.is_some() {
                    DateOrder::Day
                } else {
                    DateOrder::Month
                })
            }
            _ if by_day == by_month => Some(DateOrder::Day),
            _ => given.filter(|&it| it != DateOrder::Year).or_else(|| {
                let is_day_first = self.habits().day_first.agreed()?;
                Some(if is_day_first {
                    DateOrder::Day
                } else {
                    DateOrder::Month
                })
            }),
        };
        // `v1.2.26` is a version, but a column may run into the date of the next.
        let is_touched =
            self.text[..start].ends_with(is_letter) && self.text[range.clone()].contains('.');
        let readings = [
            (DateOrder::Day, by_day, third),
            (DateOrder::Month, by_month, third),
            (DateOrder::Year, by_year, first),
        ];
        for (its_order, date, year) in readings {
            if let Some(date) = date {
                let is_sure = order == Some(its_order) && !is_touched;
                self.add_date(year, date.month, date.day, is_sure, range.clone());
            }
        }
        self.add_year(if first.len() == 4 { first } else { third }, range.clone());
        Some(range.end)
    }

    /// Reads `3 March 2026`.
    fn date_from_day(&mut self, start: usize) -> Option<usize> {
        let (days, rest) = days(&self.text[start..])?;
        let (word, rest) = split_start(gap(rest), is_letter);
        let Some(month) = vocabulary::month(word) else {
            // The word may be a month in a language that we do not know.
            let (year, rest) = year(rest).filter(|(year, _)| year.len() == 4 && word.len() > 2)?;
            self.add_date(year, 0, days[1], false, start..self.offset(rest));
            return None;
        };
        // In `Room 5 March 14, 2026`, the month has a day of its own.
        if rest.starts_with(' ')
            && self::days(gap(rest))
                .and_then(|(_, rest)| year(rest))
                .is_some_and(|it| it.0.len() == 4)
        {
            return None;
        }
        self.add_days(start, days, (month, word), rest)
    }

    /// Reads `2026-Mar-14`.
    fn date_from_year(&mut self, start: usize) -> Option<usize> {
        let (year, rest) = part(&self.text[start..]).filter(|(year, _)| is_full_year(year))?;
        let (word, rest) = split_start(gap(rest), is_letter);
        let (month, (day, rest)) = (vocabulary::month(word)?, day(gap(rest))?);
        if self::year(rest).is_some_and(|(year, _)| year.len() == 4) {
            return None;
        }
        let range = start..self.offset(rest);
        self.add_date(year, month, day, true, range.clone());
        self.add_year(year, range.clone());
        Some(range.end)
    }

    /// Reads `March 14, 2026`, or notes the month of `March 2026`.
    pub(super) fn date_from_month(&mut self, start: usize) -> Option<usize> {
        let (word, rest) = split_start(&self.text[start..], is_letter);
        let month = vocabulary::month(word)?;
        if let Some((days, rest)) = days(gap(rest)) {
            return self.add_days(start, days, (month, word), rest);
        }
        let (year, rest) = year(rest)?;
        self.add_date(year, month, 0, false, start..self.offset(rest));
        None
    }

    /// Adds the days of a month, with the year that may follow in `rest`.
    fn add_days(
        &mut self,
        start: usize,
        days: [u32; 2],
        (month, word): (u32, &str),
        rest: &str,
    ) -> Option<usize> {
        // Short names are also plain words, as in `5 may apply` and `3 out of 10`.
        let is_name = word.len() > 3 || word.starts_with(char::is_uppercase);
        let year =
            year(rest).filter(|(year, _)| is_name || year.len() == 4 || !rest.starts_with(' '));
        let range = start..self.offset(year.map_or(rest, |(_, rest)| rest));
        for day in days {
            if let Some((year, _)) = year {
                self.add_date(year, month, day, true, range.clone());
            }
            if year.is_none_or(|(year, _)| year.len() == 2 && !rest.starts_with('-')) {
                self.add(Reading::MaybeDate(Date::new(0, month, day)), range.clone());
            }
            if year.is_none() && is_name {
                self.may_be(Some(Number::whole(day.into())), range.clone());
            }
        }
        match year {
            Some((year, _)) => self.add_year(year, range.clone()),
            None if !is_name => return None,
            None => {}
        }
        Some(range.end)
    }

    fn add_date(&mut self, year: &str, month: u32, day: u32, is_sure: bool, range: Range<usize>) {
        let date = Date::new(year.parse().unwrap_or_default(), month, day);
        if year.len() == 4 {
            return self.add(Reading::date(date, is_sure), range);
        }
        // The two usual centuries are written out, so that one list has all the places of a date.
        self.add(Reading::date(shortened(date), is_sure), range.clone());
        for century in [1900, 2000].into_iter().filter(|_| is_sure) {
            let year = century + date.year;
            self.add(Reading::Date(Date { year, ..date }), range.clone());
        }
    }

    /// Adds the one number that a whole date has.
    fn add_year(&mut self, year: &str, date: Range<usize>) {
        let century = if year.len() == 4 { 0 } else { 2000 };
        let number = Number::whole(century + year.parse::<u128>().unwrap_or_default());
        let start = date.start + self.text[date.clone()].rfind(year).unwrap_or_default();
        self.add(
            Reading::number(number, year.len() == 4),
            start..start + year.len(),
        );
        self.last_end = Some(date.end);
        self.keep_whole(date);
    }
}
