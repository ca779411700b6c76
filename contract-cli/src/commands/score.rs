//! `score` compares verdicts with labelled rows. It joins the two files, and `contract-core` counts.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use contract_core::{Score, Share, Tally};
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
        output::line(to_json(&score, unanswered))?;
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

/// Programs read these keys, so none may be renamed or removed.
fn to_json(score: &Score, unanswered: usize) -> Value {
    let fields = score
        .fields()
        .map(|(path, tally)| (path.to_owned(), counts(tally).into()));
    let cutoffs = score.cutoffs().into_iter().map(|cutoff| {
        json!({
            "min_probability": cutoff.min_probability,
            "kept": cutoff.kept.count(),
            "right": cutoff.right.count(),
            "kept_share": cutoff.kept.rate(),
            "right_share": cutoff.right.rate(),
            "right_interval": cutoff.right.interval(),
        })
    });
    let mut all = Map::from_iter([("rows".to_owned(), score.rows().into())]);
    all.extend(counts(score.whole()));
    let mut all = Value::from(all);
    all["fields"] = fields.collect::<Map<_, _>>().into();
    all["cutoffs"] = cutoffs.collect();
    all["usage"] = json!(score.usage());
    all["unanswered"] = unanswered.into();
    all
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
