"""Loading the packages that daedra depends on."""
