"""Events, steps and angles from the paths of the joints."""
