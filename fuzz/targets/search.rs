//! The query language.
#![no_main]

use std::hint::black_box;

use sieva_fuzz::{Target, mutate};
use sieva_index::Query;

const QUERIES: [&str; 4] = [
    r#"contract AND (draft OR "final copy"*) NOT -old “curly” 東京タワー"#,
    r#"author:ada title:(a OR b*) "Client name":x ext:pdf System.Document.PageCount:>=10"#,
    "size:1KB..2.5MB pages:<3 System.Document.SlideCount:1..",
    "modified:2020-01-31 created:>2019-12 modified:2020..2021-02-03T04:05:06Z modified:today",
];

sieva_fuzz::program!(&[Target {
    name: "query",
    run: |text| _ = black_box(Query::parse(&String::from_utf8_lossy(text)).map_err(|error| error.to_string())),
    seeds: |_, _| QUERIES.map(Vec::from).into(),
    mutate: mutate::bytes,
}]);
