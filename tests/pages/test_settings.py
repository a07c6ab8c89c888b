"""What belongs to a file, without a browser."""

from core.scenes.regression import RegressionScene
from core.scenes.upload import Upload
from pages.shared.state.settings import Settings

FIRST, SECOND = Upload("first.csv", b"1"), Upload("second.csv", b"2")


def test_a_links_reading_applies_to_the_first_file_and_to_no_other():
    settings = Settings(RegressionScene)
    settings.open({"file.missing": "0", "seed": 3})
    for file in FIRST, Upload("the same again.csv", FIRST.data):
        settings.put("table", file)
        assert settings.chosen == {"file.missing": "0", "seed": 3}
    settings.put("table", SECOND)
    assert settings.chosen == {"seed": 3}


def test_back_undoes_a_reading_of_this_file_and_brings_none_from_another():
    settings, many = Settings(RegressionScene), [f"column {n}" for n in range(3000)]
    settings.put("table", FIRST)
    first = settings.files_stamp
    settings.put("table", SECOND)
    settings.choose("file.missing", "0")
    settings.choose("predictors", many)
    settings.revisit({"file.missing": "99", "seed": "1"}, first)
    assert settings.chosen == {"file.missing": "0", "predictors": many, "seed": "1"}
    settings.revisit({"seed": "2"}, settings.files_stamp)
    assert settings.chosen == {"predictors": many, "seed": "2"}
