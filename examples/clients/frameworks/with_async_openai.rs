use async_openai::{Client, config::OpenAIConfig};
use contract_core::{Api, Checked, Completion, Layer, LlmContract};
use serde_json::json;

use crate::{Refund, three_replies};

#[tokio::test]
async fn the_type_gives_the_schema_and_checks_the_response()
-> Result<(), Box<dyn std::error::Error>> {
    let server = three_replies();
    let client = Client::with_config(
        OpenAIConfig::new()
            .with_api_base(&server.url)
            .with_api_key("none"),
    );
    let mut request = Refund::request_fields(Api::Chat)?;
    request["model"] = json!("m");
    request["messages"] = json!([{ "role": "user", "content": "Refund my mug." }]);

    let mut verdicts = Vec::new();
    for _ in 0..3 {
        let response = client
            .chat()
            .create(serde_json::from_value(request.clone())?)
            .await?;
        let completion = Completion::read(serde_json::to_vec(&response)?);
        let verdict = Refund::checker().check_completion(&completion);
        let is_checked = serde_json::from_str::<Checked<Refund>>(completion.text()).is_ok();
        verdicts.push((verdict.err().map(|rejection| rejection.layer()), is_checked));
    }
    // `Checked` sees only the text, and so cannot know of the cut.
    assert_eq!(
        verdicts,
        [
            (None, true),
            (Some(Layer::Domain), false),
            (Some(Layer::Truncation), true)
        ]
    );
    assert_eq!(
        server.requests()[0].body["response_format"],
        request["response_format"]
    );
    Ok(())
}
