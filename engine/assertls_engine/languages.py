"""The registry of languages. No other shared module names one."""

from assertls_engine.java import JAVA
from assertls_engine.python import PYTHON

LANGUAGES = {language.syntax.name: language for language in (JAVA, PYTHON)}
SUFFIXES = tuple(language.syntax.suffix for language in LANGUAGES.values())
