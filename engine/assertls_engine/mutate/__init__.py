"""Which assertions would notice a change in the code under test?"""
