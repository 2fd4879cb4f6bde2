"""Text formats for scores, times and durations."""

from collections.abc import Mapping


def format_interval(value: float, low: float, high: float) -> str:
    """Format a fraction as a percentage, followed by its confidence interval in brackets."""
    return f"{value:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def format_metric(metrics: Mapping[str, float], name: str) -> str:
    """Format the metric `name` with its interval. Return an empty string if it is missing."""
    if name not in metrics:
        return ""
    return format_interval(metrics[name], metrics[f"{name}_low"], metrics[f"{name}_high"])


def format_date(timestamp: str) -> str:
    """Return the date part of an ISO 8601 `timestamp`."""
    return timestamp[:10]


def format_timestamp(timestamp: str) -> str:
    """Format an ISO 8601 `timestamp` in UTC to the minute."""
    return f"{format_date(timestamp)} {timestamp[11:16]} UTC"


def format_duration(seconds: float) -> str:
    """Format a duration in its two largest units."""
    total_minutes, remaining_seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(total_minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {remaining_seconds} s" if minutes else f"{remaining_seconds} s"
