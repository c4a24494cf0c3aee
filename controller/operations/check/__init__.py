"""`check`: tries a Deployment's gates now, and stores nothing."""
