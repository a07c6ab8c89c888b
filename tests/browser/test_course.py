"""Following the course as a student would."""

import re

from playwright.sync_api import expect


def go(lab, name):
    lab.settle()
    lab.page.get_by_role("link", name=name, exact=True).click()


def test_next_back_and_reload_keep_the_step_and_give_nothing_away(lab):
    lab.open("")
    go(lab, "10. Power-law sampling")
    lab.shows("Which survive")
    lab.page.get_by_text("Explain", exact=True).click()
    lab.shows("one step size cannot suit")
    go(lab, "Next")
    lab.shows("Who fails now")
    expect(lab.page.locator(".explanation")).to_be_hidden()
    lab.shows("Make a prediction")
    expect(lab.page).to_have_url(re.compile("sampling=uniform.*step=2"))
    lab.page.reload()
    lab.shows("Step 2 of 2")
    go(lab, "Next lesson")
    lab.shows("What will its rank do")
    lab.page.go_back()
    lab.shows("Who fails now")
    go(lab, "Back")
    lab.shows("Which survive")
    assert not lab.alert.count()


def test_a_prediction_is_marked_and_a_change_keeps_the_first_run(lab):
    lab.open("Matrices?lesson=03-step-and-rank", playing=False)
    lab.page.get_by_label("Level off").check()
    lab.page.get_by_text("Explain", exact=True).click()
    lab.press("Sample 30%")
    lab.shows("every row is near the average")
    lab.shows("Pinned: SVP")
    expect(lab.page.get_by_label("Level off")).to_be_checked()
    expect(lab.page).to_have_url(re.compile("sampling.density=0.3"))
    lab.page.reload()
    lab.shows("every row is near the average")
    lab.press("As it was")
    lab.shows("The step size suits the average row")
    expect(lab.page).to_have_url(re.compile(r"^(?!.*pin).*sampling.density=0.2"))


def test_on_a_phone_a_word_is_tapped_and_next_stays_in_sight(lab):
    lab.page.set_viewport_size({"width": 375, "height": 667})
    lab.open("Images?lesson=01b-layers", playing=False)
    lab.page.locator(".card").get_by_role("button", name="rank", exact=True).click()
    expect(lab.page.locator(".meaning:popover-open")).to_contain_text("The fewest rows")
    expect(lab.page.locator(".meaning:popover-open")).to_be_in_viewport(ratio=1)
    lab.page.locator(".explainer [data-part=note]").last.scroll_into_view_if_needed()
    expect(lab.page.get_by_role("link", name="Next")).to_be_in_viewport(ratio=1)


def test_a_view_of_the_run_waits_for_play(lab):
    lab.open("Sensing?lesson=04c-theorems&step=4", playing=False)
    lab.press("Play")
    lab.shows("nothing is guaranteed here")
