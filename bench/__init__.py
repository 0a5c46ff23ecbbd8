"""Benchmarks that drive the product on real projects. `python -m bench --help` lists them."""
