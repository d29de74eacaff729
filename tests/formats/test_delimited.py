import csv
import io
import random

from fcakit.formats.delimited import Delimited
from fcakit.formats.source import Source


def parsed(text):
    return Delimited.of(Source(text.encode(), separator=","))


def test_fields_and_lines_are_those_of_the_standard_library():
    for seed in range(300):
        choose = random.Random(seed)
        cells = ["", "", "a", "b c", 'say "hi"', "x,y", "two\nlines", "é"]
        rows = [
            choose.choices(cells, k=choose.choice([1, 3, 3, 3, 5][seed % 2 : 5 - seed % 2]))
            for _ in range(6)
        ]
        text = io.StringIO()
        csv.writer(text, lineterminator=choose.choice(["\n", "\r\n"])).writerows(rows)
        lines = [
            1 + row + sum("".join(above).count("\n") for above in rows[:row]) for row in range(6)
        ]
        fields = parsed(text.getvalue()).fields()
        assert (fields.rows(), fields.lines.tolist()) == (rows, lines), seed
        if seed % 2:
            cells, numbers = parsed(text.getvalue()).table(3)
            assert (list(map(list, cells.fill_null("").rows())), numbers.tolist()) == (rows, lines)


def test_quotes_as_people_type_them():
    assert parsed('5" nail, "a,b" ,c\n\nd').fields().rows() == [
        ['5" nail', "a,b", "c"],
        [""],
        ["d"],
    ]
