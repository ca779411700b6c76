//! Writes the messages of a prompt in the form of one API.

use serde_json::Value;

use super::prompt::Message;
use crate::request::api::media::{Refused, Source};
use crate::request::api::{Part, Role, Target, raw};
use crate::verdict::SchemaError;

pub(super) fn write(messages: &[Message], target: Target) -> Result<Vec<Value>, SchemaError> {
    let is_part =
        |message: &Message| matches!(message, Message::Text(Role::User, _) | Message::Media(_));
    refuse_unanswered_calls(messages)?;
    let mut written = Vec::new();
    let mut attachments = 0;
    let writer = target.api.writer();
    let mut follows_history = false;
    for run in messages.chunk_by(|first, second| is_part(first) && is_part(second)) {
        if run
            .iter()
            .any(|message| matches!(message, Message::Media(_)))
        {
            writer.close_results(target, &mut written);
            follows_history = false;
            written.push(with_attachments(run, target, &mut attachments)?);
            continue;
        }
        for message in run {
            match message {
                Message::Text(Role::User, text) if follows_history => {
                    writer.add_user_text(target, &mut written, text)
                }
                Message::Text(role, text) => written.push(writer.message(*role, text)),
                Message::Raw(message) if raw::may_be_of(target.api, message) => {
                    written.push(message.clone())
                }
                Message::Raw(_) | Message::Media(_) => {
                    let problem = format!(
                        "message {} is not in the form of the {} API",
                        written.len() + 1,
                        target.api
                    );
                    return Err(SchemaError::setting(
                        problem,
                        "write it in that form, or use `user`, `assistant` and `attach`",
                    ));
                }
            }
            follows_history = matches!(message, Message::Raw(_));
        }
    }
    Ok(written)
}

/// Refuses a history that ends with a call, as that of a conversation does while the call waits.
fn refuse_unanswered_calls(messages: &[Message]) -> Result<(), SchemaError> {
    let last = messages.iter().rev().find_map(|message| match message {
        Message::Raw(message) => Some(message),
        Message::Text(..) | Message::Media(_) => None,
    });
    let Some(last) = last else {
        return Ok(());
    };
    let is_call = |part: &Value| {
        matches!(part["type"].as_str(), Some("function_call" | "tool_use"))
            || ["function", "functionCall", "toolUse"]
                .iter()
                .any(|key| part[key].is_object())
    };
    let lists = ["content", "parts", "tool_calls"].map(|key| last[key].as_array());
    if lists
        .into_iter()
        .flatten()
        .flatten()
        .chain([last])
        .any(is_call)
    {
        let problem = "the messages end with a tool call that has no result";
        return Err(SchemaError::setting(
            problem,
            "go on with that conversation's `say`",
        ));
    }
    Ok(())
}

/// Writes the user's texts and attachments as one message. `count` numbers the attachments.
fn with_attachments(
    run: &[Message],
    target: Target,
    count: &mut usize,
) -> Result<Value, SchemaError> {
    let refuse = |what: Refused| {
        let problem = format!("this host of the {} API cannot take {what}", target.api);
        SchemaError::setting(
            problem,
            "attach it in another form, or ask another provider",
        )
    };
    let mut parts = Vec::new();
    for message in run {
        match message {
            Message::Media(media) => {
                *count += 1;
                let attachment = media.attachment(*count)?;
                if attachment.is_pdf && target.quirks.refuses_pdfs {
                    return Err(refuse("a PDF"));
                }
                if matches!(attachment.source, Source::Url(_)) && target.quirks.refuses_media_urls {
                    return Err(refuse("an attachment by its URL"));
                }
                parts.push(Part::Media(attachment));
            }
            // Providers refuse a blank part.
            Message::Text(_, text) if !text.trim().is_empty() => parts.push(Part::Text(text)),
            Message::Text(..) | Message::Raw(_) => {}
        }
    }
    target.api.writer().message_of_parts(&parts).map_err(refuse)
}
