"""Benchmark of an archive of full-length rulings: ingestion, refit, search and the other interfaces.

The rulings are synthetic. They recombine real paragraphs, so they show speed and size, not ranking quality.
"""
