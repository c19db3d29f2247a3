//! Times the whole HTML filter against html5gum's tokenizer alone, on the pages given.
//!
//! `cargo run --release -p sieva-markup --example html_tokenizers -- PAGE...`

use std::time::{Duration, Instant};

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use sieva_core::{Context, Dispatch, Filter, Input, Label, Limits, Request, Sink, frame};

struct Html;

impl Dispatch for Html {
    fn dispatch(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> sieva_core::Result<()> {
        sieva_markup::HtmlFilter.extract(input, sink)
    }
}

fn main() -> std::io::Result<()> {
    let pages = std::env::args_os().skip(1).map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let megabytes = pages.iter().map(Vec::len).sum::<usize>() as f64 / 1e6;
    let report = |name: &str, read: &mut dyn FnMut(&[u8])| {
        let round = |_| {
            let start = Instant::now();
            pages.iter().for_each(|page| read(page));
            start.elapsed()
        };
        let best = (0..5).map(round).min().unwrap_or(Duration::MAX);
        println!("{name:24}{:6.0} MB/s", megabytes / best.as_secs_f64());
    };
    report("html5gum, tokens only", &mut |page| {
        let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: html5gum::Span<()>| {
            std::hint::black_box(event);
            None::<()>
        });
        emitter.naively_switch_states(true);
        html5gum::Tokenizer::new_with_emitter(page, emitter).for_each(drop);
    });
    let (request, mut staging) = (Request::everything(), vec![0; frame::STAGING_SIZE]);
    report("sieva, the whole filter", &mut |page| {
        let (context, mut discard) = (Context::new(Limits::default(), page.len() as u64), |_: &[u8]| Ok(()));
        _ = Sink::new(&request, &context, &Html, &mut staging, &mut discard).run(page.into(), &Label::default());
    });
    Ok(())
}
