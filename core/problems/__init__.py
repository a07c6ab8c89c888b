"""What a solver is given: operators, sampling schemes and noise."""
