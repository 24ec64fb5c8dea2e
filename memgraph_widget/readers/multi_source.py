"""Many inputs as one source. Each is followed by itself, so a change to one does not re-read the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from os.path import commonpath, normpath
from pathlib import Path, PurePosixPath

from ..base.errors import MemoryGraphError, Problem
from ..base.files import stamp
from ..model.records import Records, Run
from ..model.remerging import Remerger
from .detection import Detector
from .errors import InputError
from .following import Followed, Origin
from .formats import homes
from .memory_files.joining import joined_to_logs
from .paths import Place, Root, Walk, real_path, run_name
from .pooling import pool
from .progress import track
from .survey import Outcomes, Survey, outcome_of
from .workers import shared_with_workers

_SHOWN_FILES = 5


class MultiSource:
    # A copy starts without these two.
    _survey: Survey | None = None
    _merger: Remerger | None = None

    def __init__(self, name: str, sources: Sequence[Root | Origin], detector: Detector) -> None:
        self._name, self._detector = name, detector
        self._sources = [
            each if isinstance(each, Root) else Followed(each, detector, insist=True) for each in sources
        ]
        roots = [each for each in sources if isinstance(each, Root)]
        self._base = _common_folder(roots)
        if len(sources) == 1 and roots and roots[0].place.path.is_dir():
            self._base = roots[0].place.path
        inner = (root.folder for root in roots if self._base and self._base in root.folder.parents)
        self._folders_above = {self._relative(folder).as_posix() for folder in inner}
        self._followed: dict[Path, Followed] = {}
        self._last: tuple[Outcomes, list[Problem], Records] | None = None

    def __getstate__(self) -> dict[str, object]:
        """A copy walks the folders for itself."""
        return {name: value for name, value in vars(self).items() if name not in ("_survey", "_merger")}

    def read(self) -> Records:
        # It is absent during a reading, so that the one after an interrupt looks at everything.
        survey, self._survey = self._survey, None
        changed = survey.catch_up() if survey else None
        if survey is None or changed:
            survey = self._walked(survey.folders_of_many(changed or ()) if survey else set())
        outcomes, problems = survey.outcomes, survey.walk.problems
        if self._last is None or self._last[:2] != (outcomes, problems):
            self._last = outcomes, problems, self._pooled(outcomes, problems)
        self._survey = survey
        return self._last[2]

    def _walked(self, of_many: set[Path]) -> Survey:
        """``of_many`` has the folders that are known not to be one input, and gets those that are found."""
        walk = Walk(partial(self._is_one_input, of_many), homes())
        outcomes, read = _read_all(self._inputs(walk), walk)
        return Survey(walk, outcomes, read, of_many)

    def _is_one_input(self, of_many: set[Path], folder: Place) -> bool:
        # One that could never be read may yet turn out to be a folder of many.
        if folder.path in self._followed and self._followed[folder.path].was_read:
            return True
        if self._detector.is_side_folder(folder.path):
            return False
        try:
            if folder.path not in of_many and self._detector.recognise(
                Origin(folder.name, "", folder.path).input()
            ):
                return True
        except MemoryGraphError:
            return True  # Reading it gives the same error, as a problem.
        of_many.add(folder.path)
        return False

    def _inputs(self, walk: Walk) -> list[Followed]:
        found: list[Place | Followed] = []
        for source in self._sources:
            found += [source] if isinstance(source, Followed) else walk.inputs(source.places(walk.listings))
        places = [each for each in found if isinstance(each, Place)]
        known = {place.path: self._followed[place.path] for place in places if place.path in self._followed}
        new = {place: self._relative(place.path) for place in places if place.path not in known}
        short = {place: run_name(path, is_folder=place.path in walk.folders) for place, path in new.items()}
        uses = Counter([*short.values(), *(each.origin.run for each in known.values())])
        for place, path in new.items():
            run = short[place] if uses[short[place]] == 1 else path.as_posix()
            origin = Origin(place.name, run, place.path)
            known[place.path] = Followed(origin, self._detector, insist=place.is_listed)
        self._followed = known
        return [each if isinstance(each, Followed) else known[each.path] for each in found]

    def _relative(self, path: Path) -> Path:
        return Path(path.name) if self._base in (None, path) else path.relative_to(self._base or "")

    def _pooled(self, outcomes: Outcomes, walk_problems: list[Problem]) -> Records:
        parts = [(each.origin, found) for each, found in outcomes.items() if isinstance(found, Records)]
        problems = [found for found in outcomes.values() if isinstance(found, Problem)] + walk_problems
        # Real faults come first, since the warning quotes the first problem.
        problems.sort(key=lambda problem: problem.cause == "not_a_log")
        if not parts and self._last is None:
            raise self._nothing_found(problems)
        faults = [problem for problem in problems if problem.cause != "not_a_log"]
        self._merger = self._merger or Remerger()
        records = joined_to_logs(pool(parts, self._merger))
        has_wiki = any(problem.cause == "log_in_wiki" for problem in records.problems)
        loaded = {normpath(origin.name) for origin, _ in parts} if has_wiki else set()
        # A wiki reports the logs beside it as unread, which is untrue of those that were loaded as well.
        inner = (p for p in records.problems if p.cause != "log_in_wiki" or normpath(p.file) not in loaded)
        runs = tuple(map(self._with_folders_above, records.runs)) if self._folders_above else records.runs
        return replace(records, runs=runs, problems=(*faults, *inner, *problems[len(faults) :]))

    def _with_folders_above(self, run: Run) -> Run:
        """Ids start from the folder that all sources share, which can lie far above each of them."""
        folders = (parent.as_posix() for parent in PurePosixPath(run.id).parents)
        above = next((each for each in folders if each in self._folders_above), run.folders_above)
        return replace(run, folders_above=above)

    def _nothing_found(self, problems: list[Problem]) -> InputError:
        lines = [f"\n  {problem}." for problem in problems[:_SHOWN_FILES]]
        if len(problems) > _SHOWN_FILES:
            lines.append(f"\n  And {len(problems) - _SHOWN_FILES:,} more.")
        detail = "holds no log that can be read" if problems else "holds no files"
        advice = "".join(lines) + "\n" + self._detector.looked_for().lstrip()
        return InputError(Problem(self._name, None, "not_a_log", detail), advice)


def _common_folder(roots: Sequence[Root]) -> Path | None:
    try:
        return Path(commonpath([root.folder for root in roots]))
    except ValueError:  # There are none, or they are on different drives.
        return None


def _read_all(inputs: list[Followed], walk: Walk) -> tuple[Outcomes, Outcomes]:
    """What each input gives, leaving out those that are part of another. Then all that were read."""
    found: Outcomes = {}
    all_read: Outcomes = {}
    covered: set[Path] = set()
    real = {each: each.origin.path and walk.real_paths[each.origin.path] for each in inputs}
    parts_of: dict[Followed, set[Path]] = {}
    # A log mostly refers to files in or below its folder. Upper levels go first, so few are read twice.
    levels = [list(level) for _, level in groupby(sorted(inputs, key=_depth), _depth)]
    stamps = {each: stamp(each.origin.path) if each.origin.path else None for each in inputs}
    sizes = {each: 1 + (found.size if found else 0) for each, found in stamps.items()}

    def total(level: list[Followed]) -> int:
        return sum(sizes[each] for each in level)

    for level in track(levels, total(inputs), total, share=0.95):
        level = [each for each in level if not _is_among(real[each], covered)]
        files = {each: stamps[each] for each in level if each.origin.path not in walk.folders}
        with shared_with_workers(level, files) as as_ready:
            tracked = track(as_ready, total(level), lambda each: sizes[each], share=1.0)
            outcomes = {each: outcome_of(each) for each in tracked}
        read = {each: outcomes[each] for each in level}
        all_read |= read
        parts = {each: _parts(each, real[each]) for each in level if isinstance(read[each], Records)}
        parts_of |= parts
        referred_to = set().union(*parts.values())
        # In a cycle every file is referred to: the one that takes in most, then the first, stands for all.
        for each in sorted(
            level, key=lambda each: (_is_among(real[each], referred_to), -len(parts.get(each, ())))
        ):
            if not _is_among(real[each], covered):
                found[each] = read[each]
                covered |= parts.get(each, set())
        # A wiki does not read the logs that lie in its folder.
        logs = (each for each in parts if not _is_wiki(read[each]))
        covered |= {path for each in logs if each.origin.path in walk.folders and (path := real[each])}
    # A child that was archived can lie above its parent, and so was read before it.
    depth_of_holder = {path: _depth(each) for each in found for path in parts_of.get(each, ())}
    for each in list(found):
        if (path := real[each]) and depth_of_holder.get(path, 0) > _depth(each):
            del found[each]
    # A log does not read a wiki that lies in its folder.
    listed = {each: outcome_of(each) for each in inputs if each not in found and each.is_listed}
    found |= {each: outcome for each, outcome in listed.items() if _is_wiki(outcome)}
    return {each: found[each] for each in inputs if each in found}, all_read | listed


def _is_wiki(outcome: Records | Problem) -> bool:
    return isinstance(outcome, Records) and bool(outcome.wikis) and not outcome.runs


def _parts(followed: Followed, own: Path | None) -> set[Path]:
    """The other files and folders that an input takes in. Looking into its own folder does not count."""
    if own is None:
        return set()
    return {path for path in map(real_path, followed.used) if not own.is_relative_to(path)}


def _is_among(own: Path | None, paths: set[Path]) -> bool:
    if own is None or not paths:
        return False
    return own in paths or not paths.isdisjoint(own.parents)


def _depth(followed: Followed) -> int:
    return len(followed.origin.path.parts) if followed.origin.path else 0
