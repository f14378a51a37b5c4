"""Key poses by spatio-temporal chamfer matching (Dimitrijevic, Lepetit and Fua, 2006)."""
