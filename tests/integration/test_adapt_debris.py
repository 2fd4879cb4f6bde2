"""Debris answers from a new preparation must not remove its pollen from the count."""

import pytest

from pollenlab import PollenlabError


def list_crops(real_data, name, start, stop):
    return sorted((real_data / "three-labs" / "catania" / name).iterdir())[start:stop]


def count_debris(lab, files, version):
    return sum(call.label == "debris" for call in lab.predict(files, version).calls)


def test_debris_answers_do_not_capture_pollen(lab, real_data):
    debris_files = list_crops(real_data, "debris", 0, 44)
    sample = lab.sample(lab.honey([*debris_files, *list_crops(real_data, "alnus", 0, 26)]).sample)
    sample.review({g.number: "debris" for g in sample.grains() if "/debris/" in g.file})
    version = lab.adapt().version
    # Corylus is neither in the model nor in the sample.
    pollen_files = [
        *list_crops(real_data, "alnus", 26, 56),
        *list_crops(real_data, "corylus", 0, 30),
    ]
    assert count_debris(lab, pollen_files, version) <= 3
    assert count_debris(lab, list_crops(real_data, "debris", 44, 74), version) >= 8


def test_debris_without_pollen_is_refused(lab, real_data):
    sample = lab.sample(lab.honey(list_crops(real_data, "debris", 0, 4)).sample)
    sample.review({grain.number: "debris" for grain in sample.grains()})
    with pytest.raises(PollenlabError, match="4 pieces of debris"):
        lab.adapt()
