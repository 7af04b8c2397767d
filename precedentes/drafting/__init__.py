"""Aids for writing a vote from a file that is not stored: the precedent table and the draft check."""
