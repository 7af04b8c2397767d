"""Comparison with the Haystack baseline: ranking quality, ingestion, search, reranking, memory.

Precedentes is timed through the command line, Celery and HTTP, with default settings. The baseline is timed
in process, in the dtype that is fastest on this CPU.
"""
