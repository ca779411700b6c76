//! Tells Azure's v1 API from the older one, which names a deployment and a version in each URL.

use reqwest::Url;

use super::Environment;
use crate::route::{HttpRoute, PathPrefix};

/// The version for an address that names a deployment and no version. The older API needs one.
const OLDER_VERSION: &str = "2024-10-21";
const CHAT: &str = "/chat/completions";

/// Completes `base`, and changes `route`, which is that of the v1 API, if the base is of the older
/// form.
pub(crate) fn settle(base: &mut Url, route: &mut HttpRoute, environment: Environment<'_>) {
    let path = base.path().trim_end_matches('/');
    let path = path.strip_suffix(route.path).unwrap_or(path).to_owned();
    let has_version = base.query_pairs().any(|(name, _)| name == "api-version");
    let version = environment("OPENAI_API_VERSION");
    let names_deployment = path.contains("/deployments/");
    let is_older = names_deployment || has_version || version.is_some();

    if path.ends_with("/v1") {
        return base.set_path(&path);
    }
    let root = path.split("/deployments/").next().unwrap_or_default();
    let root = root.strip_suffix("/openai").unwrap_or(root);
    if route.path != CHAT || !is_older {
        // The v1 API has no dated version, which an address of the older form may still name.
        drop_version(base);
        return base.set_path(&format!("{root}/openai/v1"));
    }
    base.set_path(&path);
    if !names_deployment {
        route.prefix = PathPrefix::OneOf(&["/openai"]);
        route.path = "/deployments/{model}/chat/completions";
        route.stream_path = route.path;
    }
    if !has_version {
        base.query_pairs_mut()
            .append_pair("api-version", version.as_deref().unwrap_or(OLDER_VERSION));
    }
}

/// Takes `api-version` out of the query, and leaves the other pairs as they are written.
fn drop_version(base: &mut Url) {
    let pairs = base.query().unwrap_or_default().split('&');
    let others: Vec<_> = pairs
        .filter(|pair| pair.split('=').next() != Some("api-version"))
        .collect();
    let query = others.join("&");
    base.set_query((!query.is_empty()).then_some(&query));
}

#[cfg(test)]
mod tests {
    use crate::Provider;

    #[test]
    fn a_bare_endpoint_gets_the_v1_api_unless_a_version_is_named() {
        let cases = [
            (
                "https://a.openai.azure.com",
                None,
                "https://a.openai.azure.com/openai/v1",
            ),
            (
                "https://a.openai.azure.com",
                Some("2"),
                "https://a.openai.azure.com/?api-version=2",
            ),
            (
                "https://a.test/openai/v1",
                Some("2"),
                "https://a.test/openai/v1",
            ),
            ("https://a.test", None, "https://a.test/openai/v1"),
            (
                "https://a.test?api-version=1",
                Some("2"),
                "https://a.test/?api-version=1",
            ),
        ];
        for (given, version, expected) in cases {
            let (mut base, mut route) = (
                given.parse().unwrap(),
                Provider::Azure.host().route.unwrap(),
            );
            super::settle(&mut base, &mut route, &|_| version.map(str::to_owned));
            assert_eq!(base.as_str(), expected);
            assert_eq!(
                route.path.contains("deployments"),
                expected.contains("api-version")
            );
        }
    }
}
