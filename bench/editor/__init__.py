"""A bare editor in front of the real server, and generated projects for it to type in."""
