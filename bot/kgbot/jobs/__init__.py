"""What kgbot does, one job to a file, and the steps that jobs share."""
