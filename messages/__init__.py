"""The Structs that cross a mailbox or a wire, and the command table."""
