"""Read the formulas of a paper, which declares nothing. What has no standard meaning stays an opaque term."""
