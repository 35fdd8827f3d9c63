"""The three number types, and printing their digits."""
