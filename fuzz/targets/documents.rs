//! The filters, the containers under them, the writing of properties, and the host's reading of frames.
#![no_main]

use std::fs::File;
use std::hint::black_box;
use std::io;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem;
use sieva::render::{Form, Markdown, Output, Records, Renderer};
use sieva::{Registry, render::json};
use sieva_charset::Charset;
use sieva_core::{Decoder, Event, Input, Label, PropertyKey, Request, Value, frame, keys};
use sieva_edit::{Changes, Storage};
use sieva_fuzz::reading::{context, for_each_batch, read, read_with};
use sieva_fuzz::{Target, mutate, whole};
use sieva_office_crypto::{PackageKey, Rc4Key};
use sieva_ole::CompoundFile;

/// A target for some filters. The others are disabled, so that the fuzzer does not stray into embedded documents.
macro_rules! filters {
    (name: $name:literal, $filters:expr) => {
        filters!(name: $name, $filters, mutate::document, unpacked)
    };
    (name: $name:literal, $filters:expr, $mutate:expr, $prepare:expr) => {
        Target {
            name: $name,
            run: |content| filter(&$filters, content),
            seeds: |name, content| Vec::from_iter(is_for(&$filters, name, content).then(|| $prepare(content))),
            mutate: $mutate,
        }
    };
}

sieva_fuzz::program!(&[
    filters!(name: "pdf", ["pdf"]),
    filters!(name: "doc", ["doc"]),
    filters!(name: "docx", ["docx"]),
    filters!(name: "rtf", ["rtf"]),
    filters!(name: "xls", ["xls"]),
    filters!(name: "xlsx", ["xlsx", "xlsb", "spreadsheetml"]),
    filters!(name: "ppt", ["ppt"]),
    Target {
        name: "early-ppt",
        run: |content| filter(&["ppt"], content),
        seeds: early_ppt_seeds,
        mutate: mutate::bytes
    },
    filters!(name: "pptx", ["pptx"]),
    filters!(name: "odf", ["odf"]),
    filters!(name: "mime", ["eml", "mbox", "card", "signed"]),
    filters!(name: "outlook", ["msg", "tnef", "pst", "olm"]),
    filters!(name: "visio", ["vsd", "vsdx", "publisher"]),
    filters!(name: "onenote", ["onenote"]),
    filters!(name: "publication", ["epub", "mobi", "chm", "webarchive", "djvu", "idml", "xps", "lnk", "url"]),
    filters!(name: "iwork", ["iwork"]),
    filters!(name: "database", ["sqlite", "access", "dbase", "msi"]),
    filters!(name: "parquet", ["parquet"]),
    filters!(name: "suites", ["wordperfect", "write", "hwp", "hwpx", "dxf"]),
    filters!(name: "dwg", ["dwg"]),
    filters!(name: "older-sheets", ["lotus", "quattro"]),
    filters!(name: "older-suites", ["works", "project", "staroffice", "amipro"]),
    filters!(name: "typed", ["markdown", "notebook", "latex", "rst", "subtitles", "json"]),
    filters!(name: "vocabularies", ["xml"]),
    filters!(name: "media", ["picture", "metafile", "recording", "program", "finder"]),
    filters!(name: "archive", ["7z", "ar", "cab", "compressed", "cpio", "iso", "rar", "tar", "warc"]),
    filters!(name: "zip", ["zip"], mutate::bytes, <[u8]>::to_vec),
    Target {
        name: "text",
        run: text,
        seeds: |name, content| whole(content, is_for(&TEXT, name, content)),
        mutate: mutate::bytes
    },
    Target { name: "ole", run: ole, seeds: ole_seeds, mutate: mutate::bytes },
    Target { name: "xmp", run: xmp, seeds: xmp_seeds, mutate: mutate::bytes },
    Target { name: "office-crypto", run: unlock, seeds: unlock_seeds, mutate: mutate::bytes },
    Target { name: "edit", run: edit, seeds: edit_seeds, mutate: mutate::document },
    Target { name: "frames", run: frames, seeds: frame_seeds, mutate: mutate::bytes },
]);

const TEXT: [&str; 2] = ["text", "csv"];
const COMPOUND: [&str; 3] = ["compound", "ole-wrapper", "encrypted-package"];

