"""Render, sign and verify sample reports."""
