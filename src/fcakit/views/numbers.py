"""Numbers for people. One that is not exactly 0 or 1 is never shown as such."""

import math

MORE_PLACES = 2


def decimal(value: float, places: int = 4) -> str:
    return "∞" if value == math.inf else _apart(value, 1, places)


def percent(share: float, places: int = 1) -> str:
    return _apart(share, 100, places) + "%"


def _apart(value: float, unit: int, places: int) -> str:
    """With more places where these would round it to nothing or to the whole."""
    scaled = value * unit
    if value in (0, 1) or round(scaled, places) not in (0, unit):
        return f"{scaled:.{places}f}"
    if abs(value) < 0.5:
        return f"{scaled:.2g}"
    for more in range(places + 1, places + MORE_PLACES + 1):
        if round(scaled, more) != unit:
            return f"{scaled:.{more}f}"
    return f">{unit - 10**-places:.{places}f}" if value < 1 else repr(scaled)


def amount(value: float) -> str:
    """A measurement, to about four figures."""
    if abs(value) >= 1000 or not value:
        return f"{value:,.0f}"
    text = f"{value:.4g}"
    return decimal(value) if text == "1" and value != 1 else text


def chance(p_value: float) -> str:
    return "p<1e-300" if p_value <= 1e-300 else f"p={p_value:.1g}"
