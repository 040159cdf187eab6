"""Statements about random variables; `judging` is the entry. See docs/internals/probability.md."""
