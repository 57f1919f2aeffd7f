"""The stages of a request. Each returns an outcome, and none calls the loop in `pipeline`."""
