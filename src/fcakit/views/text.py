"""Users' text must stay text: it may not steer a terminal or reorder a line."""

import re

CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
STAND_IN = "\ufffd"


def printable(text: str) -> str:
    return re.sub(CONTROLS, STAND_IN, text)
