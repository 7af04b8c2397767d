"""The rulings whose citations no model is trained on, so that those citations can measure the ranking."""

import zlib

HOLDOUT_DIVISOR = 3  # one source in this many is held out


def is_held_out(source_key: str) -> bool:
    return zlib.crc32(source_key.encode()) % HOLDOUT_DIVISOR == 0
