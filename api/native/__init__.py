"""What Amazon lacks, under /api/v1/."""
