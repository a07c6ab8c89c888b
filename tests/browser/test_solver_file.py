"""A student's file of solvers, edited while the page is open."""

from playwright.sync_api import expect

from benchmarks.serving import serve
from tests.browser.lab import Lab
from tests.test_own_solvers import SOURCE


def test_a_file_races_reloads_and_can_be_broken(context, tmp_path):
    path = tmp_path / "mine.py"

    def save(text):
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)

    save(SOURCE)
    with serve("--solvers", str(path)) as server:
        lab = Lab(context.new_page(), server.url)
        lab.open("Matrices?matrix.rows=20&matrix.rank=1&solver=hard-impute&rivals=svp&max_iter=9")
        lab.finish()
        expect(lab.player).to_contain_text("HardImpute")
        assert lab.rows()[-1]["truth_rmse"] < lab.rows()[0]["truth_rmse"]
        save(SOURCE + "def (")
        expect(lab.alert).to_contain_text("line 14 of mine.py")
        save(SOURCE.replace("Step(X)", "Step(Y)"))
        expect(lab.player).to_contain_text("name 'Y' is not defined (line 13 of mine.py)")
        expect(lab.alert).to_have_count(0)
        lab.page.close()
        assert not lab.faults and "Traceback" not in server.log()
