"""Past cases, recalled and fused with the network."""
