//! Finds the earlier lines without which a piece cannot be understood: the headings above it, and
//! the header and the caption of a table that it goes on with.
//!
//! A wrong guess only shows the model a line twice. A record in that line is known by its place.

use std::ops::Range;

const LONGEST_HEADING: usize = 300;
const LONGEST_HEADER: usize = 8000;
const LONGEST_CAPTION: usize = 1000;

/// A header has at most this many lines above its rule, and so has each paragraph of a caption.
const MOST_LINES: usize = 6;

/// The headings and the tables of a text, in order.
#[derive(Default)]
pub(super) struct Outline {
    headings: Vec<Heading>,
    tables: Vec<Table>,
}

/// A heading of Markdown.
struct Heading {
    line: Range<usize>,
    level: usize,
    parent: Option<usize>,
}

struct Table {
    caption_start: usize,
    header: Range<usize>,
    /// The caption of the first in a run of tables with one header, such as a card for each record.
    opening: Range<usize>,
    columns: usize,
}

/// A line with its end, and the byte at which it starts.
type Line<'a> = (usize, &'a str);

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let mut outline = Self::default();
        // The starts of the short paragraphs that stand directly above this one.
        let mut captions = Vec::new();
        let mut lines = lines(text, 0..text.len()).peekable();
        while lines.peek().is_some() {
            let paragraph: Vec<_> = lines.by_ref().take_while(|line| !is_blank(line)).collect();
            let Some(&(start, _)) = paragraph.first() else {
                continue;
            };
            let headings = outline.headings.len();
            captions.push(start);
            outline.add_paragraph(text, &paragraph, &captions);
            if paragraph.len() > MOST_LINES || outline.headings.len() > headings {
                captions.clear();
            }
        }
        outline
    }

    fn add_paragraph(&mut self, text: &str, paragraph: &[Line<'_>], captions: &[usize]) {
        let mut is_in_table = false;
        for (index, &(start, line)) in paragraph.iter().enumerate() {
            let columns = cells(line).len();
            if columns < 2 || is_rule(line) {
                self.add_heading(start, line);
                continue;
            }
            let is_first_row = !std::mem::replace(&mut is_in_table, true);
            let Some(end) = end_of_header(&paragraph[index..], is_first_row) else {
                continue;
            };
            if end - start <= LONGEST_HEADER {
                let words = |range: Range<usize>| text[range].split_whitespace();
                let last = self.tables.last();
                let same = last.filter(|last| words(last.header.clone()).eq(words(start..end)));
                // The rows of such a table are records, and no caption.
                let is_too_far = |&caption: &usize| {
                    start - caption > LONGEST_CAPTION
                        || same.is_some_and(|last| caption <= last.header.start)
                };
                let caption = captions.get(captions.partition_point(is_too_far));
                let caption_start = *caption.filter(|_| is_first_row).unwrap_or(&start);
                self.tables.push(Table {
                    caption_start,
                    header: start..end,
                    opening: same.map_or(caption_start..start, |last| last.opening.clone()),
                    columns,
                });
            }
        }
    }

    fn add_heading(&mut self, start: usize, line: &str) {
        let title = line.trim_start_matches('#');
        let level = line.len() - title.len();
        if !(1..=6).contains(&level) || !title.starts_with(' ') || line.len() > LONGEST_HEADING {
            return;
        }
        let last = self.headings.len().checked_sub(1);
        let parent = self
            .with_parents(last)
            .find(|&index| self.headings[index].level < level);
        self.headings.push(Heading {
            line: start..start + line.len(),
            level,
            parent,
        });
    }

    fn with_parents(&self, heading: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(heading, |&index| self.headings[index].parent)
    }

    /// Gives the bytes that the model is shown for `piece`, in order. They end with the piece.
    pub(super) fn shown(&self, text: &str, piece: &Range<usize>) -> Vec<Range<usize>> {
        let above = self
            .headings
            .partition_point(|heading| heading.line.start <= piece.start);
        let headings = self.with_parents(above.checked_sub(1));
        let mut shown: Vec<_> = headings.map(|at| self.headings[at].line.clone()).collect();
        if let Some(table) = lines(text, piece.clone()).find_map(|line| self.table_of(line)) {
            shown.extend([table.opening.clone(), table.caption_start..table.header.end]);
        }
        for range in &mut shown {
            range.end = range.end.min(piece.start);
        }
        shown.push(piece.clone());
        super::joined(shown)
    }

    /// The table of which a line is a row.
    fn table_of(&self, (start, line): Line<'_>) -> Option<&Table> {
        let above = self
            .tables
            .partition_point(|table| table.header.start <= start);
        let table = &self.tables[above.checked_sub(1)?];
        let columns = cells(line).len();
        (columns >= 2 && columns * 2 >= table.columns).then_some(table)
    }
}

fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut next = range.start;
    text[range].split_inclusive('\n').map(move |line| {
        next += line.len();
        (next - line.len(), line)
    })
}

fn is_blank((_, line): &Line<'_>) -> bool {
    line.trim().is_empty()
}

/// Gives the end of the header that `rows` start with, if they start with one.
fn end_of_header(rows: &[Line<'_>], is_first_row: bool) -> Option<usize> {
    let end = |(start, line): &Line<'_>| start + line.len();
    let (first, second) = (rows.first()?, rows.get(1)?);
    if is_rule(second.1) && second.1.contains('|') {
        return Some(end(second));
    }
    if !is_first_row || !has_only_labels(first.1) {
        return None;
    }
    let mut labels = rows.iter().take(MOST_LINES);
    let rule = labels.find(|(_, line)| is_rule(line) || !has_only_labels(line));
    Some(end(rule.filter(|(_, line)| is_rule(line)).unwrap_or(first)))
}

fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '=' | '_' | '\u{2500}'..='\u{257f}');
    let is_part = |c: char| is_stroke(c) || c.is_whitespace() || matches!(c, '|' | '+' | ':');
    line.chars().all(is_part) && line.contains(is_stroke)
}

/// Whether each cell could be the name of a column. A year can be one, and no other number.
fn has_only_labels(line: &str) -> bool {
    cells(line).into_iter().all(|cell| {
        let word = cell.trim_matches(|c: char| !c.is_alphanumeric());
        let is_year = matches!(word.parse::<u16>(), Ok(1900..2200));
        is_year || !word.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Parts a line at what most looks like the border of a column.
fn cells(line: &str) -> Vec<&str> {
    let line = line.trim().trim_matches('|');
    let marks = ["|", "│", "\t", "</th>", "</td>", "  "];
    if let Some(mark) = marks.into_iter().find(|mark| line.contains(mark)) {
        let cells = line.split(mark);
        return cells
            .filter(|cell| mark != "  " || !cell.is_empty())
            .collect();
    }
    // Prose has commas too, but it has more words between them.
    let mark = if line.contains(';') { ';' } else { ',' };
    let cells: Vec<_> = line.split(mark).collect();
    if line.split(' ').count() > 3 * cells.len() {
        return vec![line];
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::Outline;

    #[test]
    fn a_piece_repeats_the_headings_and_the_header_that_it_stands_under() {
        // The piece starts at the `>`.
        let rows = [
            ("a,b\n1,2\n>3,4\n", "a,b\n3,4\n"),
            ("a;b\r\n1,5;2\r\n>3;4\r\n", "a;b\r\n3;4\r\n"),
            (
                "Fees\n\n|1|2|\n|-|-|\n|3|4|\n>|5|6|",
                "Fees\n\n|1|2|\n|-|-|\n|5|6|",
            ),
            (
                "Due  Net\nday  2025\n--------\n1  2\n>3  4",
                "Due  Net\nday  2025\n--------\n3  4",
            ),
            ("a\tb\n1\t2\n\n>Page two\n\n3\t4", "a\tb\nPage two\n\n3\t4"),
            ("a,b\n1,2\n\n>The table is over.", "The table is over."),
            ("# A\n## B\nx\n## C\ny\n>z", "# A\n## C\nz"),
            ("# A\nx\n># B\ny", "# B\ny"),
        ];
        for (marked, expected) in rows {
            let text = marked.replace('>', "");
            let piece = marked.find('>').unwrap()..text.len();
            let shown = Outline::of(&text).shown(&text, &piece);
            let shown: String = shown.into_iter().map(|range| &text[range]).collect();
            assert_eq!(shown, expected);
        }
    }
}
