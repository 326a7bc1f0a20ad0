"""Reviewed memory: proposals, decisions, recall and exchange."""
