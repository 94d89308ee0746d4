"""The stock graph: what each stock's node holds on each day, and which stocks are joined."""
