"""`cieq infer`: exact posteriors in a network."""

from collections.abc import Sequence

import click

from cieq.cli import Exit
from cieq.cli.options import exact_option, format_option, json_option
from cieq.cli.output import Output
from cieq.errors import InputError
from cieq.kernel.data import FORMAT
from cieq.loading import load_network
from cieq.networks.factor import require_variables
from cieq.networks.network import Network
from cieq.numbers import byte_count, fraction_text

given_option = click.option(
    "--given",
    "-g",
    multiple=True,
    metavar="VARIABLE=STATE",
    help="An observation. Repeat the option for each.",
)
normalize_option = click.option(
    "--normalize", is_flag=True, help="Divide each row by its sum, however far that is from 1."
)
system_option = click.option("--system", metavar="NAME", help="Which system of an O3PRM file.")


def evidence(network: Network, given: Sequence[str]) -> dict[str, str]:
    """The observations of the --given options. Names and states may themselves contain "="."""
    found: dict[str, str] = {}
    for text in given:
        splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
        if not splits:
            raise InputError(f"--given {text} names no state", hint="write --given VARIABLE=STATE")
        splits += [(name.strip(), state.strip()) for name, state in splits]
        known = [split for split in splits if split[0] in network.states]
        valid = [(name, state) for name, state in known if state in network.states[name]]
        name, state = (valid or known or splits)[0]
        require_variables([name], network.states)
        if not valid and "=" in state and "," in state:
            hint = "repeat the option: --given A=a --given B=b"
            raise InputError(f"--given {text} has several observations", hint=hint)
        if found.setdefault(name, state) != state:
            message = f"the evidence is impossible: '{name}' is both {found[name]} and {state}"
            raise InputError(message, hint="give it one state")
    return found


@click.command(epilog="Exit codes: 0 answered, 2 bad input, or a query that is too large.")
@click.argument("model")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@given_option
@click.option("--joint", is_flag=True, help="One table for all the targets together.")
@exact_option
@click.option("--trace", is_flag=True, help="Show each elimination, or each message.")
@normalize_option
@system_option
@click.option(
    "--memory", metavar="SIZE", help="Refuse a query that may need more.  [default: 3GiB]"
)
@format_option
@json_option
def command(
    model: str,
    targets: tuple[str, ...],
    given: tuple[str, ...],
    joint: bool,
    exact: bool,
    trace: bool,
    normalize: bool,
    system: str | None,
    memory: str | None,
    output_format: str | None,
    as_json: bool,
) -> Exit:
    """Compute the exact posterior of each target, or of every variable.

    MODEL is a BIF, XMLBIF, UAI, O3PRM or TOML file.

    \b
    cieq infer alarm.bif HR --given BP=LOW
    cieq infer office.o3prm c.canPrint --json
    """
    if joint and not targets:
        raise click.UsageError("--joint needs the targets")
    output = Output(output_format, as_json)
    if trace and output.format == "json":
        raise click.UsageError("--trace is for reading, and has no JSON; keep one of the two")
    network = load_network(model, normalize=normalize, system=system)
    if memory is not None:
        network.memory_limit = byte_count(memory)
    observed = evidence(network, given)
    for target in targets:
        if target not in network.states and ("=" in target or "," in target):
            hint = f"write --given {target}" if "=" in target else "put spaces between the targets"
            raise InputError(f"there is no variable '{target}'", hint=hint)
    posteriors = network.marginals(observed, targets=targets or None)
    together = network.joint_posterior(targets, observed) if joint else None
    probability = network.probability(observed)
    if output.format == "json":
        record = {
            "format": FORMAT,
            "evidence": observed,
            "evidence_probability": fraction_text(probability),
            "posteriors": {
                name: {state: fraction_text(p) for state, p in posterior.items()}
                for name, posterior in posteriors.items()
            },
        }
        if together:
            rows = [[*states, fraction_text(p)] for states, p in together.items()]
            record["joint"] = {"variables": together.variables, "rows": rows}
        output.record(record)
        return Exit.OK
    from cieq.render import networks

    blocks = []
    if trace and (joint or len(posteriors) == 1):
        blocks += networks.elimination_blocks(network.plan(posteriors, observed), exact)
    elif trace:
        blocks += networks.propagation_blocks(network.junction_tree(), observed, exact)
    if together:
        blocks += networks.joint_blocks(together, observed, exact)
    else:
        blocks += networks.posterior_blocks(posteriors, observed, exact)
    with output:
        output.write(blocks + networks.evidence_blocks(observed, probability, exact))
    return Exit.OK
