"""The encoding of text that is not UTF-8, by charset-normalizer."""

# Left to choose among all code pages, the library takes Western names for Baltic or Arabic ones,
# since a table has so few words. Any other is the user's to name.
_CANDIDATES = ["utf_16", "utf_16_le", "cp1252"]
_MOST_MESS = 1.0  # by the library's measure, whose default of 0.2 a table of -1;+1 exceeds


def encoding_of(sample: bytes) -> str | None:
    """None if these bytes, which are not UTF-8, are none of the candidates either."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(
        sample, threshold=_MOST_MESS, cp_isolation=_CANDIDATES
    ).best()
    return None if match is None else match.encoding
