import json

from playwright.sync_api import expect

BELL = {"XX": {"00": 50, "11": 50}, "YY": {"01": 50, "10": 50}, "ZZ": {"00": 50, "11": 50}}


def test_uploaded_counts_get_a_fidelity_with_an_interval_and_bad_ones_a_cause(lab):
    lab.open("Quantum?state=upload&rivals=", playing=False)
    lab.upload("bad.json", b'{"XX": {"00": -3}}')
    expect(lab.alert).to_contain_text("negative")
    lab.upload("bell.json", json.dumps(BELL).encode())
    lab.shows("3 of 9 settings")
    lab.details("Fidelity and purity")
    lab.shows("Fidelity with the target: 1.0000, with a 95% interval")
