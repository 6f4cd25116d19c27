"""The share of hard five-variable questions that is decided.

    python -m benchmarks.five [FILE] [--semantics S] [--timeout SECONDS]
    python -m benchmarks.five --random N [--seed S] > FILE

FILE defaults to five.cieq of the shared problems. `--random` writes a new file of the same kind.
"""

import argparse
import os
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import islice
from math import inf
from pathlib import Path
from random import Random
from statistics import median

from cieq.api import problems
from cieq.engine import Reasoner
from cieq.explore.knowledge import Rules
from cieq.explore.structures import Ground
from cieq.kernel.statements import Semantics, union
from cieq.language import source
from cieq.refuters.codes import linear_code
from cieq.search.budget import Budget, OutOfWork
from cieq.search.proofs import Step
from cieq.search.task import Task, finish
from cieq.search.theory import Theory


def hard_questions(seed):
    """Random elementary premises and goals that no derivation or small linear code settles."""
    random, ground = Random(seed), Ground(5)
    statements, rules, linear = ground.statements, Rules.semigraphoid(ground), []
    while True:
        chosen = random.sample(range(len(statements)), random.randint(6, 15))
        premises, goal = union(1 << e for e in chosen), 1 << random.randrange(len(statements))
        if any(s & (premises | goal) == premises for s in linear) or rules.close(premises) & goal:
            continue
        listed, [asked] = ground.listed(premises), ground.listed(goal)
        task = Task(Theory(5, [Step("given", s) for s in listed]), asked, Semantics.RELATIONAL, inf)
        code = None
        with suppress(OutOfWork):
            code = finish(linear_code(task), Budget(200_000, inf))
        if code:
            linear += {
                *ground.renamings(union(code.satisfies(s) << e for e, s in enumerate(statements)))
            }
        else:
            yield [source(s, ground.variables) for s in listed], source(asked, ground.variables)


def write(number, seed):
    for i, (premises, goal) in enumerate(islice(hard_questions(seed), number)):
        print(f"problem random-{seed}-{i}\nvariables A, B, C, D, E")
        print(*(f"given {premise}" for premise in premises), sep="\n")
        print(f"query {goal} under probabilistic\nquery {goal} under relational\n", flush=True)


def measure(path, wanted, timeout):
    answers = defaultdict(list)
    for problem in problems(path):
        for _, question in problem.questions():
            if question.semantics in wanted:
                reasoner = Reasoner(question.variables, question.premises)
                answer = reasoner.decide(question.goal, question.semantics, timeout)
                answers[question.semantics].append(answer)
                if not answer.certificate:
                    print(f"unknown: {problem.name} under {question.semantics}", file=sys.stderr)
    for semantics, own in answers.items():
        seconds = [answer.seconds for answer in own if answer.certificate]
        print(
            f"{semantics}: {len(seconds)} of {len(own)} decided ({len(seconds) / len(own):.1%}),",
            f"median {median(seconds or [0]):.3f} s, {sum(s > 1 for s in seconds)} over 1 s,",
            f"longest run {max(answer.seconds for answer in own):.2f} s",
        )
        for (verdict, method), count in Counter((a.verdict, a.method) for a in own).most_common():
            print(f"  {count:4} {verdict:12} {method or ''}")


def main():
    shared = Path(os.environ.get("CIEQ_SHARED", "../shared"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=shared / "problems" / "five.cieq")
    parser.add_argument("--semantics", action="append", choices=list(Semantics))
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--random", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.random:
        write(arguments.random, arguments.seed)
    else:
        measure(arguments.file, arguments.semantics or list(Semantics), arguments.timeout)


if __name__ == "__main__":
    main()
