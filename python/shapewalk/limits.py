"""The least and the most of what users say about a walk. Light enough for `--help` to import."""

HEIGHT_LIMITS_M = (0.5, 2.5)
FOCAL_LIMITS_MM = (8.0, 1200.0)  # As 35 mm equivalents: an action camera to a long telephoto lens.
DISTANCE_LIMITS_M = (0.1, 200.0)
BELT_SPEED_LIMITS = (0.05, 13.0)  # Metres a second: a slow shuffle to the fastest sprint.
