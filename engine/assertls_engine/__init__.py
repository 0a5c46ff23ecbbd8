"""Text and a cursor in, plain data out. `suggest.py` is the place to start reading."""
