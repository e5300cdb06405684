"""The evaluator for hooks, reconcile and envelopes."""
