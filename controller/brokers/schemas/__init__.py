"""Brokers as the API takes and gives them: `amazon` in Amazon's shapes, `native` in ours."""
