//! `score` compares verdicts with labelled rows. It joins the two files, and `contract-core` counts.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use contract_core::{Cutoff, Score, Share, Tally, Usage};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::Status;
use crate::args::ScoreArgs;
use crate::output;
use crate::rows::{self, Row};

pub(super) fn run(args: &ScoreArgs) -> Result<Status> {
    let mut labels = HashMap::new();
    rows::read_all(&args.labels, |row, position| {
        let earlier = labels.insert(key(&row, position)?, row.value()?.to_owned());
        ensure!(earlier.is_none(), "an earlier row has this `id`");
        Ok(())
    })?;

    let mut score = Score::new();
    let mut scored = HashSet::new();
    rows::read_all(&args.verdicts, |verdict, position| {
        let is_accepted = verdict
            .ok
            .context("this is no verdict, since it has no `ok`")?;
        let key = key(&verdict, position)?;
        let label = labels.get(&key).context("no labelled row has this `id`")?;
        ensure!(scored.insert(key), "an earlier verdict has this `id`");
        let value = if is_accepted {
            Some(verdict.value()?)
        } else {
            None
        };
        score.add_stored(value, verdict.probability, &**label)?;
        score.add_usage(verdict.usage.unwrap_or_default());
        Ok(())
    })?;

    let unanswered = labels.len() - scored.len();
    if unanswered > 0 {
        output::warning(format_args!(
            "{unanswered} of {} labelled rows have no verdict, and are not counted",
            labels.len()
        ));
    }
    if args.json {
        output::json_line(&Report::of(&score, unanswered))?;
    } else {
        output::line(&score)?;
    }
    Ok(Status::Passed)
}

/// Writes an id so that two spellings of one string are equal.
fn key(row: &Row, position: usize) -> Result<String> {
    let id = row.id(position);
    if !id.starts_with('"') {
        return Ok(id);
    }
    Ok(serde_json::from_str::<Value>(&id)?.to_string())
}

/// What `--json` prints. Programs read these keys, so none may be renamed or removed.
#[derive(Serialize)]
struct Report<'a> {
    rows: usize,
    #[serde(flatten)]
    whole: Map<String, Value>,
    #[serde(serialize_with = "write_fields")]
    fields: &'a Score,
    #[serde(serialize_with = "write_cutoffs")]
    cutoffs: Vec<Cutoff>,
    usage: Usage,
    unanswered: usize,
}

impl<'a> Report<'a> {
    fn of(score: &'a Score, unanswered: usize) -> Self {
        Self {
            rows: score.rows(),
            whole: counts(score.whole()),
            fields: score,
            cutoffs: score.cutoffs(),
            usage: score.usage(),
            unanswered,
        }
    }
}

/// Each row can bring new fields and a new cutoff, so these are written one at a time.
fn write_fields<S: Serializer>(score: &Score, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(score.fields().map(|(path, tally)| (path, counts(tally))))
}

fn write_cutoffs<S: Serializer>(cutoffs: &[Cutoff], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cutoffs.iter().map(|cutoff| {
        json!({
            "min_probability": cutoff.min_probability,
            "kept": cutoff.kept.count(),
            "right": cutoff.right.count(),
            "kept_share": cutoff.kept.rate(),
            "right_share": cutoff.right.rate(),
            "right_interval": cutoff.right.interval(),
        })
    }))
}

fn counts(tally: Tally) -> Map<String, Value> {
    let shares = [
        ("right", tally.right),
        ("accepted_wrong", tally.accepted_wrong),
        ("rejected", tally.rejected),
    ];
    let each = |show: fn(Share) -> Value| -> Map<String, Value> {
        shares
            .iter()
            .map(|&(name, share)| (name.to_owned(), show(share)))
            .collect()
    };
    let mut counts = each(|share| share.count().into());
    counts.insert(
        "intervals".to_owned(),
        each(|share| json!(share.interval())).into(),
    );
    counts
}
