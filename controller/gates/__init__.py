"""Measuring, and notifying, through named endpoints."""
