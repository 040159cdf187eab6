"""Statements about random variables. docs/probability.md describes the methods; `judging` is the entry."""
