"""From a claim to a short proof."""
