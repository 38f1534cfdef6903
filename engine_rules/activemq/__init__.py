"""Rules for Apache ActiveMQ Classic."""
