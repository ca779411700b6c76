//! Prints random amounts and dates as many locales do, and reads them with and without the locale.

use chrono::{Datelike, NaiveDate};
use fastrand::Rng;
use rust_decimal::Decimal;

use super::{Verdict, judge};

struct Style {
    locale: &'static str,
    group: &'static str,
    point: &'static str,
    zero: char,
    /// Each `#` stands for the number.
    money: [&'static str; 2],
    scales: &'static [(&'static str, u32)],
    dates: [&'static str; 2],
    months: &'static str,
}

const ENGLISH: Style = Style {
    locale: "en-US",
    group: ",",
    point: ".",
    zero: '0',
    money: ["$#", "USD #"],
    scales: &[(" million", 6), ("k", 3), ("bn", 9), ("M", 6), ("e4", 4)],
    dates: ["%m/%d/%Y", "@ %-d, %Y"],
    months: "January Feb. March Apr May June July Aug Sept. October Nov December",
};

const GERMAN: Style = Style {
    locale: "de",
    group: ".",
    point: ",",
    money: ["# €", "EUR #"],
    scales: &[(" Mio.", 6), (" Milliarden", 9), (" Tsd.", 3)],
    dates: ["%d.%m.%y", "%-d. @ %Y"],
    months: "Januar Februar März April Mai Juni Juli August September Okt. November Dez.",
    ..ENGLISH
};

