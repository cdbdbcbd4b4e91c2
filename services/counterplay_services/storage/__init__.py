"""Where artifacts and job records are kept."""
