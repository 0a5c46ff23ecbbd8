"""Placeholder comments, which read the same in every language."""

import re

# Matches the text of a comment after its opening mark. The group holds the expression or the words.
PLACEHOLDER_COMMENT = re.compile(r"[ \t]*assert\?[ \t]*(.*?)\s*\Z", re.DOTALL)
PLACEHOLDER_TAG = re.compile(rb"<AssertPlaceholder\d*>")