static BUILT_IN: LazyLock<Registry> = LazyLock::new(Registry::builtin);

fn filter(names: &[&str], content: &[u8]) {
    static ONLY: OnceLock<(Registry, Vec<&str>)> = OnceLock::new();
    let (registry, extensions) = ONLY.get_or_init(|| {
        let (wanted, others): (Vec<_>, Vec<_>) = BUILT_IN.filters().partition(|filter| names.contains(&filter.name()));
        assert_eq!(wanted.len(), names.len(), "the filters exist");
        let others = Vec::from_iter(others.iter().map(|filter| filter.name()).filter(|&name| name != "null"));
        let config = serde_json::from_value(serde_json::json!({ "disable": others })).expect("a configuration");
        let extensions = wanted.iter().flat_map(|filter| filter.formats()).flat_map(|format| format.extensions.first());
        (Registry::builtin().configure(&config).expect("known filters"), extensions.copied().chain([""]).collect())
    });
    // A name leads to a filter even when the marks in the content are gone.
    read(registry, &format!("input.{}", extensions[content.len() % extensions.len()]), content);
}

fn is_for(filters: &[&str], name: &str, content: &[u8]) -> bool {
    let input = Input { source: content.into(), label: &Label::named(name), media_type: "", context: &context() };
    BUILT_IN.explain(&input).is_ok_and(|steps| steps.last().is_some_and(|step| filters.contains(&&*step.finding)))
}

fn unpacked(content: &[u8]) -> Vec<u8> {
    if content.starts_with(b"PK") { mutate::slimmed(content) } else { content.to_vec() }
}

/// PowerPoint 3 and 95 as they are, and the stream of version 4, which is read outside its compound file too.
fn early_ppt_seeds(name: &str, file: &[u8]) -> Vec<Vec<u8>> {
    const ROOT_OF_95: &[u8] = b"\x03\0\0\0\xFF\xFF\0\0";
    let Ok(compound) = CompoundFile::open(file.into()) else { return whole(file, is_for(&["ppt"], name, file)) };
    if let Ok(Some(stream)) = compound.root().stream("PP40") {
        return Vec::from_iter(stream.bytes(0, file.len()).ok().map(Vec::from));
    }
    whole(file, streams(file, &["PowerPoint Document"]).iter().any(|stream| stream.starts_with(ROOT_OF_95)))
}

/// Plain text and CSV, and each charset that a document can declare.
fn text(content: &[u8]) {
    filter(&TEXT, content);
    let declared = content.last_chunk().and_then(|&number| Charset::from_code_page(u16::from_le_bytes(number)));
    let declared = declared.or(Charset::declared_in_xml(content)).or(Charset::declared_in_html(content));
    read_with(content, |input, sink| sieva_charset::read_text(input.source, declared, |text| sink.text(text)));
    black_box(declared.map(|charset| charset.encode(&charset.decode(content))));
}

/// Compound files of any kind, and bare property sets.
fn ole(content: &[u8]) {
    filter(&COMPOUND, content);
    read_with(content, |input, sink| match CompoundFile::open(input.source) {
        Ok(file) => {
            _ = sieva_ole::give_properties(file.root(), sink);
            sieva_ole::storage_to_file(file.root(), sink).map(drop)
        }
        Err(_) => sieva_ole::give_property_set(content, sink).and(sieva_ole::embed_ole1(input.source, "", sink)),
    });
}

fn ole_seeds(_: &str, file: &[u8]) -> Vec<Vec<u8>> {
    use sieva_ole::property_set::{DOCUMENT_SUMMARY_STREAM, SUMMARY_STREAM};
    let is_small = file.starts_with(sieva_ole::MAGIC) && file.len() < 16 << 10;
    [whole(file, is_small), streams(file, &[SUMMARY_STREAM, DOCUMENT_SUMMARY_STREAM])].concat()
}

fn streams(file: &[u8], names: &[&str]) -> Vec<Vec<u8>> {
    let Ok(file) = CompoundFile::open(file.into()) else { return Vec::new() };
    names.iter().filter_map(|name| Some(file.root().stream(name).ok()??.bytes(0, 8 << 10).ok()?.into())).collect()
}

