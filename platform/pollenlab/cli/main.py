"""The `pollenlab` command group."""

import gc

import click

from pollenlab.cli.commands import (
    data,
    detector,
    honey,
    jobs,
    laboratory,
    library,
    predict,
    quantify,
    registry,
    report,
    reproduce,
    review,
    samples,
    search,
    season,
    segment,
    system,
    taxonomy,
    training,
    undo,
)

# At Python's default of 2,000, collections during the imports take a tenth of a short command.
_GARBAGE_COLLECTION_THRESHOLD = 20_000
_COMMANDS = (
    data.inspect_dataset,
    library.build_library,
    training.train_model,
    training.list_recipes,
    training.create_ensembles,
    training.adapt_model,
    search.run_search,
    reproduce.reproduce_paper,
    jobs.show_jobs,
    registry.list_runs,
    registry.promote_version,
    registry.roll_back_champion,
    registry.show_history,
    registry.update_honey_set,
    registry.export_model,
    registry.import_model,
    predict.predict_images,
    predict.evaluate_model,
    segment.segment_fields,
    detector.manage_detectors,
    honey.analyze_honey,
    samples.list_samples,
    samples.show_sample,
    review.review_sample,
    undo.undo_changes,
    quantify.quantify_sample,
    season.compare_sample,
    report.write_report,
    season.export_season,
    laboratory.edit_laboratory,
    taxonomy.list_rules,
    taxonomy.edit_taxa,
    system.run_demo,
    system.serve_dashboard,
    system.run_checks,
    system.clean_workspace,
)


@click.group(
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pollenlab")
def main() -> None:
    """Train, compare and promote pollen classifiers, and analyse honey samples with them.

    To try it on simulated images, run `pollenlab demo`.
    """
    gc.set_threshold(_GARBAGE_COLLECTION_THRESHOLD)
