"""Running the services as processes."""
