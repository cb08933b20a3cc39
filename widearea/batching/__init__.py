"""Whole data sets, or many sites and days, from one command."""
