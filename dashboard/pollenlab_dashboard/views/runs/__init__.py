"""The "Runs" page: the leaderboard and run comparisons."""
