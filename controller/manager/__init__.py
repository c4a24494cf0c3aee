"""The controller process: watches, leadership, the built-in controller's presence, and shutdown."""
