"""Sums by group that pandas does not give alike in all its versions."""

from datetime import timedelta

import pandas as pd

from memgraph_widget.analysis.grouping import median_durations


def test_an_unknown_duration_has_no_part_in_a_median():
    durations = pd.to_timedelta(pd.Series([None, 2, None, 1, 4, None]), unit="s")
    medians = median_durations(durations, pd.Series(list("aabbbc")))
    assert medians.tolist() == [timedelta(seconds=2), timedelta(seconds=2.5), None]
