"""Watching what compiled code is given."""

import sys
from contextlib import contextmanager
from functools import cache

import numpy as np
from numba.core.dispatcher import Dispatcher

_EXEMPT = (
    # These come from `np.empty`, to be filled.
    ("draw_frames", 5),
    ("draw_textured_frames", 7),
    ("next_goal", 0),
    # The box of a group that is not there is NaN.
    ("draw_frames", 0, 3),
    ("draw_textured_frames", 0, 3),
    ("draw_textured_frames", 1, 3),
    # Infinity means no goal.
    ("geodesic", 2),
)


class Reached(BaseException):
    """Not an Exception, or an episode would take it for a module's failure."""


class Watch:
    """Some arguments rightly hold infinities, such as distances not yet found. While it is
    `learning`, on sound samples, the watch notes which."""

    def __init__(self):
        self.learning = True
        self._usual = {(each, kind) for each in _EXEMPT for kind in (np.isnan, np.isinf)}

    def see(self, where, value):
        if isinstance(value, tuple):
            for at, each in enumerate(value):
                self.see((*where, at), each)
        elif isinstance(value, float) or getattr(value, "dtype", np.dtype(int)).kind == "f":
            for kind in (e for e in (np.isnan, np.isinf) if e(value).any()):
                if not self.learning and (where, kind) not in self._usual:
                    raise Reached(f"{kind.__name__[2:]} in argument {where[1:]} of {where[0]}")
                self._usual.add((where, kind))


class _Watched:
    def __init__(self, kernel, watch):
        # Numba reads this when one compiled function calls another.
        self._kernel, self._watch, self._numba_type_ = kernel, watch, kernel._numba_type_

    def __call__(self, *arguments):
        self._watch.see((self._kernel.__name__,), arguments)
        return self._kernel(*arguments)


@cache
def _kernels(imported):
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("mteqa.")]
    return [(m, k, e) for m in modules for k, e in vars(m).items() if isinstance(e, Dispatcher)]


@contextmanager
def watched(watch):
    kernels = _kernels(len(sys.modules))
    for module, name, kernel in kernels:
        setattr(module, name, _Watched(kernel, watch))
    try:
        yield
    finally:
        for module, name, kernel in kernels:
            setattr(module, name, kernel)
