"""Read the aliases of a project's registered model."""

from pollenlab.tracking.project import Project

CHAMPION_ALIAS = "champion"


def get_aliases(project: Project) -> dict[str, int]:
    """Return the version number of each alias."""
    registered_model = project.store.find_registered_model()
    return registered_model.aliases if registered_model else {}


def get_champion_version(project: Project) -> int | None:
    """Return the champion's version number, or `project.default_version` if none has the alias."""
    return project.store.find_aliased_number(CHAMPION_ALIAS) or project.default_version