#[rustfmt::skip]
const STYLES: [Style; 10] = [
    ENGLISH,
    GERMAN,
    Style { locale: "en-GB", money: ["£#", "# GBP"], dates: ["%d/%m/%y", "%d-@-%Y"], months: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC", ..ENGLISH },
    Style { locale: "en-IN", money: ["₹#", "Rs. #"], scales: &[(" lakh", 5), (" crore", 7)], dates: ["%d-%m-%Y", "%-d @ %Y"], ..ENGLISH },
    Style { locale: "de-CH", group: "’", point: ".", money: ["CHF #", "Fr. #"], ..GERMAN },
    Style { locale: "fr", group: "\u{202f}", scales: &[(" millions", 6), (" milliards", 9)], dates: ["%d/%m/%Y", "%-d @ %Y"], months: "janvier février mars avril mai juin juillet août septembre octobre novembre décembre", ..GERMAN },
    Style { locale: "sv", group: " ", money: ["# kr", "SEK #"], scales: &[(" miljoner", 6)], dates: ["%Y-%m-%d", "%-d @ %Y"], months: "januari februari mars april maj juni juli augusti september oktober november december", ..GERMAN },
    Style { locale: "pt-BR", money: ["R$ #", "R$#"], scales: &[(" mil", 3), (" milhões", 6)], dates: ["%d/%m/%Y", "%-d de @ de %Y"], months: "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro", ..GERMAN },
    Style { locale: "ja", zero: '０', money: ["¥#", "#円"], scales: &[("万", 4), ("億", 8)], dates: ["%Y年%-m月%-d日", "%y/%m/%d"], ..ENGLISH },
    Style { locale: "ar", group: "٬", point: "٫", zero: '٠', money: ["# SAR", "AED #"], scales: &[(" مليون", 6)], dates: ["%d/%m/%Y", "%Y/%m/%d"], ..ENGLISH },
];

const FRAMES: [&str; 6] = [
    "#",
    "Total: #.",
    "We noted # in the end",
    "| a | # |",
    "Sum   #\r\n",
    "**#**, then",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Style {
    fn in_own_digits(&self, text: &str) -> String {
        let own = |c: char| char::from_u32(self.zero as u32 + c.to_digit(10)?);
        text.chars().map(|c| own(c).unwrap_or(c)).collect()
    }

    fn digits(&self, number: Decimal, is_grouped: bool) -> String {
        let printed = number.to_string();
        let (whole, fraction) = printed.split_once('.').unwrap_or((&printed, ""));
        let mut text = String::new();
        for (index, digit) in whole.chars().enumerate() {
            let left = whole.len() - index;
            let starts_group = match self.locale {
                "en-IN" => left >= 3 && left % 2 == 1,
                _ => left % 3 == 0,
            };
            if is_grouped && index > 0 && starts_group {
                text += self.group;
            }
            text.push(digit);
        }
        let point = if fraction.is_empty() { "" } else { self.point };
        self.in_own_digits(&format!("{text}{point}{fraction}"))
    }
}

/// Gives the text of an amount, its value, and its bare digits.
fn amount(rng: &mut Rng, style: &Style) -> (String, Decimal, Decimal) {
    let size = 10_i64.pow(rng.u32(1..10));
    let bare = Decimal::new(rng.i64(1..size), rng.u32(0..4));
    let (scale, power) = if rng.u8(..3) == 0 {
        pick(rng, style.scales)
    } else {
        ("", 0)
    };
    let digits = style.digits(bare, rng.u8(..4) > 0) + scale;
    let money = pick(rng, &[style.money[0], style.money[1], "#"]);
    let value = bare * Decimal::from(10_i64.pow(power));
    let dash = pick(rng, &["-", "−", "–", "‑"]);
    let text = match rng.u8(..8) {
        0 => format!("{dash}{}", money.replace('#', &digits)),
        1 => money.replace('#', &format!("{dash}{digits}")),
        2 => format!("({})", money.replace('#', &digits)),
        3 if power == 0 && bare.scale() == 2 => money.replace('#', &format!("{digits}{dash}")),
        _ => return (money.replace('#', &digits), value, bare),
    };
    (text, -value, bare)
}

#[test]
fn a_true_amount_is_never_retried_and_no_other_is_accepted() {
    let mut rng = Rng::with_seed(20);
    let mut wrong = Vec::new();
    for _ in 0..2500 {
        let style = &STYLES[rng.usize(..STYLES.len())];
        let (text, value, bare) = amount(&mut rng, style);
        let source = pick(&mut rng, &FRAMES).replace('#', &text);
        let judged = |value: Decimal, locale| judge(&value.to_string(), &source, locale);
        if judged(value, style.locale) != Verdict::Accepted || judged(value, "") == Verdict::Retried
        {
            wrong.push(format!(
                "{value} is rejected in {source:?} ({})",
                style.locale
            ));
        }
        // With no locale, a lone separator before three digits is read by rule, and may be misread.
        let is_open = bare.scale() == 3 || style.group == "." && bare.scale() == 0;
        let factors = [10, 100, 1000, 1_000_000].map(Decimal::from);
        let others = factors.into_iter().flat_map(|it| [value * it, value / it]);
        for other in others
            .chain([-value, bare, -bare])
            .filter(|&it| it != value)
        {
            let may_be_misread =
                is_open && [other * factors[2], other / factors[2]].contains(&value);
            for locale in [style.locale, ""]
                .into_iter()
                .filter(|it| !(it.is_empty() && may_be_misread))
            {
                if judged(other, locale) == Verdict::Accepted {
                    wrong.push(format!("{other} is accepted in {source:?} ({locale})"));
                }
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{}: {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(40)]
    );
}

#[test]
fn a_true_date_is_never_retried_and_no_other_is_accepted() {
    let mut rng = Rng::with_seed(20);
    for _ in 0..2000 {
        let style = &STYLES[rng.usize(..STYLES.len())];
        let date = NaiveDate::from_yo_opt(rng.i32(1950..2050), rng.u32(1..366)).unwrap();
        let month = style.months.split(' ').nth(date.month0() as usize).unwrap();
        let form = pick(&mut rng, &style.dates);
        let text = style
            .in_own_digits(&date.format(form).to_string())
            .replace('@', month);
        let source = pick(&mut rng, &FRAMES).replace('#', &text);
        let judged = |date: NaiveDate, locale| judge(&date.to_string(), &source, locale);
        assert_eq!(judged(date, style.locale), Verdict::Accepted, "{source}");
        assert_ne!(judged(date, ""), Verdict::Retried, "{source}");

        let swapped = NaiveDate::from_ymd_opt(date.year(), date.day(), date.month());
        let others = [
            swapped,
            date.succ_opt(),
            date.with_year(date.year() + 1),
            date.with_month(date.month() % 12 + 1),
        ];
        for other in others.into_iter().flatten().filter(|&it| it != date) {
            for locale in [style.locale, ""] {
                assert_ne!(
                    judged(other, locale),
                    Verdict::Accepted,
                    "{other} in {source}"
                );
            }
        }
    }
}
