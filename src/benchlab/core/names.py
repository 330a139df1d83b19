"""File names for things that users name."""

import hashlib
import json
import re


def digest(value: object) -> str:
    """A short, stable fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def slug(text: str, identity: object = None) -> str:
    """A safe file name: the text itself if it is one, else its readable part and a fingerprint."""
    readable = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip(".-")[:48]
    if readable and readable == text and identity is None:
        return text
    return f"{readable}-{digest(text if identity is None else identity)}".lstrip("-")