fn xmp(packet: &[u8]) {
    read_with(packet, |input, sink| sieva_xmp::read(input.source.reader(), sink));
}

fn xmp_seeds(_: &str, file: &[u8]) -> Vec<Vec<u8>> {
    let packet = memmem::find(file, b"<x:xmpmeta").zip(memmem::find(file, b"</x:xmpmeta>"));
    Vec::from_iter(packet.and_then(|(start, end)| Some(file.get(start..end + 12)?.to_vec())))
}

/// The descriptions of Office's ciphers. The filters' own targets reach the ciphers, with the passwords that they have.
fn unlock(description: &[u8]) {
    let context = context();
    _ = Rc4Key::unlock(description, &context).map(|key| key.block(0).skip(1));
    _ = PackageKey::unlock(description, &context).map(|key| key.decrypt(description.into(), &context).map(drop));
}

/// Each description as it is, and with so few rounds of hashing that the fuzzer can try many.
fn unlock_seeds(_: &str, file: &[u8]) -> Vec<Vec<u8>> {
    let mut seeds = streams(file, &["EncryptionInfo"]);
    for mut quick in seeds.clone() {
        let Some(at) = memmem::find(&quick, b"spinCount=\"1") else { continue };
        quick[at + 11] = b'0';
        seeds.push(quick);
    }
    seeds
}

fn edit(content: &[u8]) {
    static OUTPUT: LazyLock<File> = LazyLock::new(|| tempfile::tempfile().expect("a temporary file"));
    let text = |text: &str| Some(Value::from(text));
    let values = vec![
        (keys::TITLE, text(["Plain", "Ωμέγα <&>"][content.len() % 2])),
        (keys::AUTHOR, None),
        (keys::COMPANY, text("Acme")),
        (PropertyKey::custom("Count"), Some(Value::Integer(7))),
        (PropertyKey::custom("Client"), None),
    ];
    let input = Input { source: content.into(), label: &Label::default(), media_type: "", context: &context() };
    if sieva_edit::storage_of(&input).is_ok_and(|storage| storage != Storage::Beside) {
        _ = sieva_edit::rewrite(&input, &Changes { scrub: content.len() % 3 == 1, ..Changes::of(values) }, &OUTPUT);
    }
}

/// Files in which properties are most of the bytes.
fn edit_seeds(name: &str, file: &[u8]) -> Vec<Vec<u8>> {
    if !is_for(&["docx", "odf"], name, file) {
        return whole(file, file.starts_with(sieva_ole::MAGIC) && file.len() < 12 << 10);
    }
    let is_needed = |name: &str| ["docProps/", "_rels/", "[", "META-INF/", "m"].iter().any(|of| name.starts_with(of));
    let members = mutate::members(file).into_iter();
    vec![sieva_testkit::zip_stored(
        members.map(|(name, part)| if is_needed(&name) { (name, part) } else { (name, vec![]) }),
    )]
}

/// What a worker that its document has taken over might send, through to the output.
fn frames(mut frames: &[u8]) {
    let mut decoder = Decoder::new(&Request::everything(), 2);
    let mut renderers =
        Vec::from([Form::Plain, Form::Markdown, Form::Html].map(|form| Output { form, ..Output::default() }.text()));
    renderers.push(Box::new(Records::new("input", &Output { blocks: true, ..Output::default() })));
    let out = &mut io::sink();
    while let Some(frame) = frame::split(&mut frames) {
        if Decoder::memory_request(frame).is_some() {
            continue;
        }
        let Ok(event) = decoder.decode(frame) else { return };
        if let Event::Chunk(chunk) = &event {
            _ = json::write(&json::Json(chunk), out);
            black_box(chunk.property().map(|property| format!("{} {}", property.key, property.value)));
        }
        for renderer in &mut renderers {
            _ = renderer.render(event.clone(), out);
        }
    }
}

fn frame_seeds(name: &str, file: &[u8]) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    if file.len() < 32 << 10 {
        for_each_batch(&*BUILT_IN, name, file.into(), &Markdown::default().request(), |batch| frames.extend(batch));
    }
    whole(&frames, frames.len() < 4096)
}
