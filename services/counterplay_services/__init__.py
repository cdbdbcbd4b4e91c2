"""The services: thin servicers over the engine, with jobs, storage and metrics."""
