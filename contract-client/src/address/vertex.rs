//! Vertex AI has a host for each location, and its models stand under a project.

use reqwest::Url;

use super::{Environment, is_region};
use crate::Error;

fn location(environment: Environment<'_>) -> Result<String, Error> {
    let named = environment("GOOGLE_CLOUD_LOCATION").or_else(|| environment("CLOUD_ML_REGION"));
    match named {
        None => Ok("global".to_owned()),
        Some(location) if is_region(&location) => Ok(location),
        Some(_) => Err(Error::config(
            "GOOGLE_CLOUD_LOCATION or CLOUD_ML_REGION holds no location",
        )),
    }
}

pub(super) fn host(environment: Environment<'_>) -> Result<String, Error> {
    Ok(match location(environment)?.as_str() {
        "global" => "https://aiplatform.googleapis.com".to_owned(),
        area @ ("us" | "eu") => format!("https://aiplatform.{area}.rep.googleapis.com"),
        region => format!("https://{region}-aiplatform.googleapis.com"),
    })
}

/// Adds what `base` lacks of `/v1/projects/P/locations/L/publishers/NAME`.
pub(super) fn complete(
    base: &mut Url,
    publisher: &str,
    environment: Environment<'_>,
) -> Result<(), Error> {
    let path = base.path().to_owned();
    let mut more = Vec::new();
    if !path.contains("/projects/") && !path.contains("/publishers/") {
        let project = environment("GOOGLE_CLOUD_PROJECT")
            .or_else(|| environment("ANTHROPIC_VERTEX_PROJECT_ID"));
        let missing = || {
            Error::config(
                "Vertex AI needs a project: set GOOGLE_CLOUD_PROJECT, or name it in the base URL",
            )
        };
        if !path.contains("/v1") {
            more.push("v1".to_owned());
        }
        more.extend(["projects".to_owned(), project.ok_or_else(missing)?]);
    }
    if !path.contains("/locations/") && !path.contains("/publishers/") {
        more.extend(["locations".to_owned(), location(environment)?]);
    }
    if !path.contains("/publishers/") {
        more.extend(["publishers".to_owned(), publisher.to_owned()]);
    }
    if let Ok(mut segments) = base.path_segments_mut() {
        segments.pop_if_empty().extend(more);
    }
    Ok(())
}
