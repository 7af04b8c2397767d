"""Saved searches, their new matches, and the appeals that changed marked precedents."""
