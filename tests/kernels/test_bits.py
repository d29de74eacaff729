import numba
import pytest

from fcakit.algorithms import packing
from fcakit.kernels.intrinsics import get, put


def test_get_and_put_can_check_their_bounds():
    copy = numba.njit(boundscheck=True)(lambda sets, a, b: put(sets, b, get(sets, a)))
    sets = packing.blank_sets(2, 2)
    packing.words_of(sets)[0] = 5
    copy(sets, 0, 1)
    assert packing.words_of(sets).sum() == 20
    for places in ((2, 0), (0, 2), (-1, 0)):
        with pytest.raises(IndexError):
            copy(sets, *places)
