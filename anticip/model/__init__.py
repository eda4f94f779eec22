"""Validated data: the model, its nodes and their distributions."""

from anticip.model.case import Case
from anticip.model.casebase import CaseBase
from anticip.model.distributions import (
    Deterministic,
    Distribution,
    Gate,
    NoisyMax,
    NoisyOr,
    Table,
)
from anticip.model.dynamics import Dynamics, Intensities, Lifetime, MarkovChain
from anticip.model.keywords import Keywords
from anticip.model.model import FILE_TOLERANCE, Model, Snapshot
from anticip.model.node import ROLES, Costs, Node, Role
from anticip.model.relations import Relation
from anticip.model.report import Remark, Report

__all__ = [
    "FILE_TOLERANCE",
    "ROLES",
    "Case",
    "CaseBase",
    "Costs",
    "Deterministic",
    "Distribution",
    "Dynamics",
    "Gate",
    "Intensities",
    "Keywords",
    "Lifetime",
    "MarkovChain",
    "Model",
    "Node",
    "NoisyMax",
    "NoisyOr",
    "Relation",
    "Remark",
    "Report",
    "Role",
    "Snapshot",
    "Table",
]
