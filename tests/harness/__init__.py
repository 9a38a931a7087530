"""What the end-to-end tests stand on. A missing prerequisite is an error here, never a skip."""
