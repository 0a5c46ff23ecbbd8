from tests.contract.conftest import workspace  # noqa: F401
