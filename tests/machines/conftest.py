from tests.hub.fixtures import hub  # noqa: F401
from tests.machines.server import server  # noqa: F401
from tests.study.conftest import study  # noqa: F401
