"""Where an agent fails: blame, repairs, replays, comparisons, and pages that show them."""
