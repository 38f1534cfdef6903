"""The ActiveMQ driver."""
