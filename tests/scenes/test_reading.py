"""How a scene's tables are read: each by its own settings, within the scene's limits."""

import pytest

from core.capacity import Capacity
from core.catalogue import KINDS
from core.catalogue.scene_file import SavedScene, decode
from core.errors import InputError
from core.scenes.upload import Upload

ZEROS = Upload("zeros.csv", b"user;a;b;c\nann;4,5;0;0\nbob;0;4;0\ncy;1;0;2\n")
LONG = Upload("long.csv", b"user,item,rating\nann,b,0\nbob,a,3\n")
NUMBERS = Upload("numbers.csv", b"a;b\n1,234;2\n2,345;3\n4,567;9\n")
RELEASED = {"file.header": True, "file.decimal": "comma", "file.part": None, "file.encoding": None}


def reopened(page, settings, **files):
    return decode(SavedScene(page, settings, files).encode()).open()


def test_a_test_file_has_its_own_reading_which_a_scene_file_keeps():
    files = {"ratings": ZEROS, "test": LONG}
    scene = KINDS["ratings"]({"data": "upload", "file.missing": "0"}, files)
    for each in (scene, reopened("ratings", scene.form.values, **files)):
        assert [part.values.tolist() for part in each.parts] == [[4.5, 4, 1, 2], [0, 3]]


def test_a_scene_file_with_one_reading_for_two_files_still_has_it_for_both():
    roles = dict.fromkeys(f"file.{role}" for role in ("user", "item", "rating", "time"))
    settings = RELEASED | roles | {"data": "upload", "file.layout": "auto", "file.missing": "0"}
    scene = reopened("ratings", settings, ratings=ZEROS, test=ZEROS)
    assert [len(part) for part in scene.parts] == [4, 4]
    scene = reopened("regression", RELEASED | {"data": "tables"}, table=NUMBERS, responses=NUMBERS)
    assert [file.read().columns["a"][0] for file in scene.table_files] == [1.234, 1.234]
    settings = RELEASED | {"data": "upload", "file.row_labels": True}
    assert reopened("matrices", settings, table=NUMBERS).table_files[0].read().values.shape == (
        3,
        1,
    )


def test_a_message_names_the_controls_of_the_file_that_it_is_about():
    scene = KINDS["ratings"]({"data": "upload"}, {"ratings": LONG, "test": ZEROS})
    with pytest.raises(InputError, match=r"^In the test file: .* Set “Means missing” to “0” if"):
        assert scene.parts


@pytest.mark.parametrize(
    ("page", "source", "slot"),
    [
        ("ratings", "upload", "ratings"),
        ("ratings", "movielens", "movielens"),
        ("matrices", "upload", "table"),
        ("regression", "table", "table"),
    ],
)
def test_a_scene_reads_within_its_own_capacity(page, source, slot):
    scene = KINDS[page]({"data": source}, {slot: ZEROS}, capacity=Capacity(values=2))
    with pytest.raises(InputError, match="the limit is 2"):
        assert scene.problem
