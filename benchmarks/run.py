"""Measure fcakit beside its peers, and say which targets are met. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path

import beyond
import discovery
import doors
import peers
import scale
from harness import REFERENCE, NoReferenceData, Setting

SECTIONS = {
    section.__name__: section
    for section in (
        peers.basis,
        peers.lattice,
        peers.methods,
        discovery.accuracy,
        discovery.findings,
        discovery.search,
        beyond.premises,
        beyond.untuned_premises,
        beyond.shapes,
        beyond.mixed,
        scale.large,
        scale.wide,
        scale.files,
        scale.estimates,
        scale.cluster,
        scale.flight,
        doors.doors,
        doors.features,
        doors.start,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"by default all: {', '.join(SECTIONS)}")
    parser.add_argument("--seed", type=int, default=2027, help="for the inputs that are made")
    parser.add_argument(
        "--data", type=Path, default=REFERENCE, help="the reference contexts, if you have them"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(arguments.data.resolve(), Path(scratch), arguments.seed)
        for name in arguments.sections or SECTIONS:
            try:
                SECTIONS[name](setting)
            except NoReferenceData as absent:
                print(f"\nSkipped the rest of {name}: it needs {absent}.")
