//! A request that cannot be answered as asked. Each surface puts it into its own form.

use std::io;

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// Gives a response that stands for a problem the body that `form` makes, of this media type.
    pub(crate) fn dress(
        mut response: Response,
        media_type: &'static str,
        form: impl FnOnce(&Self) -> String,
    ) -> Response {
        if let Some(problem) = response.extensions_mut().remove::<Self>() {
            *response.body_mut() = form(&problem).into();
            let headers = response.headers_mut();
            headers.remove("content-length");
            headers.insert("content-type", axum::http::HeaderValue::from_static(media_type));
            if matches!(problem.status, StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS) {
                headers.insert("retry-after", 1.into());
            }
        }
        response
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

/// The engine fails only when it cannot start a worker, which may pass.
impl From<sieva::Error> for Problem {
    fn from(error: sieva::Error) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, error)
    }
}
