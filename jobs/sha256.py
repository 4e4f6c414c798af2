import hashlib
from typing import Iterable


def digests(messages: Iterable[bytes]) -> list[bytes]:
    return [hashlib.sha256(message).digest() for message in messages]
