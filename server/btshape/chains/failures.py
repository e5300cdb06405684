"""Turns what goes wrong inside one step into faults, and the rest into a gap."""

from collections.abc import Hashable, Iterator

from btshape.chains.faults import BadResult, DiscardedUpdate, Fault, MissingKey
from btshape.chains.hook_results import NoDictionary
from btshape.chains.steps import Failure, Gap, StepResult
from btshape.evaluator.facts import Facts
from btshape.shapes.model import Shape


def faults_in_last_step(
    results: list[StepResult], start: int, stored: Shape | None
) -> Iterator[Fault]:
    *earlier, last = results
    for update in last.discarded_updates:
        yield DiscardedUpdate(start, stored, last.step, update)
    if not last.failures:
        return
    every_path_raises = not last.states and not any(each.abandoned for each in results)
    certain = [*_certain_failures(earlier, last)]
    for failure in certain:
        key = failure.error.missing_key
        if key is None:
            yield BadResult(start, stored, last.step, failure.site, failure.error.reason)
        else:
            some_have_it = any(key in state.data.items for state in earlier[-1].states)
            always = every_path_raises or not some_have_it
            yield MissingKey(start, stored, key, last.step, failure.site, always)
    is_explained = certain or any(failure.has_discarded for failure in last.failures)
    # With no record, several failures may be guards against data that never existed.
    is_real = stored is not None or len(last.failures) == 1
    if every_path_raises and is_real and not is_explained:
        first = last.failures[0]
        yield BadResult(start, stored, last.step, first.site, first.error.reason, raises=True)


def _certain_failures(earlier: list[StepResult], last: StepResult) -> Iterator[Failure]:
    """The missing keys and wrong results that real data meets."""
    other_paths = [facts for each in earlier for facts in each.dead_ends]
    other_paths += last.abandoned
    other_paths += [state.facts for state in last.states]
    by_cause: dict[Hashable, list[Failure]] = {}
    for failure in last.failures:
        by_cause.setdefault(_cause(failure), []).append(failure)
    for cause, alike in by_cause.items():
        if cause is None:
            continue
        unlike = [failure.facts for failure in last.failures if _cause(failure) != cause]
        yield from _met_by_real_data(alike, other_paths + unlike)


def _cause(failure: Failure) -> Hashable:
    """The missing key, NoDictionary, or None for an error that is no fault by itself."""
    if isinstance(failure.error, NoDictionary):
        return NoDictionary
    return failure.error.missing_key


def _met_by_real_data(alike: list[Failure], other_paths: list[Facts]) -> list[Failure]:
    """Of failures with one cause, one for each place."""
    alike = [failure for failure in alike if not failure.has_discarded]
    trusted = {id(failure.site): failure for failure in reversed(alike) if not failure.doubtful}
    if trusted:
        return [*reversed(trusted.values())]
    for failure in alike:
        if failure.facts.is_unavoidable(other_paths):
            return [failure]
    return []


def gap_in(result: StepResult) -> Gap | None:
    if result.failures and not result.gap:
        failure = result.failures[0]
        return Gap(f"for some data {failure.error.reason}", result.step, failure.site)
    return result.gap
