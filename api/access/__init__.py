"""Authenticates the callers of tabwright's servers, and limits what they may ask for."""
