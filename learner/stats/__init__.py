"""Statistical primitives shared by the policies, the inference and the attribution."""
