"""`Task`, and what every task gets: batches, workers, run folders and intervals."""
