"""The engine: which context governs a target, and what to do about a gap."""
