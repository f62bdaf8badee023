/** What the tour's scripted model writes. */
export const TOUR_FILE = `"""Predicts the tide from a harbour's harmonic constituents."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Constituent:
    name: str
    amplitude: float  # metres
    speed: float  # degrees an hour
    phase: float  # degrees

    def height(self, hours: float) -> float:
        angle = math.radians(self.speed * hours - self.phase)
        return self.amplitude * math.cos(angle)


MEAN_LEVEL = 2.9

HARBOUR = [
    Constituent("M2", 1.72, 28.984, 154.0),
    Constituent("S2", 0.58, 30.000, 203.0),
    Constituent("N2", 0.33, 28.440, 136.0),
    Constituent("K1", 0.08, 15.041, 112.0),
    Constituent("O1", 0.06, 13.943, 349.0),
]


def height(hours: float) -> float:
    """The water level in metres, some hours after midnight."""
    return MEAN_LEVEL + sum(part.height(hours) for part in HARBOUR)


def turning_points(hours: int = 24):
    """Yields the minute, kind and level of each high and low water."""
    levels = [height(minute / 60) for minute in range(hours * 60)]
    for minute in range(1, len(levels) - 1):
        before, level, after = levels[minute - 1 : minute + 2]
        if before < level >= after:
            yield minute, "high", level
        elif before > level <= after:
            yield minute, "low", level


def main() -> None:
    for minute, kind, level in turning_points():
        print(f"{minute // 60:02}:{minute % 60:02}  {kind:4}  {level:.2f} m")


if __name__ == "__main__":
    main()
`;
