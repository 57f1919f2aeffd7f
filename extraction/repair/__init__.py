"""What a failure calls for, and finding a member's fields again in a changed page."""
