"""What every process shares: files, settings, sealing and the message bus."""
