"""Sentencing statistics: the standing penalties for a provision, a charge or a party."""
