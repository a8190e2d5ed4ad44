"""The key under which a trial is kept. It covers what decides the outcome:

- the trial's own fields, with its model;
- the value of every option, be it given or a default;
- the method as it is loaded, with the code and the values that it uses (see `fingerprint`);
- the source of those parts of the package that a trial runs, and the versions of their libraries.
"""

from functools import cached_property

import numba
import numpy as np
import scipy

from isingviz.inference.method import Method, method_named
from isingviz.studies.checkpoint.fingerprint import fingerprint
from isingviz.studies.checkpoint.origin import source_digest
from isingviz.studies.trial import Trial

# Folders and files within the package. A test checks that they import nothing else of it.
TRIAL_CODE = (
    "base",
    "core",
    "exact",
    "inference",
    "kernels",
    "models",
    "sampling",
    "studies/parameters.py",
    "studies/trial.py",
)
# A file that is edited while Python runs may or may not be reloaded. With the source both at import
# and at the start of a study, such a study shares its trials with neither version.
_SOURCE_AT_IMPORT = source_digest(*TRIAL_CODE)


class TrialDigests:
    """The digests for one study.

    A method is fingerprinted once, before its first trial, so that a cache which it fills as it
    runs does not change the keys of its later trials.
    """

    def __init__(self) -> None:
        self._methods: dict[type[Method], bytes] = {}

    def of(self, trial: Trial) -> bytes:
        method = method_named(trial.method)
        if method not in self._methods:
            self._methods[method] = fingerprint(method)
        model = trial.model
        fields = vars(trial) | {
            "model": [repr(model.names), model.members, model.values, model.ties],
            "method": self._methods[method],
            "options": method(**trial.options).values(),
        }
        return fingerprint([self._package, fields])

    @cached_property
    def _package(self) -> bytes:
        versions = [library.__version__ for library in (np, scipy, numba)]
        return fingerprint([_SOURCE_AT_IMPORT, source_digest(*TRIAL_CODE), versions])
