"""The installation's fixed identity, its certificate authority and its status."""
