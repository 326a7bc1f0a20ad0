"""SHA-256 from the interpreter's own module: `hashlib` loads OpenSSL, which takes a third of Python's start-up."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha256 as _sha256
else:
    try:
        _sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256 as _sha256


def sha256(text: str) -> str:
    return _sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
