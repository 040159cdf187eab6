"""The `derivata` command: its arguments and its exit status.

Each command imports its machinery when it runs, so that `--help` and usage errors are instant.
"""

from pathlib import Path
from typing import Annotated, Literal

import loky
import typer

from derivata.verify.document.suffixes import DOCUMENT_SUFFIXES
from derivata.verify.errors import InputError
from derivata.verify.report.streams import say

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Patterns = Annotated[
    list[str] | None,
    typer.Argument(help="Ids, parts of ids, globs, or equations such as dmfp:4.4.", show_default=False),
]
ProfileOption = Annotated[Literal["quick", "standard", "deep"], typer.Option(help="How much to sample.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed of every simulation.")]
Threads = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Cores to use; all by default.")
]
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the results as JSON.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Leave undecided a refutation that rests on an estimated error.")
]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="Write a LaTeX report in this folder.")]


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> int:
    """Check derivations symbolically and numerically.

    Exit status: 0 if every claim ended as expected, 1 if one did not or a document has a slip,
    2 for bad input or usage.
    """
    if show_version:
        from derivata.verify.report.versions import versions

        say(f"derivata {versions()['derivata']}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
    return 2


@app.command()
def verify(
    patterns: Patterns = None,
    profile: ProfileOption = "standard",
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run simulations on this Dask scheduler.")
    ] = None,
    json_file: JsonFile = None,
    report: Report = None,
    strict: Strict = False,
) -> int:
    """Check the claims of the two papers."""
    from derivata.verify.cli import papers

    return papers.verify(
        patterns or [], profile, seed, threads or _cores(), scheduler, json_file, report, strict
    )


@app.command()
def check(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Documents (.tex, .md, .qmd, .ipynb), or claims files in TOML.", show_default=False
        ),
    ],
    json_file: JsonFile = None,
    report: Report = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Time limit for each claim or step.")
    ] = 30,
    seed: Seed = 0,
    threads: Threads = None,
    strict: Strict = False,
    output_format: Annotated[
        Literal["text", "github", "sarif"],
        typer.Option("--format", help="How a document's slips are printed."),
    ] = "text",
    everything: Annotated[bool, typer.Option("--all", help="List every step of a document.")] = False,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Judge every step of a document afresh.")
    ] = False,
) -> int:
    """Check a paper, or your own claims."""
    if not 0 < timeout <= 1e6:
        raise InputError(f"--timeout must be above 0 and at most 1000000 seconds, not {timeout:g}")
    arguments = (files, timeout, seed, threads or _cores(), json_file, report, strict)
    others = [file for file in files if file.suffix.lower() not in DOCUMENT_SUFFIXES]
    if not others:
        from derivata.verify.cli import documents

        return documents.check(
            *arguments, output_format=output_format, everything=everything, cache=not no_cache
        )
    if len(others) < len(files):
        raise InputError(f"{others[0]} is not a document; check documents and claims files in separate runs")
    if pdf := next((file for file in others if file.suffix.lower() == ".pdf"), None):
        raise InputError(f"{pdf}: a PDF cannot be checked; give the LaTeX source that it was made from")
    if output_format != "text":
        raise InputError(f"--format {output_format} is for documents; for claims files use --json")
    from derivata.verify.cli import users

    return users.check(*arguments)


@app.command("list")
def list_claims(patterns: Patterns = None) -> int:
    """List the papers' claims without checking them."""
    from derivata.verify.cli import papers

    return papers.list_claims(patterns or [])


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="A claim, or an equation such as dmfp:4.4.")],
    profile: ProfileOption = "quick",
    seed: Seed = 0,
) -> int:
    """Check one claim or equation, and show its statement, source, steps and evidence."""
    from derivata.verify.cli import papers

    return papers.show(name, profile, seed, _cores())


@app.command()
def export(to: Annotated[Literal["latex", "python", "c"], typer.Option(help="The language.")]) -> int:
    """Print the corrected formulas as LaTeX, a standalone NumPy module, or C."""
    from derivata.verify.export.languages import source_code

    say(source_code(to), end="")
    return 0


def run() -> int:
    """Run the command that the arguments name, and return its exit status."""
    try:
        return app(prog_name="derivata", standalone_mode=False)
    except typer.TyperException as error:
        raise InputError(" ".join(error.format_message().split())) from None


def _cores() -> int:
    return loky.cpu_count()  # It heeds affinity and a container's quota.
