"""The reader: a whole ruling with its outline, proofs, links and the matches of a query."""
