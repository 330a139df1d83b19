"""Downloads an archive, and checks it against its checksum or signature."""

import hashlib
import re
import shutil
import subprocess
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from benchlab.catalog.vendors import Proof
from benchlab.core.errors import LabError

_SILENCE_SECONDS = 60


def make(
    archive: Path,
    addresses: list[str],
    sha256: str | None,
    proof: Proof | None = None,
    keys: dict[str, str] | None = None,
    authority: str = "its entry",
) -> None:
    """Take the first address that exists. A given `sha256` stands in for the vendor's proof."""
    address = next((address for address in addresses if _download(address, archive)), None)
    if address is None:
        advice = "that version was not found; tried" if len(addresses) > 1 or proof else "there is no file at"
        raise LabError("\n  ".join([advice, *addresses]))
    if sha256:
        _check_sum(archive, address, sha256, authority)
    elif proof == "signature":
        _check_signature(archive, address, keys or {})
    elif proof:
        folder, _, name = address.rpartition("/")
        listing = f"{address}.sha256sum" if proof == "sum" else f"{folder}/sha256sums.txt"
        listed = _published(listing, archive.with_name("sums")).read_text(errors="replace")
        # A file of one sum may leave the name out. In a list, the whole name must match.
        pattern = (
            r"\A\s*(\w{64})\b" if proof == "sum" else rf"^(\w{{64}})\s+\*?(?:\S*/)?{re.escape(name)}\s*$"
        )
        found = re.search(pattern, listed, re.M)
        if not found:
            raise LabError(f"{listing} holds no checksum for {name}; give its `sha256` in its entry")
        _check_sum(archive, address, found[1].lower(), listing)


def _download(address: str, path: Path) -> bool:
    """False if there is no such file."""
    try:
        with urlopen(address, timeout=_SILENCE_SECONDS) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
            promised, arrived = response.headers.get("Content-Length"), file.tell()
    except HTTPError as error:
        error.close()
        # Object stores answer 403 for a file that they lack.
        if error.code in (403, 404, 410):
            return False
        raise LabError(f"cannot download {address}: {error}") from None
    except URLError as error:
        if isinstance(error.reason, FileNotFoundError):
            return False
        raise LabError(f"cannot download {address}: {error.reason}") from None
    except (HTTPException, OSError, ValueError) as error:
        raise LabError(f"the download of {address} failed: {error}") from None
    if promised and arrived != int(promised):
        raise LabError(f"the download of {address} was cut off after {arrived:,} of {int(promised):,} bytes")
    return True


def _published(address: str, path: Path) -> Path:
    if not _download(address, path):
        raise LabError(
            f"the download cannot be checked, as {address} is missing; give its `sha256` in its entry"
        )
    return path


def _check_sum(archive: Path, address: str, expected: str, authority: str) -> None:
    with archive.open("rb") as file:
        actual = hashlib.file_digest(file, "sha256").hexdigest()
    if actual != expected:
        raise LabError(f"wrong checksum: {address} has the sha256 {actual}, but {authority} says {expected}")


def _check_signature(archive: Path, address: str, keys: dict[str, str]) -> None:
    """`keys` gives the fingerprint for each key's address. Only the fingerprints are trusted."""
    if not shutil.which("gpg"):
        raise LabError(
            "checking Oracle's signature needs gpg on the control node; install it, or give `sha256`"
        )
    signature = _published(f"{address}.asc", archive.with_name("signature"))
    home, key_file = archive.with_name("gnupg"), archive.with_name("key")
    home.mkdir(mode=0o700)

    def gpg(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = ["gpg", "--homedir", home, "--batch", "--no-autostart", "--status-fd=1", *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)

    for key_address in keys:
        if _download(key_address, key_file):
            gpg("--import", key_file)
    verdict = gpg("--verify", signature, archive)
    # VALIDSIG ends in the primary key's fingerprint. It is given for a key that has since expired
    # too, as those of older releases have.
    signers = set(re.findall(r"^\[GNUPG:\] VALIDSIG .* (\w+)$", verdict.stdout, re.M))
    pinned = {fingerprint.replace(" ", "").upper() for fingerprint in keys.values()}
    if not signers or "REVKEYSIG" in verdict.stdout:
        raise LabError(f"the signature of {address} does not verify:\n{verdict.stderr.strip()}")
    if not signers & pinned:
        raise LabError(f"{address} is signed by {', '.join(signers)}, which is not in benchlab_oracle_keys")
