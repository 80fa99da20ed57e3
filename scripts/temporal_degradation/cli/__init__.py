from temporal_degradation.cli.command import main

__all__ = ["main"]
