"""From profiles, a point cloud or a mesh to heights above the belt."""
