"""Silver labels: relevance labels derived from a collection's own texts, with no human judgment."""
