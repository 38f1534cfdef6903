from itertools import pairwise

import pytest

from mqplane.launch.claims import BLOCKS, Block, claim_block
from plumbing.errors import ActionableError


@pytest.fixture
def claim(tmp_path):
    (tmp_path / "claims").mkdir()

    def claim_for(name, held=None):
        (tmp_path / name).mkdir(exist_ok=True)
        return claim_block(tmp_path / name, held, tmp_path / "claims").number

    return claim_for


def test_blocks_never_overlap_and_stay_below_the_ephemeral_ports():
    ranges = [tuple(map(int, Block(number).port_range.split("-"))) for number in range(BLOCKS)]
    assert all(one[1] < other[0] for one, other in pairwise(ranges))
    assert ranges[-1][1] < 32768
    assert len({Block(number).first_uid for number in range(BLOCKS)}) == BLOCKS


def test_a_home_keeps_its_block_and_another_gets_the_next(claim):
    assert [claim("a"), claim("b"), claim("a", held=0), claim("b")] == [0, 1, 0, 1]


def test_a_claim_that_a_cleaner_removed_is_made_again(claim, tmp_path):
    claim("a"), claim("b")
    for file in (tmp_path / "claims").iterdir():
        file.unlink()
    assert claim("b", held=1) == 1
    assert [claim("c"), claim("d")] == [0, 2]


def test_a_moved_home_keeps_its_block_and_a_copied_one_does_not(claim, tmp_path):
    claim("a")
    assert claim("copy", held=0) == 1
    (tmp_path / "a").rename(tmp_path / "moved")
    assert claim("moved", held=0) == 0


def test_an_abandoned_block_is_taken_only_when_no_other_is_left(claim, tmp_path):
    claim("unmounted")
    (tmp_path / "unmounted").rmdir()
    assert [claim(f"home{number}") for number in range(BLOCKS)] == [*range(1, BLOCKS), 0]
    with pytest.raises(ActionableError, match="MQPLANE_PORT_RANGE"):
        claim("one too many")


def test_a_planted_link_is_never_written_through(claim, tmp_path):
    victim = tmp_path / "victim"
    victim.write_text("precious")
    (tmp_path / "claims" / "mqplane-block-0").symlink_to(victim)
    assert claim("a", held=0) == 0
    assert victim.read_text() == "precious"
