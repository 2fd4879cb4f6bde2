"""The stored keys of the split and dataset documents, which release 0.1.0 fixed."""

from helpers.factories import create_dataset
from pollenlab.data.schema import RunDatasetDocument, SplitDocument
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.io.skipped_files import SkippedFile


def test_split_document_has_the_stored_keys():
    dataset = create_dataset([(n, "ab"[n % 2], f"Slide_{n}") for n in range(6)])
    split = split_dataset(dataset, SplitAssignments())
    grain, subset = dataset.grains[0], split.subsets[0]
    stored = SplitDocument.from_split(split).model_dump()
    assert list(stored) == ["grains", "slides", "notes", "divided_slides"]
    assert stored["grains"][grain.id] == subset
    assert stored["slides"][grain.slide.replace("Slide_", "slide ")] == subset


def test_run_dataset_document_has_the_stored_keys():
    document = RunDatasetDocument(notes=["note"], skipped_files=[SkippedFile("a.png", "empty")])
    assert document.model_dump(mode="json") == {
        "notes": ["note"],
        "skipped": [{"file": "a.png", "reason": "empty"}],
    }


def test_skipped_files_are_optional():
    assert RunDatasetDocument.model_validate_json('{"notes": []}').skipped_files == ()
