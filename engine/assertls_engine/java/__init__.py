"""Java: JUnit 3 to 6, TestNG, AssertJ, Truth and Hamcrest."""

from assertls_engine.java.buildfiles import root_of
from assertls_engine.java.project import JavaProject
from assertls_engine.java.syntax import SYNTAX
from assertls_engine.language import Language

JAVA = Language(SYNTAX, root_of, JavaProject)
