"""Widgets and page sections that several pages share."""
