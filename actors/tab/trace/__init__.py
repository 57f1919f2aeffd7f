"""Recording what is done in a tab, and turning that into steps."""
