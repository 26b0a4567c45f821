"""Gymnasium's faces on a batch."""
