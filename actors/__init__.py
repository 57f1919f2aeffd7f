"""The runtime, one package for each actor, and `system`, which starts them. All are private."""
