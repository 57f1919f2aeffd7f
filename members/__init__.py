"""The place for members that ship with tabwright, one folder each. This release ships none."""
