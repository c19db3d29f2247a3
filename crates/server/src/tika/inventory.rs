//! What the server can read, in the shapes of Tika's inventories.

use axum::extract::State;
use axum::http::header;
use axum::routing::get;
use serde_json::{Value, json};
use sieva::Registry;

use crate::{AppState, Router};

pub(super) fn routes() -> Router {
    let route = |describe: fn(&Registry) -> Value| {
        get(move |State(app): AppState| async move {
            ([(header::CONTENT_TYPE, crate::api::JSON)], describe(app.engine.registry()).to_string())
        })
    };
    Router::new()
        .route("/mime-types", route(media_types))
        .route("/detectors", route(|_| json!({"name": "sieva.registry", "composite": false})))
        .route("/parsers", route(parsers))
        .route("/parsers/details", route(parsers))
}

fn media_types(registry: &Registry) -> Value {
    let entry = |handler: sieva::Handler<'_>| {
        let parser = format!("sieva.{}", registry.effective_filter(handler));
        (handler.format.media_type, json!({"alias": handler.format.aliases, "parser": parser}))
    };
    registry.handlers().map(entry).collect()
}

fn parsers(registry: &Registry) -> Value {
    let children = registry.filters().map(|filter| {
        let types: Vec<_> = filter.formats().iter().map(|format| format.media_type).collect();
        json!({"name": format!("sieva.{}", filter.name()), "composite": false, "decorated": false, "supportedTypes": types})
    });
    json!({"name": "sieva", "composite": true, "decorated": false, "children": children.collect::<Value>()})
}
