"""Cross-validated accuracy of the network, the cases and their fusion on the soybean diagnoses.

ANTICIP_CORPUS=folder python benchmarks/soybean.py

The 683 diagnoses are those of R. S. Michalski and R. L. Chilausky (1980), from the UCI repository.
Rows with the same findings stay in one fold. The network is naive Bayes, learnt by `ac.learn` on
the training folds. Tuned settings are chosen by cross-validation within those folds, by each method
for itself. It exits non-zero unless the fusion is the most accurate, tuned and untuned.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from targets import at_least, finish

import anticip as ac
from anticip.cases.evaluation import METHODS, Trials
from anticip.learning.table import read_table

CLASS = "class"
FOLDS, INNER_FOLDS, REPEATS = 10, 4, 3
# The first of each is the default of `learn` and `recall`.
PRIOR_WEIGHTS, KS, NETWORK_WEIGHTS = [1.0, 0.1], [3, 1, 5, 9], [1.0, 0.5, 2.0, 4.0, 8.0]


def naive_bayes(table):
    model = ac.Model("soybean")
    model.add(CLASS, list(table[CLASS].cat.categories), role="fault")
    for name in table.columns.drop(CLASS):
        model.add(name, list(table[name].cat.categories), parents=[CLASS], role="test")
    return model


def folds(groups, count, random):
    """A mask of the test rows of each fold. A group is never split."""
    codes = np.unique(groups, return_inverse=True)[1]
    fold = (random.permutation(codes.max() + 1) % count)[codes]
    return [fold == each for each in range(count)]


def hits(blank, table, cases, train, test):
    """Whether each test case is diagnosed rightly. Axes: setting, method, case."""
    suspects = [(CLASS, state) for state in blank.nodes[CLASS].states]
    tried, found = list(cases.where(test)), []
    for prior_weight in PRIOR_WEIGHTS:
        network = ac.learn(blank, table[train], prior_weight=prior_weight, progress=False).model
        network.add_cases(cases.where(train))
        trials = Trials(network, tried, suspects)
        trials.retrieve(max(KS), threshold=1)
        found += [list(trials.hits(k, w).values()) for k in KS for w in NETWORK_WEIGHTS]
    return np.array(found)


def cross_validate(table, groups, random):
    """Axes: default or tuned, method, case."""
    blank = naive_bayes(table)
    cases = ac.read_cases(blank.copy(), table)
    right = np.zeros((2, len(METHODS), len(table)), bool)
    for test in folds(groups, FOLDS, random):
        scores = 0
        for inner in folds(groups[~test], INNER_FOLDS, random):
            held = np.zeros(len(table), bool)
            held[~test] = inner
            scores += hits(blank, table, cases, ~test & ~held, held).sum(axis=2)
        found = hits(blank, table, cases, ~test, test)
        right[0][:, test] = found[0]
        right[1][:, test] = found[scores.argmax(axis=0), range(len(METHODS))]
    return right


def interval(values, groups, random):
    """The 95% interval of a mean, by a bootstrap over the groups of duplicates."""
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    drawn = random.integers(len(sums), size=(4000, len(sums)))
    return np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])


if __name__ == "__main__":
    table = read_table(Path(os.environ["ANTICIP_CORPUS"], "cases", "soybean.arff")).states
    codes = table.drop(columns=CLASS).apply(lambda column: column.cat.codes)
    groups = pd.MultiIndex.from_frame(codes).factorize()[0]
    random = np.random.default_rng(0)
    right = np.mean([cross_validate(table, groups, random) for _ in range(REPEATS)], axis=0)
    print(f"{len(table)} cases, {groups.max() + 1} distinct; {REPEATS} × {FOLDS} folds\n")
    print("| Settings | Method | Accuracy | 95% interval | The fusion's gain | 95% interval |")
    print("|---|---|--:|--:|--:|--:|")
    for title, methods in zip(["default", "tuned"], right, strict=True):
        for method, each in zip(METHODS, methods, strict=True):
            low, high = interval(each, groups, random)
            gain = methods[-1] - each
            least, most = interval(gain, groups, random)
            gained = (
                " | " if method == "fused" else f"{gain.mean():+.3f} | {least:+.3f} to {most:+.3f}"
            )
            print(
                f"| {title} | {method} | {each.mean():.3f} | {low:.3f} to {high:.3f} | {gained} |"
            )
    print("\nA gain whose interval holds 0 may be chance.")
    for settings, each in zip(("default", "tuned"), right, strict=True):
        network, cases, fused = each.mean(axis=1)
        title = f"Soybean, {settings} settings: the fusion's lead over the better of its parts"
        at_least(title, 100 * (fused - max(network, cases)), 0, " points")
    finish()
