"""Evaluations, reports, replays and weights."""
