//! The search that the API and the results page share.

use sieva_index::Results;

use crate::App;
use crate::problem::Problem;
use crate::query::Query;

const USUAL_LIMIT: usize = 20;
const MOST_HITS: usize = 1000;

/// The stretch of the ranking that a request asks for: its offset and its length.
pub(crate) fn stretch(query: &Query) -> Result<(usize, usize), Problem> {
    match (query.number("offset")?.unwrap_or(0), query.number("limit")?.unwrap_or(USUAL_LIMIT)) {
        (_, limit) if limit > MOST_HITS => Err(Problem::bad_request(format!("limit may be at most {MOST_HITS}"))),
        stretch => Ok(stretch),
    }
}

/// Searches the index as it is now, so that an update shows at once.
pub(crate) fn search(app: &App, query: &Query) -> Result<Results, Problem> {
    let index =
        app.settings.index.as_ref().ok_or_else(|| Problem::not_found("the server has no index; see --index"))?;
    let wanted = sieva_index::Query::parse(query.get("q").unwrap_or_default()).map_err(Problem::bad_request)?;
    let (offset, limit) = stretch(query)?;
    Ok(index.search(&wanted, offset, limit)?)
}
