//! The header objects of the Advanced Systems Format, which WMA and WMV files are.

use sieva_core::{DateTime, Error, Result, Sink, Source, keys};

use crate::bytes::{after, little, wide_text};

pub const MAGIC: &[u8] = b"\x30\x26\xB2\x75\x8E\x66\xCF\x11";

pub fn read(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    after(source, MAGIC).ok_or_else(|| Error::damaged("the recording's header is missing"))?;
    let mut rest = source.range(0, little(source, 16, 8)?).skip(30);
    while !rest.is_empty() {
        let size = little(rest, 16, 8)?.max(24);
        let object = rest.range(24, size - 24);
        // The first field of each GUID tells them apart.
        match little(rest, 0, 4)? {
            0x8CAB_DCA1 => file(object, sink)?,
            0xB7DC_0791 => stream(object, sink)?,
            0x75B2_2633 => description(object, sink)?,
            0xD2D0_A440 => attributes(object, sink)?,
            _ => {}
        }
        rest = rest.skip(size);
    }
    Ok(())
}

fn file(object: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let preroll = little(object, 56, 8)?.saturating_mul(10_000);
    sink.property(keys::DURATION, little(object, 40, 8)?.saturating_sub(preroll));
    sink.optional_property(keys::DATE_CREATED, DateTime::from_filetime(little(object, 24, 8)?));
    Ok(())
}

fn stream(object: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let format = object.skip(54);
    match little(object, 0, 4)? {
        0xF869_9E40 => {
            sink.property(keys::CHANNEL_COUNT, little(format, 2, 2)?);
            sink.property(keys::SAMPLE_RATE, little(format, 4, 4)?);
            sink.property(keys::AUDIO_BITRATE, little(format, 8, 4)? * 8);
            sink.property(keys::SAMPLE_SIZE, little(format, 14, 2)?);
        }
        0xBC19_EFC0 => {
            sink.property(keys::FRAME_WIDTH, little(format, 0, 4)?);
            sink.property(keys::FRAME_HEIGHT, little(format, 4, 4)?);
        }
        _ => {}
    }
    Ok(())
}

fn description(object: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut offset = 10;
    for (key, at) in [(keys::TITLE, 0), (keys::AUTHOR, 2), (keys::COPYRIGHT, 4), (keys::COMMENT, 6)] {
        let size = little(object, at, 2)?;
        let value = wide_text(object.range(offset, size))?;
        if key == keys::AUTHOR {
            sink.property(keys::ARTIST, value.as_str());
        }
        sink.property(key, value);
        offset += size;
    }
    Ok(())
}

fn attributes(object: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut rest = object.skip(2);
    for _ in 0..little(object, 0, 2)? {
        let name = rest.range(2, little(rest, 0, 2)?);
        let typed = rest.skip(2 + name.len());
        let value = typed.range(4, little(typed, 2, 2)?);
        rest = typed.skip(4 + value.len());
        let key = match wide_text(name)?.as_str() {
            "WM/AlbumTitle" => keys::ALBUM_TITLE,
            "WM/AlbumArtist" => keys::ALBUM_ARTIST,
            "WM/Composer" => keys::COMPOSER,
            "WM/Conductor" => keys::CONDUCTOR,
            "WM/EncodedBy" => keys::ENCODED_BY,
            "WM/Genre" => keys::GENRE,
            "WM/Lyrics" => keys::LYRICS,
            "WM/Publisher" => keys::PUBLISHER,
            "WM/SubTitle" => keys::SUBTITLE,
            "WM/TrackNumber" => keys::TRACK_NUMBER,
            "WM/Year" => keys::YEAR,
            _ => continue,
        };
        match little(typed, 0, 2)? {
            0 => sink.property(key, wide_text(value)?),
            3 => sink.property(key, little(value, 0, 4)?),
            _ => {}
        }
    }
    Ok(())
}
