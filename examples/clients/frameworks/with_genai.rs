use contract_core::{Checked, Completion, Dialect, Layer, LlmContract};
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, JsonSpec};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget};

use crate::{Refund, three_replies};

#[tokio::test]
async fn the_type_gives_the_schema_and_checks_the_response()
-> Result<(), Box<dyn std::error::Error>> {
    let server = three_replies();
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(format!("{}/", server.url)),
        auth: AuthData::from_single("none"),
        model: ModelIden::new(AdapterKind::OpenAI, "m"),
    };
    let client = Client::builder().build()?;
    let format = JsonSpec::new("Refund", Refund::schema(Dialect::OpenAi)?);
    let options = ChatOptions::default()
        .with_response_format(format)
        .with_capture_raw_body(true);

    let mut verdicts = Vec::new();
    for _ in 0..3 {
        let request = ChatRequest::from_user("Refund my mug.");
        let response = client
            .exec_chat(target.clone(), request, Some(&options))
            .await?;
        let completion = Completion::read(serde_json::to_vec(&response.captured_raw_body)?);
        let verdict = Refund::checker().check_completion(&completion);
        let is_checked = serde_json::from_str::<Checked<Refund>>(completion.text()).is_ok();
        verdicts.push((verdict.err().map(|rejection| rejection.layer()), is_checked));
    }
    assert_eq!(
        verdicts,
        [
            (None, true),
            (Some(Layer::Domain), false),
            (Some(Layer::Truncation), true)
        ]
    );
    let sent = &server.requests()[0].body["response_format"]["json_schema"]["schema"];
    assert_eq!(sent["properties"]["cents"]["maximum"], 5000);
    Ok(())
}
