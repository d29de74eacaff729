from typing import Annotated

from fcakit.cli.groups import Input, MaxPremise, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import valued


def suspects(
    source: Input,
    output: Output,
    top: Annotated[int | None, valued("N", "The most rows; by default 20.")] = None,
    max_premise: MaxPremise = None,
) -> None:
    """List the rows that break what holds almost without exception, and why.

    Example: fcakit suspects examples/penguins.csv
    """
    output.check(source.file)
    output.write(source.read().suspects(**given(top=top, max_premise=max_premise)))
