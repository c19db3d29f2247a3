//! ID3, Vorbis comments, iTunes and RIFF tags, and the properties of a sound stream.

use std::io::BufReader;

use lofty::config::{GlobalOptions, ParseOptions, ParsingMode, apply_global_options};
use lofty::file::{AudioFile, FileType, TaggedFile, TaggedFileExt};
use lofty::probe::Probe;
use lofty::tag::{Accessor, ItemKey, Tag};
use sieva_core::{Error, Result, Sink, Source, keys};

use crate::bytes::{MAX_VALUE, after, little};

pub fn read(source: Source<'_>, kind: Option<FileType>, sink: &mut Sink<'_>) -> Result<()> {
    // The tags are worth having even if the stream is missing or is not sound.
    let file = parse(source, kind, true).or_else(|_| parse(source, kind, false))?;
    file.primary_tag().into_iter().chain(file.tags()).for_each(|tag| give_tag(tag, sink));
    let stream = file.properties();
    let facts = [
        (keys::DURATION, u64::try_from(stream.duration().as_nanos() / 100).ok()),
        (keys::AUDIO_BITRATE, stream.audio_bitrate().map(|kilobits| u64::from(kilobits) * 1000)),
        (keys::SAMPLE_RATE, stream.sample_rate().map(u64::from)),
        (keys::SAMPLE_SIZE, stream.bit_depth().map(u64::from)),
        (keys::CHANNEL_COUNT, stream.channels().map(u64::from)),
    ];
    facts.into_iter().for_each(|(key, value)| sink.optional_property(key, value.filter(|&value| value > 0)));
    Ok(())
}

fn parse(source: Source<'_>, kind: Option<FileType>, with_stream: bool) -> Result<TaggedFile> {
    // The library sizes the tables of a stream from their declared length, and holds that to its limit in entries of up
    // to eight bytes. For tags the limit counts bytes.
    apply_global_options(GlobalOptions::new().allocation_limit(if with_stream { 8 << 20 } else { 16 << 20 }));
    let options =
        ParseOptions::new().parsing_mode(ParsingMode::Relaxed).read_cover_art(false).read_properties(with_stream);
    let probe = Probe::new(BufReader::new(source.reader())).options(options);
    let probe = match kind {
        Some(kind) => probe.set_file_type(kind),
        None => probe.guess_file_type()?,
    };
    let kind = probe.file_type().or(after(source, b"ID3").map(|_| FileType::Mpeg));
    let kind = kind.ok_or_else(|| Error::damaged("the recording's header is missing"))?;
    probe.set_file_type(kind).read().map_err(|error| Error::damaged(error.to_string()))
}

fn give_tag(tag: &Tag, sink: &mut Sink<'_>) {
    let items = [
        (ItemKey::TrackTitle, keys::TITLE),
        (ItemKey::TrackSubtitle, keys::SUBTITLE),
        (ItemKey::TrackArtist, keys::ARTIST),
        (ItemKey::TrackArtist, keys::AUTHOR),
        (ItemKey::AlbumTitle, keys::ALBUM_TITLE),
        (ItemKey::AlbumArtist, keys::ALBUM_ARTIST),
        (ItemKey::Composer, keys::COMPOSER),
        (ItemKey::Conductor, keys::CONDUCTOR),
        (ItemKey::Genre, keys::GENRE),
        (ItemKey::Comment, keys::COMMENT),
        (ItemKey::Description, keys::COMMENT),
        (ItemKey::Lyrics, keys::LYRICS),
        (ItemKey::UnsyncLyrics, keys::LYRICS),
        (ItemKey::CopyrightMessage, keys::COPYRIGHT),
        (ItemKey::Publisher, keys::PUBLISHER),
        (ItemKey::Label, keys::PUBLISHER),
        (ItemKey::EncodedBy, keys::ENCODED_BY),
        (ItemKey::EncoderSoftware, keys::APPLICATION_NAME),
    ];
    for (item, key) in items {
        // iTunes keeps numbers for itself in comments.
        let values = tag.get_items(item).filter(|found| !found.description().starts_with("iTun"));
        sink.property(key, values.filter_map(|found| found.value().text().map(String::from)).collect::<Vec<_>>());
    }
    sink.optional_property(keys::YEAR, tag.date().map(|date| date.year));
    sink.optional_property(keys::TRACK_NUMBER, tag.track());
}

/// The library reads the Ogg codecs other than FLAC, whose packets in a row are a native FLAC file (RFC 9639, 10.1).
pub fn ogg(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let first_packet = source.skip(27 + little(source, 26, 1)?);
    if after(first_packet, b"\x80theora").or(after(first_packet, b"fishead")).is_some() {
        sink.set_media_type("video/ogg");
        return Err(Error::unsupported("the properties of Ogg films are not read"));
    } else if after(first_packet, b"\x7FFLAC").is_none() {
        return read(source, None, sink);
    }
    let (mut rest, mut packets) = (source, Vec::new());
    while after(rest, b"OggS").is_some()
        && packets.len() < MAX_VALUE
        && let Ok(segments) = little(rest, 26, 1)
    {
        let size: usize = rest.bytes(27, segments as usize)?.iter().map(|&size| usize::from(size)).sum();
        packets.extend_from_slice(&rest.bytes(27 + segments, size)?);
        rest = rest.skip(27 + segments + size as u64);
    }
    read(Source::from(&packets[..]).skip(9), Some(FileType::Flac), sink)
}
