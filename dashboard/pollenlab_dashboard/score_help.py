"""One line of help for each score, by the label that the pages give it."""

_HONEY_SET_HELP = "Accuracy on labelled grains from honey. It takes precedence in the ranking."

SCORE_HELP = {
    "Accuracy": "The share of grains that the model labelled correctly without having seen them.",
    "Test": "Accuracy on the test grains. It is never used to select a model.",
    "Simulated transfer": "Accuracy under a simulated change of slide preparation, averaged with "
    "the accuracy on unseen slides if the slides are known.",
    "Honey set": _HONEY_SET_HELP,
    "Honey-set accuracy": _HONEY_SET_HELP,
    "Accuracy on the honey set": _HONEY_SET_HELP,
    "Macro F1": "The mean F1 of all classes, in which a rare class counts as much as a common one.",
    "Sensitivity": "Of the grains of a class, the share that the model assigned to it.",
    "Specificity": "Of the grains of other classes, the share that was not assigned to this one.",
    "Precision": "Of everything that the model reported as such, the share that was correct.",
    "Recall": "Of the marked grains, the share that the detector found.",
    "F1": "The harmonic mean of precision and recall. It is high only if both are.",
    "F1 of base": "The F1 of the detector that training started from, on the same fields.",
    "AP": "Average precision: the mean precision over all confidence thresholds.",
    "AUC": "The area under the ROC curve: 1 separates the class perfectly, and 0.5 is chance.",
    "Confidence": "The probability that the model gave to its predicted class.",
    "Calibration error": "The mean difference between confidence and accuracy. Lower is better.",
    "Of all": "The share of all pollen grains.",
    "Of nectariferous": "The share of the grains from plants that yield nectar.",
    "Frequency class": "Louveaux's class of that share. It is empty if too few grains are counted.",
}
FLAG_MESSAGES = {
    "simulated": "Trained on simulated images: these scores do not apply to real pollen.",
    "same-slide": "Training and scored grains may share a slide, so scores are probably too high.",
    "no pretraining": "One of its networks started without pretrained weights.",
    "refitted": "After these scores were recorded, the model was refitted on all grains.",
}
"""What each flag of a run means for its scores."""


def get_score_help(label: str) -> str | None:
    """Return the help for `label`, which may end in " of TAXON", or None if it is not a score."""
    return SCORE_HELP.get(label) or SCORE_HELP.get(label.partition(" of ")[0])
