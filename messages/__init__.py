"""Every Struct that crosses a mailbox or a wire, the command table, and the errors."""
