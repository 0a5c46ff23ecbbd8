"""Python: pytest and unittest."""

from assertls_engine.language import Language
from assertls_engine.python.conventions import root_of
from assertls_engine.python.project import PythonProject
from assertls_engine.python.syntax import SYNTAX

PYTHON = Language(SYNTAX, root_of, PythonProject)
