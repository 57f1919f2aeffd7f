"""More than one machine: workers and batches that meet on NATS JetStream."""
