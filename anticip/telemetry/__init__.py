"""The loop from signals through monitors to the network, and on to monitors of its posteriors."""
