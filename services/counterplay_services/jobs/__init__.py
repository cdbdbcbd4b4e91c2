"""Jobs: their life cycle, and the two ways of running them, on threads and on Celery workers."""
