"""Every method of a service has a role, which the team's dashboard enforces."""

from pollenlab.lab.role_policy import find_required_role, list_service_methods


def test_every_service_method_has_a_role():
    names = {name for _, name in list_service_methods()}
    assert "promote_version" in names
    assert sorted(name for name in names if find_required_role(name) is None) == []
