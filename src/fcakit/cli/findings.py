from typing import Annotated

from fcakit.cli.groups import Input, given
from fcakit.cli.output import Output
from fcakit.cli.parameters import valued


def findings(
    source: Input,
    output: Output,
    target: Annotated[
        str | None, valued("NAME", "An attribute, a condition or a column to explain.")
    ] = None,
    top: Annotated[int | None, valued("N", "The most findings; by default 10.")] = None,
    max_premise: Annotated[
        int | None, valued("N", "The most conditions in one; by default 3.")
    ] = None,
) -> None:
    """List a few short rules worth knowing: each true, each new, and none of them chance.

    Example: fcakit findings examples/penguins.csv --target species
    """
    output.check(source.file)
    context = source.read()
    with output.keeping_partial():
        output.write(context.findings(target, **given(top=top, max_premise=max_premise)))
