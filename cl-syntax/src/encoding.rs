//! Turns a file, however it was saved, into the UTF-8 with `\n` that every driver accepts.

/// Decodes and [`normalize`]s a file, or says why it is not text.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err("it is UTF-32; save it as UTF-8");
        }
        // C starts with an ASCII character, which gives UTF-16 away even without a mark.
        [0xFF, 0xFE, ..] | [1..0x80, 0, ..] if bytes.len() > 2 || bytes[0] == 0xFF => {
            utf16(bytes, u16::from_le_bytes)?
        }
        [0xFE, 0xFF, ..] | [0, 1..0x80, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8_or_latin1(bytes),
    };
    normalize(&text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, &'static str> {
    let (pairs, []) = bytes.as_chunks() else {
        return Err("it starts as UTF-16 but has an odd number of bytes");
    };
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    Ok(String::from_utf16_lossy(&units))
}

fn utf8_or_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

/// Ends every line with `\n`, drops byte-order marks and replaces trigraphs.
///
/// Afterwards a continued line ends in exactly `\\\n`, and the last line is not continued.
pub(crate) fn normalize(text: &str) -> Result<String, &'static str> {
    // DOS editors end a file with Ctrl-Z, and dumps of C strings with NUL.
    let mut text = text.trim_end_matches(['\0', '\x1a']).to_owned();
    if text.contains('\0') {
        return Err("it holds a NUL byte, so it is not text");
    }
    const RESPELLINGS: [(&str, &str); 12] = [
        ("\u{feff}", ""),
        ("\r\n", "\n"),
        ("\r", "\n"),
        ("??=", "#"),
        ("??/", "\\"),
        ("??'", "^"),
        ("??(", "["),
        ("??)", "]"),
        ("??!", "|"),
        ("??<", "{"),
        ("??>", "}"),
        ("??-", "~"),
    ];
    if !text.is_ascii() || text.contains('\r') || text.contains("??") {
        for (from, to) in RESPELLINGS {
            text = text.replace(from, to);
        }
    }

    let mut clean = String::with_capacity(text.len() + 2);
    for line in text.lines() {
        let trimmed = line.trim_ascii_end();
        clean.push_str(if trimmed.ends_with('\\') { trimmed } else { line });
        clean.push('\n');
    }
    if clean.ends_with("\\\n") {
        clean.push('\n');
    }
    Ok(clean)
}
