from tests.contract.conftest import shop, workspace  # noqa: F401
from tests.lsp.conftest import editor, shared_editor, shops  # noqa: F401
