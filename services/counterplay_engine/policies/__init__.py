"""Policies. Every kind gives probabilities for a batch of observations, and every measuring call takes each."""
