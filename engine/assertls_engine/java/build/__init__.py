"""Finds out how a Java project is compiled and how its tests are started."""
