"""Stage 4, report: the Deployment's status and events."""
