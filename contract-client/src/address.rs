//! Finds a provider's base URL: the one that was given, or else its own.

use reqwest::Url;

use crate::{Error, Provider};

const OLLAMA_PORT: u16 = 11434;
const AZURE_API_VERSION: &str = "2024-10-21";

/// Where a provider is, when the caller gives no base URL.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Address {
    Fixed(&'static str),
    /// The account's own address, from `AZURE_OPENAI_ENDPOINT`.
    AzureEndpoint,
    /// Bedrock's address in `AWS_REGION`, or else in `AWS_DEFAULT_REGION`.
    BedrockRegion,
    /// The address in `OLLAMA_HOST`, or else this machine.
    OllamaHost,
    /// Only the caller knows the address.
    Unknown,
}

/// Looks up an environment variable. Tests pass their own, since a process has only one
/// environment.
pub(crate) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Reads a variable of the process's environment. A blank one counts as not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    non_blank(&std::env::var(name).ok()?)
}

/// The text without the white space round it, unless nothing is left.
pub(crate) fn non_blank(text: &str) -> Option<String> {
    match text.trim() {
        "" => None,
        text => Some(text.to_owned()),
    }
}

pub(crate) fn base_url(
    provider: Provider,
    given: Option<&str>,
    environment: Environment<'_>,
) -> Result<Url, Error> {
    let mut base = match given {
        Some(url) => parse(url)?,
        None => parse(&own_address(provider, environment)?)?,
    };
    if provider.host().address == Address::AzureEndpoint {
        add_api_version(&mut base, environment);
    }
    Ok(base)
}

fn own_address(provider: Provider, environment: Environment<'_>) -> Result<String, Error> {
    let missing = |or_else| {
        Error::config(format!(
            "{provider} has no address: give a base URL{or_else}"
        ))
    };
    match provider.host().address {
        Address::Fixed(url) => Ok(url.to_owned()),
        Address::AzureEndpoint => environment("AZURE_OPENAI_ENDPOINT")
            .ok_or_else(|| missing(", or set AZURE_OPENAI_ENDPOINT")),
        Address::BedrockRegion => {
            bedrock_address(environment).ok_or_else(|| missing(", or set AWS_REGION"))
        }
        Address::OllamaHost => Ok(ollama_address(environment)),
        Address::Unknown => Err(missing("")),
    }
}

fn bedrock_address(environment: Environment<'_>) -> Option<String> {
    let region = environment("AWS_REGION").or_else(|| environment("AWS_DEFAULT_REGION"))?;
    // The region becomes part of a host name, where any other character could redirect the key.
    if !region
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '-')
    {
        return None;
    }
    Some(format!("https://bedrock-runtime.{region}.amazonaws.com"))
}

/// `OLLAMA_HOST` may be a whole URL, a host with a port, or a host alone.
fn ollama_address(environment: Environment<'_>) -> String {
    let host = environment("OLLAMA_HOST").unwrap_or_else(|| "localhost".to_owned());
    if host.contains("://") {
        host
    } else if host.contains(':') {
        format!("http://{host}")
    } else {
        format!("http://{host}:{OLLAMA_PORT}")
    }
}

fn parse(text: &str) -> Result<Url, Error> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        // The error does not quote the text, because a URL may hold a password.
        _ => Err(Error::config(
            "the base URL is not valid; it must start with http:// or https://",
        )),
    }
}

/// Azure needs the version of its API in every query.
fn add_api_version(base: &mut Url, environment: Environment<'_>) {
    if base.query_pairs().any(|(name, _)| name == "api-version") {
        return;
    }
    let version = environment("OPENAI_API_VERSION");
    base.query_pairs_mut().append_pair(
        "api-version",
        version.as_deref().unwrap_or(AZURE_API_VERSION),
    );
}

#[cfg(test)]
mod tests {
    use super::base_url;
    use crate::Provider;

    /// The base URL, or the error's message, in an environment with only these variables.
    fn address(provider: Provider, given: Option<&str>, variables: &[(&str, &str)]) -> String {
        let environment = |name: &str| {
            let (_, value) = variables.iter().find(|(key, _)| *key == name)?;
            Some((*value).to_owned())
        };
        match base_url(provider, given, &environment) {
            Ok(url) => url.into(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn ollama_host_may_leave_out_the_scheme_and_the_port() {
        assert_eq!(
            address(Provider::Ollama, None, &[]),
            "http://localhost:11434/"
        );
        for (host, expected) in [
            ("box.test", "http://box.test:11434/"),
            ("box.test:8000", "http://box.test:8000/"),
            ("[::1]:8000", "http://[::1]:8000/"),
            ("https://box.test/ollama", "https://box.test/ollama"),
        ] {
            assert_eq!(
                address(Provider::Ollama, None, &[("OLLAMA_HOST", host)]),
                expected
            );
        }
    }

    #[test]
    fn ollama_host_moves_no_other_provider_and_no_given_url() {
        let variables = [("OLLAMA_HOST", "box.test")];
        assert_eq!(
            address(Provider::Vllm, None, &variables),
            "http://localhost:8000/v1"
        );
        let given = "http://given.test/";
        assert_eq!(address(Provider::Ollama, Some(given), &variables), given);
    }

    #[test]
    fn bedrock_takes_the_first_region_that_is_set_if_it_is_a_plain_name() {
        let missing = "bedrock has no address: give a base URL, or set AWS_REGION";
        let default = ("AWS_DEFAULT_REGION", "us-east-1");
        let cases: [(&[_], _); 4] = [
            (
                &[default],
                "https://bedrock-runtime.us-east-1.amazonaws.com/",
            ),
            (
                &[default, ("AWS_REGION", "eu-west-1")],
                "https://bedrock-runtime.eu-west-1.amazonaws.com/",
            ),
            (&[default, ("AWS_REGION", "other.test/")], missing),
            (&[], missing),
        ];
        for (variables, expected) in cases {
            assert_eq!(address(Provider::Bedrock, None, variables), expected);
        }
    }

    #[test]
    fn azure_gets_one_api_version() {
        let endpoint = ("AZURE_OPENAI_ENDPOINT", "https://a.test");
        let version = ("OPENAI_API_VERSION", "2");
        let cases: [(_, &[_], _); 3] = [
            (None, &[endpoint], "https://a.test/?api-version=2024-10-21"),
            (None, &[endpoint, version], "https://a.test/?api-version=2"),
            (
                Some("https://b.test?api-version=1"),
                &[version],
                "https://b.test/?api-version=1",
            ),
        ];
        for (given, variables, expected) in cases {
            assert_eq!(address(Provider::Azure, given, variables), expected);
        }
    }
}
