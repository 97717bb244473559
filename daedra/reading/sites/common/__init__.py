"""What several site readers share."""
