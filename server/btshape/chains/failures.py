"""Turns what goes wrong inside one step into faults, and the rest into a gap."""

from collections.abc import Iterator

from btshape.chains.arrival import Fault
from btshape.chains.stages import Failure, Gap, NoDictionary, Stage
from btshape.evaluator.certainty import Facts, is_unavoidable
from btshape.evaluator.run import Raised
from btshape.evaluator.values import key_name


def faults_in(stages: list[Stage], start: int, recorded: bool) -> Iterator[Fault]:
    """Of the last of the stages."""
    *earlier, stage = stages
    step = stage.step
    for node in stage.discarded.values():
        yield Fault("discarded-update", start, None, step, node)
    if not stage.failures:
        return
    inevitable = not stage.states and not any(each.abandoned for each in stages)
    others = [facts for each in earlier for facts in each.dead_ends] + stage.abandoned
    others += [state.facts for state in stage.states]
    explained = any(failure.explained for failure in stage.failures)
    causes: dict[object, list[Failure]] = {}
    for failure in stage.failures:
        key = failure.error.key
        causes.setdefault(type(failure.error) if key is None else key, []).append(failure)
    for cause, failures in causes.items():
        unlike = [f.facts for other, group in causes.items() if other != cause for f in group]
        for failure in _certain(failures, others + unlike) if cause is not Raised else ():
            error, site, explained = failure.error, failure.site, True
            if isinstance(error, NoDictionary):
                yield Fault("bad-migration-result", start, None, step, site, error.reason)
            else:
                some_have_it = any(error.key in state.data.items for state in earlier[-1].states)
                detail = "may lack" if some_have_it and not inevitable else "has no"
                name = key_name(error.key)
                yield Fault("missing-key", start, name, step, site, detail, error.key)
    if inevitable and not explained and (recorded or len(stage.failures) == 1):
        reason = f"every path raises: {stage.failures[0].error.reason}"
        yield Fault("bad-migration-result", start, None, step, stage.failures[0].site, reason)


def _certain(alike: list[Failure], others: list[Facts]) -> list[Failure]:
    """Those failures of one cause that real data meets, one for each place."""
    alike = [failure for failure in alike if not failure.explained]
    trusted = {id(failure.site): failure for failure in alike[::-1] if not failure.doubtful}
    if trusted:
        return [*trusted.values()][::-1]
    return next(([failure] for failure in alike if is_unavoidable(failure.facts, others)), [])


def gap_in(stage: Stage) -> Gap | None:
    if stage.failures and not stage.gap:
        failure = stage.failures[0]
        return Gap(f"for some data {failure.error.reason}", stage.step, failure.site)
    return stage.gap
