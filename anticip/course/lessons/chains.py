"""Lesson 5: mode chains."""

import numpy as np

from anticip import examples
from anticip.circuit.factors import Floats
from anticip.course.marking import NotYet, as_model, exercise, probability, require, some_of
from anticip.errors import listing
from anticip.model import MarkovChain, Model
from anticip.temporal.modes import classify_modes
from anticip.temporal.trajectories import trajectories


def _moves(model: Model) -> Floats:
    chain = model.nodes["Pump"].dynamics
    if not isinstance(chain, MarkovChain):
        raise NotYet("Pump must follow a Markov chain.")
    return chain.matrix


def _places(*states: str) -> list[int]:
    return list(map(examples.load("pump").nodes["Pump"].index, states))


@exercise("Only one route gets there in two steps. Multiply the chances along it.")
def two_steps(answer: object) -> str:
    moves = _moves(examples.load("pump"))
    correct, partly, occluded = _places("correct", "partly occluded", "occluded")
    first, second = moves[correct, partly], moves[partly, occluded]
    probability(
        answer,
        (moves @ moves)[correct, occluded],
        [
            (moves[correct, occluded], "That is so for one step. In two it can take a detour."),
            (first, "That is the first of the two moves."),
            (second, "That is the second move. The pump has to get there first."),
            (first + second, "Both moves must happen, so multiply their chances."),
        ],
    )
    return "Summing such products over all the routes is squaring the matrix."


@exercise("Look for the rows of the matrix that have a 1 on the diagonal.")
def permanent_modes(answer: object) -> str:
    pump = examples.load("pump")
    kinds = classify_modes(pump).loc["Pump"]["kind"]
    right = set(kinds.index[kinds == "permanent"])
    given = some_of(answer, pump.nodes["Pump"].states)
    require(not given - right, f"The pump can leave {listing(sorted(given - right))}.")
    require(given == right, "There is one more." if given else "There are some.")
    return "Once a diagnosis has the pump in one of these, it must keep it there."


@exercise("A trajectory is dropped when one of its `.steps` is below the threshold.")
def threshold(answer: object) -> str:
    pump = examples.load("pump")
    pump.update("Pump", table=[1 / 3, 1 / 3, 0, 1 / 3, 0])
    seen = [(0, {"Container": "correct"}), (1, {"Pump": "occluded", "Container": "correct"})]
    best, other = trajectories(pump, seen)
    partly, occluded = _places("partly occluded", "occluded")
    probability(
        answer,
        other.steps[0],
        [
            (_moves(pump)[partly, occluded], "That is the pump alone. The container steps too."),
            (other.probability, "The threshold tests the step, before any renormalising."),
            (other.joint, "That includes the chance of the start. The threshold tests the step."),
            (best.steps[0], "That keeps only the likelier one."),
        ],
    )
    return "Any higher, and a story that is true two times in seven is thrown away."


@exercise(
    'Copy the matrix with `pump.nodes["Pump"].dynamics.matrix.copy()`, change two numbers in the '
    'row of partly occluded, and call `pump.update("Pump", dynamics=ac.MarkovChain(matrix))`.'
)
def flushing(answer: object) -> str:
    given, original = _moves(as_model(answer, "Pump")), _moves(examples.load("pump"))
    correct, partly, occluded = _places("correct", "partly occluded", "occluded")
    require(given.shape == original.shape, "Keep the pump's five modes.")
    changed = set(np.flatnonzero(~np.isclose(given, original).all(axis=1)))
    require(changed, "This is still the old matrix.")
    require(changed == {partly}, "Rows are where a move starts. Change only partly occluded's.")
    require(np.isclose(given[partly, correct], 0.5), "It should move to correct with chance 0.5.")
    require(
        np.isclose(given[partly, occluded], original[partly, occluded]),
        "Its chance of becoming occluded should stay as it was.",
    )
    require(np.isclose(given[partly, partly], 0.1), "What does not move stays partly occluded.")
    old, new = (np.linalg.matrix_power(m, 20)[correct, occluded] for m in (original, given))
    return f"The mode is now reversible, and P(occluded at step 20) is {new:.0%}, not {old:.0%}."


EXERCISES = [two_steps, permanent_modes, threshold, flushing]
