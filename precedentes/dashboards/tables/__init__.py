"""Flat tables of public data that Dashboards can aggregate and rank. Their columns are in Portuguese."""
